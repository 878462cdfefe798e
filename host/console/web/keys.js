// Shortcuts, the sheet that lists them, and the palette that goes anywhere.
import { at } from "./api.js";
import { showLanguages } from "./languages.js";
import { lists, titleOf } from "./lists.js";
import { routes } from "./routes.js";
import { switchTheme } from "./theme.js";
import { showDialog } from "./ui/dialog.js";
import { h, isComposing } from "./ui/dom.js";
import { closeMenu } from "./ui/layout.js";
import { Suggestions } from "./ui/suggestions.js";
import { ago, folded, t } from "./words.js";

const CHORD_MS = 1500;
const IS_MAC = navigator.userAgent.includes("Mac");

const go = (/** @type {string} */ hash) => () => location.assign(hash);
const focus = (/** @type {string} */ selector) => () => {
  const found = document.querySelector(selector);
  if (found instanceof HTMLElement) found.focus();
};

/** With Alt, so that they work while typing. @type {[key: string, about: string, action: () => void][]} */
const ANYWHERE = [
  ["N", t("console-new-session"), go("#/")],
  ["M", t("console-keys-box"), focus(".composer textarea")],
  ["C", t("console-keys-conversation"), focus(".conversation")],
  ["A", t("console-keys-approval"), focus(".approval")],
];

export function listenForKeys() {
  let chordAt = -Infinity;
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || isComposing(event) || document.querySelector("dialog[open]")) return;
    const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
    const isChord = event.timeStamp - chordAt < CHORD_MS;
    chordAt = -Infinity;
    let action;
    if (event.ctrlKey || event.metaKey) {
      if (!event.altKey) action = { k: showPalette, "/": showShortcuts }[event.key];
    } else if (event.altKey) {
      // On a Mac, Option and a letter type another letter.
      if (!isTyping || !IS_MAC || event.shiftKey) action = ANYWHERE.find(([key]) => event.code === `Key${key}`)?.[2];
    } else if (event.key === "Escape") closeMenu();
    else if (isTyping) return;
    else if (isChord) action = routes().filter(({ key }) => key === event.key).map(({ name }) => go(`#/${name}`))[0];
    else if (event.key === "g") chordAt = event.timeStamp;
    else if (event.key === "?") action = showShortcuts;
    if (!action) return;
    event.preventDefault();
    action();
  });
}

export function showShortcuts() {
  const group = (/** @type {string} */ title, /** @type {string[][]} */ rows) =>
    h("section", "", h("h3", "", title), h("dl", "", rows.map(([keys, about]) =>
      h("div", "", h("dt", "", about), h("dd", "", keys.split(" ").map((key) => h("kbd", "", key)))))));
  const [command, alt] = IS_MAC ? ["⌘", "⌥ ⇧"] : [t("console-key-control"), "Alt"];
  const enter = t("console-key-enter");
  showDialog(t("console-shortcuts"), "wide", h("div", "shortcuts",
    group(t("console-keys-anywhere"), [
      [`${command} K`, t("console-keys-palette")],
      ...ANYWHERE.map(([key, about]) => [`${alt} ${key}`, about]),
      [`${command} /`, t("console-keys-sheet")],
    ]),
    group(t("console-keys-in-box"), [
      [enter, t("console-keys-send")],
      [`Alt ${enter}`, t("console-keys-send-after")],
      [`${t("console-key-shift")} ${enter}`, t("console-keys-new-line")],
      ["/", t("console-keys-commands")],
      [t("console-key-escape"), t("console-keys-stop")],
    ]),
    group(t("console-keys-outside"), [
      ...routes().map(({ key, title }) => [`g ${key}`, title]),
      [`${t("console-key-home")} ${t("console-key-end")}`, t("console-keys-ends")],
      ["?", t("console-keys-sheet")],
    ])));
}

export function showPalette() {
  const places = [
    { label: t("console-new-session"), about: "", action: go("#/") },
    ...routes().map(({ name, title }) => ({ label: title, about: "", action: go(`#/${name}`) })),
    { label: t("console-switch-theme"), about: "", action: switchTheme },
    { label: t("console-language"), about: "", action: showLanguages },
    { label: t("console-shortcuts"), about: "", action: showShortcuts },
    ...lists.sessions.map((one) => ({ label: titleOf(one), about: ago(one.used), action: go(at`#/sessions/${one.id}`) })),
    ...lists.tasks.map((one) => ({ label: one.name, about: t("console-task"), action: go(at`#/tasks/${one.id}`) })),
  ];
  const input = h("input", { type: "text", role: "combobox", "aria-label": t("console-go-to"), placeholder: t("console-go-to-hint"), autofocus: true });
  const suggestions = new Suggestions(input, t("console-places"));
  const dialog = showDialog(t("console-go-to"), "palette", input, suggestions.element);
  const offer = () => {
    const words = folded(input.value).split(/\s/);
    const found = places.filter(({ label }) => words.every((word) => folded(label).includes(word)));
    suggestions.offer(found.map((place) => ({
      ...place,
      action() {
        dialog.close();
        place.action();
      },
    })));
  };
  input.addEventListener("input", offer);
  input.addEventListener("keydown", (event) => suggestions.handle(event));
  offer();
}

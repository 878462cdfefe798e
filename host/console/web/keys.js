// Shortcuts, the sheet that lists them, and the palette that goes anywhere.
import { at } from "./api.js";
import { lists, titleOf } from "./lists.js";
import { routes } from "./routes.js";
import { switchTheme } from "./theme.js";
import { showDialog } from "./ui/dialog.js";
import { h } from "./ui/dom.js";
import { closeMenu } from "./ui/layout.js";
import { Suggestions } from "./ui/suggestions.js";
import { ago, t } from "./words.js";

const CHORD_MS = 1500;
const COMMAND = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

const go = (/** @type {string} */ hash) => () => location.assign(hash);
const focus = (/** @type {string} */ selector) => () => {
  const found = document.querySelector(selector);
  if (found instanceof HTMLElement) found.focus();
};

/** With Alt, so that they work while typing. @type {[key: string, about: string, action: () => void][]} */
const ANYWHERE = [
  ["N", t`New session`, go("#/")],
  ["M", t`Go to the message box`, focus(".composer textarea")],
  ["C", t`Go to the conversation`, focus(".conversation")],
  ["A", t`Go to the approval that waits`, focus(".approval")],
];

export function listenForKeys() {
  let chordAt = -Infinity;
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
    const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
    const isChord = event.timeStamp - chordAt < CHORD_MS;
    chordAt = -Infinity;
    let action;
    if (event.ctrlKey || event.metaKey) {
      if (!event.altKey) action = { k: showPalette, "/": showShortcuts }[event.key];
    } else if (event.altKey) {
      // On a Mac, Option and a letter type another letter.
      if (!isTyping || COMMAND === "Ctrl" || event.shiftKey) action = ANYWHERE.find(([key]) => event.code === `Key${key}`)?.[2];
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
  const alt = COMMAND === "Ctrl" ? "Alt" : "⌥ ⇧";
  showDialog(t`Keyboard shortcuts`, "wide", h("div", "shortcuts",
    group(t`Anywhere`, [
      [`${COMMAND} K`, t`Go to a session, a task or a page`],
      ...ANYWHERE.map(([key, about]) => [`${alt} ${key}`, about]),
      [`${COMMAND} /`, t`Show this sheet`],
    ]),
    group(t`In the message box`, [
      ["Enter", t`Send, or steer the turn that runs`],
      ["Alt Enter", t`Send after the turn that runs`],
      ["Shift Enter", t`New line`],
      ["/", t`List the commands`],
      ["Esc", t`Stop the turn`],
    ]),
    group(t`Outside a text box`, [
      ...routes().map(({ key, title }) => [`g ${key}`, title]),
      ["Home End", t`Top and end of a conversation`],
      ["?", t`Show this sheet`],
    ])));
}

export function showPalette() {
  const places = [
    { label: t`New session`, about: "", action: go("#/") },
    ...routes().map(({ name, title }) => ({ label: title, about: "", action: go(`#/${name}`) })),
    { label: t`Switch theme`, about: "", action: switchTheme },
    { label: t`Keyboard shortcuts`, about: "", action: showShortcuts },
    ...lists.sessions.map((one) => ({ label: titleOf(one), about: ago(one.used), action: go(at`#/sessions/${one.id}`) })),
    ...lists.tasks.map((one) => ({ label: one.name, about: t`Task`, action: go(at`#/tasks/${one.id}`) })),
  ];
  const input = h("input", { type: "text", role: "combobox", "aria-label": t`Go to`, placeholder: t`A session, a task or a page`, autofocus: true });
  const suggestions = new Suggestions(input, t`Places`);
  const dialog = showDialog(t`Go to`, "palette", input, suggestions.element);
  const offer = () => {
    const words = input.value.toLowerCase().split(" ");
    const found = places.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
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

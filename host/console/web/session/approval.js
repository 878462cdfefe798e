// The questions that calls wait on. One never takes the focus, and has no key of its own, so typing cannot answer it.
/** @import { Approval, Child } from "../types.js" */
import { at, me, post, Refusal } from "../api.js";
import { lists, refresh, watch } from "../lists.js";
import { button } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { fileDiff } from "../ui/diff.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { spelled, spelledText } from "../ui/plain.js";
import { announce, tell } from "../ui/toast.js";
import { t } from "../words.js";
import { askedIn } from "./need.js";

/** A click or a key that comes sooner than this, after a question has appeared or moved, was meant for something else. */
const ARMING_MS = 700;
const UNFOLDED_FILES = 5;
/** The end of a longer question can be out of sight. */
const [SHORT_LINES, SHORT_CHARACTERS] = [6, 300];

/** @type {(approval: Approval, origin: Child) => HTMLElement} */
function card(approval, origin) {
  const { id, files, command } = approval;
  const text = askedIn(approval);
  const mayAllow = me.owner || !approval.owner_only;
  const reason = h("input", { type: "text", class: "grow", "aria-label": t("console-approval-reason"), placeholder: t("console-approval-reason-hint") });

  async function answer(/** @type {object} */ reply) {
    await post(at`/approvals/${id}`, reply).catch((error) => {
      if (!(error instanceof Refusal) || error.status !== 404) throw error;
      tell(t("console-approval-settled"));
    });
    await refresh("approvals");
  }

  const accepted = new Set(files.map(({ path }) => path));
  const accept = button("", () => answer({ answer: "files", accept: [...accepted], reason: reason.value }), "primary");
  function count() {
    accept.textContent = files.length === 1 ? t("console-accept") : t("console-accept-some", { count: accepted.size, all: files.length });
  }
  count();
  const diffs = files.map((file, index) => {
    const onchange = () => {
      if (!accepted.delete(file.path)) accepted.add(file.path);
      count();
    };
    const box = h("input", { type: "checkbox", checked: true, "aria-label": t("console-accept-file", { path: spelledText(file.path) }), onchange });
    return fileDiff(file, index < UNFOLDED_FILES, mayAllow && files.length > 1 && box);
  });

  // Its hidden characters are spelled out in the box too, so that what runs is what was seen.
  const edit = () => ask(t("console-edit-command"), t("console-run"),
    [{ name: "command", label: t("console-command"), kind: "lines", value: spelledText(command ?? "") }],
    (values) => answer({ answer: "edit", command: values.command }));
  const allowing = files.length > 0 ? accept : [
    command && button(t("console-edit"), edit),
    me.owner && approval.can_last && button(t("console-allow-always"), () => answer({ answer: "always" })),
    button(t("console-allow-once"), () => answer({ answer: "once" }), "primary"),
  ];
  const lines = text.split("\n").length;
  const title = files.length > 0 ? t("console-approval-review") : t("console-approval-title");
  return h("section", { class: "approval", tabindex: -1, "aria-label": title },
    h("header", "", icon("approvals"), h("h2", "", title), h("span", "grow clip small muted", origin)),
    h("div", { class: "asked", tabindex: 0 }, files.length > 0 ? diffs : h("pre", "", spelled(text))),
    files.length === 0 && (lines > SHORT_LINES || text.length > SHORT_CHARACTERS) &&
      h("p", "small warning", t("console-approval-long", { lines, characters: text.length })),
    !mayAllow && h("p", "small muted", t("console-approval-owner-only")),
    h("fieldset", { class: "actions", "aria-label": t("console-approval-answer") }, reason,
      button(files.length > 1 ? t("console-reject-all") : t("console-reject"), () => answer({ answer: "reject", reason: reason.value })),
      mayAllow && allowing));
}

/**
 * The open questions that are `wanted`, kept up to date.
 * @param {(approval: Approval) => boolean} wanted
 * @param {AbortSignal} signal
 * @param {(approval: Approval) => Child} [origin] Says whose it is.
 */
export function approvals(wanted, signal, origin) {
  const element = h("div", "approvals");
  /** @type {Map<string, HTMLElement>} */
  const cards = new Map();

  function disarm(/** @type {HTMLElement} */ one) {
    const answers = one.querySelectorAll("fieldset button");
    for (const control of answers) control.toggleAttribute("disabled", true);
    clearTimeout(Number(one.dataset.timer));
    one.dataset.timer = String(setTimeout(() => answers.forEach((control) => control.removeAttribute("disabled")), ARMING_MS));
  }

  watch(["approvals"], () => {
    const open = lists.approvals.filter(wanted);
    const places = new Map([...cards.values()].map((one) => [one, one.getBoundingClientRect().top]));
    for (const [id, one] of cards) {
      if (open.some((approval) => approval.id === id)) continue;
      const refuge = document.querySelector(".composer textarea") ?? document.querySelector("main h1");
      if (one.contains(document.activeElement) && refuge instanceof HTMLElement) refuge.focus();
      one.remove();
      cards.delete(id);
    }
    for (const approval of open.filter(({ id }) => !cards.has(id))) {
      cards.set(approval.id, element.appendChild(card(approval, origin?.(approval))));
      announce(t("console-approval-waits", { what: spelledText(askedIn(approval).slice(0, 300)) }));
    }
    for (const one of cards.values()) if (places.get(one) !== one.getBoundingClientRect().top) disarm(one);
  }, signal);
  return element;
}

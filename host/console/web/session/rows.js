// Draws each kind of row in a conversation.
/** @import { Call, Item, Row } from "../types.js" */
import { me } from "../api.js";
import { Markdown } from "../markup/markdown.js";
import { button, copyButton, fold, stateBadge } from "../ui/controls.js";
import { fileDiff } from "../ui/diff.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { printed, spelled } from "../ui/plain.js";
import { duration, facts, retold, spent, t } from "../words.js";

/** A longer message is folded. */
const PROMPT_CHARACTERS = 1500;
/** A longer diff starts folded. */
const DIFF_CHARACTERS = 2500;
const SUBJECTS = ["command", "pattern", "query", "path", "url"];
/** @type {Record<string, string>} */
const NOTE_ICONS = { approval: "approvals", bad: "warning", good: "check", warning: "warning" };

/** The argument that says most about a call. @param {unknown} values */
export function subjectOf(values) {
  return SUBJECTS.map((name) => Object(values)[name]).find((value) => typeof value === "string") ?? "";
}

/** @type {(item: Item, showTimeline: (seq: number) => unknown) => Row} */
export function drawRow(item, showTimeline) {
  switch (item.kind) {
    case "prompt": return { element: promptRow(item) };
    case "reply": return replyRow(item);
    case "call": return callRow(item);
    case "note": {
      const { text, tone = "", detail } = item;
      const line = [NOTE_ICONS[tone] && icon(NOTE_ICONS[tone]), h("span", "grow", spelled(text))];
      const body = detail ? remembered(item, fold(line, () => h("pre", "output", printed(detail)), Boolean(item.open))) : h("p", "", line);
      return { element: h("div", `row note is-${tone}`, body) };
    }
    case "ending": {
      const { outcome, cause, ms, usage, seq } = item;
      const summary = button([icon("timeline"), facts(ms ? duration(ms) : "", spent(usage)) || t("console-timeline")], () => showTimeline(seq), "quiet");
      summary.title = t("console-timeline-show");
      return { element: h("div", "row ending", outcome !== "done" && h("p", "", stateBadge(outcome), h("span", "grow", cause && retold(cause))), summary) };
    }
  }
}

/** Its row can be dropped and drawn again, so the item keeps the user's choice.
 * @type {(item: Item, details: HTMLDetailsElement) => HTMLDetailsElement} */
function remembered(item, details) {
  details.firstElementChild?.addEventListener("click", () => (item.open = !details.open));
  return details;
}

/** @param {Item & { kind: "prompt" }} item */
function promptRow(item) {
  const { text, attachments, user, steered } = item;
  const label = facts(user !== me.name && user, steered && t("console-steered"));
  const rest = text.length > PROMPT_CHARACTERS && fold(t("console-whole-message"), () => h("p", "", text), Boolean(item.open));
  return h("div", "row prompt", h("div", "bubble",
    label && h("div", "small muted", label),
    h("p", "", rest ? `${text.slice(0, PROMPT_CHARACTERS / 3).toWellFormed()}…` : text),
    rest && remembered(item, rest),
    attachments.length > 0 && h("ul", "chips", attachments.map((name) => h("li", "", icon("file"), h("span", "clip", spelled(name)))))));
}

/** @param {Item & { kind: "reply" }} item */
function replyRow(item) {
  const [answer, thought, label] = [new Markdown(), h("p"), h("span")];
  const reasoning = remembered(item, fold(label, () => thought, false, "reasoning"));
  const copy = copyButton(() => item.text);
  copy.title = copy.ariaLabel = t("console-copy-reply");
  const element = h("div", "row reply", reasoning, answer.element, copy);
  function update() {
    const isThinking = !item.whole && !item.text;
    label.textContent = isThinking ? t("console-thinking") : t("console-reasoning");
    [reasoning.hidden, reasoning.open] = [!item.reasoning.trim(), item.open ?? isThinking];
    if (thought.textContent !== item.reasoning) thought.textContent = item.reasoning;
    copy.hidden = !item.whole || !item.text;
    answer.show(item.text, item.whole);
  }
  return { element, update };
}

/** @param {unknown} values */
function argumentList(values) {
  const named = typeof values === "object" && values ? Object.entries(values) : [[t("console-call-arguments"), values]];
  return h("dl", "arguments", named.map(([name, value]) =>
    [h("dt", "", spelled(String(name))), h("dd", "", spelled(typeof value === "string" ? value : JSON.stringify(value, null, 2)))]));
}

/** @param {Item & Call} item */
function callRow(item) {
  const [mark, result, files] = [h("span", "mark"), h("span", "result"), h("div", "files")];
  const output = h("pre", { class: "output", tabindex: 0, "aria-label": t("console-call-output") });
  const subject = h("span", "subject grow clip", spelled(subjectOf(item.arguments).slice(0, 300)));
  const details = h("details", { ontoggle: update }, h("summary", "", icon("chevron"), h("span", "tool", spelled(item.tool)), subject, result, mark));
  function update() {
    const { outcome, started, ended } = item;
    const state = outcome ?? "running";
    if (mark.dataset.state !== state) {
      mark.dataset.state = state;
      fill(mark, outcome === "ok" ? [icon("check"), h("span", "unseen", t("console-state-done"))] : outcome ? stateBadge(outcome) : h("span", "spinner"));
      const ms = ended ? Date.parse(ended) - Date.parse(started) : 0;
      result.textContent = ms > 0 ? duration(ms) : "";
    }
    for (const file of item.files.slice(files.children.length)) {
      files.append(fileDiff(file, files.children.length < 3 && (file.diff ?? "").length < DIFF_CHARACTERS));
    }
    details.open = item.open ?? (!outcome && item.output !== "");
    if (!details.open) return;
    if (!output.parentNode) details.append(argumentList(item.arguments), output);
    const follows = !outcome && output.scrollHeight - output.scrollTop - output.clientHeight < 8;
    output.textContent = printed(item.output);
    if (follows) output.scrollTop = output.scrollHeight;
  }
  return { element: h("div", "row call", h("div", "box", remembered(item, details), files)), update };
}

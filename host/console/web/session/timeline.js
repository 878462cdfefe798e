// Where a turn's time went: to the model, to each tool, and to waiting for an answer.
/** @import { Event } from "../types.js" */
import { button, empty } from "../ui/controls.js";
import { showDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { spelled } from "../ui/plain.js";
import { duration, facts, moment, spent, stateOf, t } from "../words.js";
import { askedIn } from "./need.js";
import { subjectOf } from "./rows.js";
import { typedPart } from "./transcript.js";

const MOST_PAGES = 50;

/** @typedef {{ kind: "model" | "tool" | "wait", label: string, about: string, from: number, to?: number }} Span */

/** @param {Event[]} events Those of one turn. */
function spansOf(events) {
  /** @type {Span[]} */
  const spans = [];
  /** @type {Map<string, Span>} */
  const open = new Map();
  let idleSince = Date.parse(events[0].time);
  for (const event of events) {
    const time = Date.parse(event.time);
    const begin = (/** @type {string} */ key, /** @type {Span} */ span) => spans.push(span) && open.set(key, span);
    const end = (/** @type {string} */ key, remark = "") => {
      const span = open.get(key);
      if (span) Object.assign(span, { to: time, about: facts(remark, span.about) });
    };
    if (event.type === "reply") spans.push({ kind: "model", label: t("console-model"), about: spent(event.usage), from: idleSince, to: time });
    else if (event.type === "summarised") {
      spans.push({ kind: "model", label: t("console-timeline-summary"), about: spent(event.usage), from: idleSince, to: time });
    } else if (event.type === "checked") spans.push({ kind: "tool", label: t("console-timeline-check"), about: event.command, from: idleSince, to: time });
    else if (event.type === "tool_started") begin(`call ${event.id}`, { kind: "tool", label: event.tool, about: subjectOf(event.arguments), from: time });
    else if (event.type === "tool_finished") end(`call ${event.id}`, event.outcome === "ok" ? "" : stateOf(event.outcome)[0]);
    else if (event.type === "approval_needed") {
      begin(event.approval.id, { kind: "wait", label: t("console-timeline-approval"), about: askedIn(event.approval), from: time });
    } else if (event.type === "approval_settled") end(event.approval);
    else if (event.type !== "summarising") continue;
    idleSince = time;
  }
  return spans;
}

/** @param {Event[]} events */
function drawTurn(events) {
  const [first] = events;
  const finish = events.find((event) => event.type === "turn_finished");
  const [start, end] = [first, finish ?? events[events.length - 1]].map(({ time }) => Date.parse(time));
  const share = (/** @type {number} */ ms) => `${(100 * ms) / Math.max(end - start, 1)}%`;
  const rows = spansOf(events).filter(({ from }) => from <= end).map(({ kind, label, about, from, to }) => {
    const bar = h("div", `bar ${kind}`);
    Object.assign(bar.style, { marginLeft: share(from - start), width: share((to ?? end) - from) });
    return h("tr", "", h("th", { scope: "row", class: "clip" }, spelled(label), " ", h("span", "muted", spelled(about.slice(0, 120)))),
      h("td", "track", bar), h("td", "right", to === undefined ? t("console-timeline-open") : duration(to - from)));
  });
  const key = [["model", t("console-model")], ["tool", t("console-tool")], ["wait", t("console-timeline-waiting")]];
  return [
    h("p", "clip", first.type === "turn_started" && typedPart(first.prompt).slice(0, 200)),
    h("p", "small muted", facts(t("console-timeline-turn", { turn: first.turn }), moment(first.time), duration(end - start), spent(finish?.usage))),
    h("div", { class: "spans", tabindex: 0 }, h("table", { "aria-label": t("console-timeline-steps") }, h("tbody", "", rows))),
    h("ul", "key", key.map(([kind, label]) => h("li", "", h("span", `bar ${kind}`), label))),
  ];
}

/**
 * @param {number} seq An event of the turn to show first.
 * @param {() => Event[]} known
 * @param {() => Promise<boolean>} loadOlder Says whether there was more.
 */
export async function showTimeline(seq, known, loadOlder) {
  const body = h("div", "timeline");
  const starts = () => known().filter((event) => event.type === "turn_started");
  let shown = seq;
  const later = () => starts().find((event) => event.seq > shown);

  async function show(/** @type {number} */ within) {
    const find = () => starts().findLast((event) => event.seq <= within);
    for (let pages = 0; !find() && pages < MOST_PAGES; pages++) if (!(await loadOlder())) break;
    const start = find();
    earlier.ariaDisabled = String(!start || start.turn <= 1);
    if (start) shown = start.seq;
    const end = later()?.seq ?? Infinity;
    next.ariaDisabled = String(end === Infinity);
    if (start) fill(body, drawTurn(known().filter((event) => event.seq >= shown && event.seq < end)));
    else if (!body.firstChild) fill(body, empty(t("console-timeline-none")));
  }

  const earlier = button(t("console-timeline-earlier"), () => show(shown - 1));
  const next = button(t("console-timeline-later"), () => show(later()?.seq ?? shown));
  await show(seq);
  showDialog(t("console-timeline"), "wide", body, h("div", "actions end", earlier, next));
}

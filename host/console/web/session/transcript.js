// Folds a session's events into the rows of its conversation. It touches no element.
/** @import { Call, Event, Item } from "../types.js" */
import { retoldNeed } from "../said.js";
import { amount, facts, retold, t } from "../words.js";
import { askedIn } from "./need.js";

/** Of a call that runs, the end of its output is kept. */
const LIVE_CHARACTERS = 32_000;
/** A longer message that has not run is quoted in a fold. */
const QUOTED_CHARACTERS = 500;
const ATTACHED = "\n\n<attachment name=";
const DELTAS = new Set(["text", "reasoning", "calling", "waiting", "tool_output"]);

/** @type {Record<string, string>} */
const ANSWERS = {
  once: t("console-answered-once"),
  always: t("console-answered-always"),
  reject: t("console-answered-reject"),
  edit: t("console-answered-edit"),
  files: t("console-answered-files"),
  lapsed: t("console-answered-lapsed"),
};

/** @param {string} prompt */
export const typedPart = (prompt) => prompt.split(ATTACHED, 1)[0];

export class Transcript {
  /** It grows at its end, and any other change makes a new array. @type {Item[]} */
  items = [];
  /** All but the deltas, for the timeline. @type {Event[]} */
  events = [];
  /** The reply in flight. @type {(Item & { kind: "reply" }) | undefined} */
  #reply;
  /** @type {Map<string, Item & Call>} */
  #calls = new Map();
  /** What each open approval asks. @type {Map<string, string>} */
  #approvals = new Map();
  /** @type {number | undefined} */
  #began;
  /** The text of each message that has not ended, by its number. @type {Map<number | null, string>} */
  #queued = new Map();
  /** Whether the message that runs is in an older page, and so is not the first of those. */
  #runsOlder = false;

  /** The messages that wait for their turn. */
  get waiting() {
    return [...this.#queued.values()].slice(this.#runsOlder ? 0 : 1);
  }

  /** @param {Event} event */
  take(event) {
    if (!DELTAS.has(event.type)) this.events.push(event);
    switch (event.type) {
      case "prompt_queued":
        this.#queued.set(event.seq, event.text);
        return;
      case "turn_started": {
        this.#close();
        this.#runsOlder = this.#queued.size === 0;
        this.#began = Date.parse(event.time);
        const attachments = (event.attachments ?? []).map(({ name }) => name);
        const text = attachments.length > 0 ? typedPart(event.prompt) : event.prompt;
        return this.#add({ version: 0, kind: "prompt", text, attachments, user: event.user });
      }
      case "steered":
        return this.#add({ version: 0, kind: "prompt", text: event.text, attachments: [], steered: true });
      case "text":
      case "reasoning":
        this.#inFlight()[event.type] += event.text;
        return;
      case "reply": {
        this.#runsOlder ||= this.#queued.size === 0;
        const reply = this.#inFlight();
        Object.assign(reply, { text: event.text, reasoning: event.reasoning ?? reply.reasoning, whole: true });
        if (!reply.text.trim() && !reply.reasoning.trim()) this.#discard();
        this.#reply = undefined;
        return;
      }
      case "retry":
        this.#discard();
        return this.#note(t("console-note-retry", { cause: retold(event.cause) }), "warning");
      case "failover":
        this.#discard();
        return this.#note(t("console-note-failover", { from: event.from, to: event.to, cause: retold(event.cause) }), "warning");
      case "tool_started": {
        /** @type {Item & Call} */
        const call = { version: 0, kind: "call", tool: event.tool, arguments: event.arguments, output: "", files: [], started: event.time };
        this.#calls.set(event.id, call);
        return this.#add(call);
      }
      case "tool_output":
        return this.#change(event.id, (call) => ({ output: (call.output + event.text).slice(-LIVE_CHARACTERS) }));
      case "file_changed":
        // A review writes its files after their calls have ended.
        if (!this.#calls.has(event.id)) return this.#note(t("console-note-changed", { path: event.path }), "", event.diff);
        return this.#change(event.id, (call) => ({ files: [...call.files, { path: event.path, diff: event.diff }] }));
      case "tool_finished":
        this.#change(event.id, () => ({ output: event.text, outcome: event.outcome, ended: event.time }));
        this.#calls.delete(event.id);
        return;
      case "approval_needed":
        this.#approvals.set(event.approval.id, askedIn(event.approval));
        return;
      case "approval_settled": {
        const asked = this.#approvals.get(event.approval)?.replace(/\n+/g, " ").replace(/^(.{200}).+/su, "$1…");
        this.#approvals.delete(event.approval);
        return this.#note(facts(ANSWERS[event.answer] ?? event.answer, event.user !== "owner" && event.user, asked), "approval");
      }
      case "turn_finished": {
        const { seq, outcome, cause, usage, time } = event;
        this.#add({ version: 0, kind: "ending", seq, outcome, cause, usage, ms: this.#began && Date.parse(time) - this.#began });
        return this.#close();
      }
      case "prompt_ended":
        if (!event.began && event.cause) this.#note(retold(event.cause), "bad");
        else if (!event.began && event.outcome === "interrupted") this.#quote(this.#queued.get(event.queued) ?? "");
        this.#queued.delete(event.queued);
        return this.#close();
      default:
        return this.#remark(event);
    }
  }

  /** @param {Event} event */
  #remark(event) {
    switch (event.type) {
      case "asked": return this.#note(t("console-note-asked", { what: retoldNeed(event.text) }), "approval");
      case "notice": return this.#note(retold(event.text));
      case "compacted":
        if (event.before === event.after) return this.#note(t("console-note-not-compacted", { amount: amount(event.after) }));
        return this.#note(t("console-note-compacted", { before: amount(event.before), after: amount(event.after) }));
      case "mode_changed": return this.#note(t("console-note-mode", { mode: event.mode }));
      case "profile_changed": return this.#note(t("console-note-profile", { profile: event.profile }));
      case "rewound": return typeof event.to === "number" ? this.#note(t("console-note-rewound", { turn: event.to })) : undefined;
      case "checked": {
        if (event.failure) return this.#note(t("console-note-check-failed", { command: event.command, failure: retold(event.failure) }), "bad", event.detail);
        const { tests_changed: changed = [], tests_removed: removed = [] } = event;
        const touched = [...changed.map((path) => t("console-note-changed", { path })),
          ...removed.map((path) => t("console-note-removed", { path }))].join("\n");
        if (touched) return this.#note(t("console-note-check-doubtful", { command: event.command }), "warning", touched);
        return this.#note(t("console-note-check-passed", { command: event.command }), "good");
      }
      case "reviewed": {
        const { written, waiting } = event;
        const left = t("console-note-changes-wait", { count: waiting });
        return this.#note(facts(written.length > 0 && t("console-note-written", { paths: written.join(", ") }), waiting > 0 && left)
          || t("console-note-nothing-written"));
      }
    }
  }

  /** @param {Item} item */
  #add(item) {
    this.items.push(item);
  }

  /** @param {string} text @param {string} [tone] @param {string | null} [detail] */
  #note(text, tone, detail) {
    this.#add({ version: 0, kind: "note", text, tone, detail });
  }

  /** Keeps the words of a message that a stop has taken along. @param {string} text */
  #quote(text) {
    if (text && text.length <= QUOTED_CHARACTERS) this.#note(t("console-note-unsent", { text }), "warning");
    else this.#note(t("console-note-unsent-long"), "warning", text);
  }

  #inFlight() {
    if (!this.#reply) this.#add((this.#reply = { version: 0, kind: "reply", text: "", reasoning: "", whole: false }));
    this.#reply.version++;
    return this.#reply;
  }

  #discard() {
    if (this.#reply) this.items = this.items.toSpliced(this.items.lastIndexOf(this.#reply), 1);
    this.#reply = undefined;
  }

  /** @param {string} id @param {(call: Call) => Partial<Call>} changes */
  #change(id, changes) {
    const call = this.#calls.get(id);
    if (call) Object.assign(call, changes(call), { version: call.version + 1 });
  }

  /** Ends whatever a turn that was cut off has left open. */
  #close() {
    if (this.#reply) this.#inFlight().whole = true;
    for (const id of this.#calls.keys()) this.#change(id, () => ({ outcome: "interrupted" }));
    this.#calls.clear();
    this.#runsOlder = false;
    this.#reply = this.#began = undefined;
  }
}

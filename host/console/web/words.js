// Words, numbers and times for the user.
/** @import { Usage } from "./types.js" */

/**
 * Tags every text that the user reads, so that one search finds them all.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number)} values
 */
export const t = (parts, ...values) => String.raw({ raw: parts }, ...values);

const locale = document.documentElement.lang;
const plurals = new Intl.PluralRules(locale);
const compact = new Intl.NumberFormat(locale, { notation: "compact", maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat(locale, { style: "narrow" });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const cents = new Intl.NumberFormat(locale, { style: "currency", currency: "USD" });
const fractions = new Intl.NumberFormat(locale, { style: "currency", currency: "USD", maximumSignificantDigits: 2 });

/** @type {(count: number, one: string, many: string) => string} */
export const plural = (count, one, many) => (plurals.select(count) === "one" ? one : many);

/** @param {number} number */
export const amount = (number) => compact.format(number);

/** @param {number} usd */
export const money = (usd) => (usd < 0.1 ? fractions : cents).format(usd);

/** @param {string} time */
export const moment = (time) => exact.format(new Date(time));

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return t`${Math.round(ms)} ms`;
  if (ms < 60_000) return t`${(ms / 1000).toFixed(1)} s`;
  return t`${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

/** @param {string} time */
export function ago(time) {
  const minutes = (Date.parse(time) - Date.now()) / 60_000;
  if (Math.abs(minutes) < 1) return t`now`;
  if (Math.abs(minutes) < 60) return relative.format(Math.trunc(minutes), "minute");
  if (Math.abs(minutes) < 1440) return relative.format(Math.trunc(minutes / 60), "hour");
  return relative.format(Math.trunc(minutes / 1440), "day");
}

/** Joins the facts that there are. */
export const facts = (/** @type {(string | false | null | undefined)[]} */ ...all) => all.filter(Boolean).join(" · ");

/** @param {Usage | null | undefined} usage */
export function spent(usage) {
  if (!usage || usage.input + usage.output === 0) return "";
  return facts(t`${amount(usage.input + usage.output)} tokens`, usage.cost_usd ? money(usage.cost_usd) : "");
}

/** The name and the tone of each state and outcome. @type {Record<string, [string, string]>} */
const STATES = {
  added: [t`Added`, "good"],
  applied: [t`Applied`, "accent"],
  blocked: [t`Blocked by the sandbox`, "warning"],
  cancelled: [t`Cancelled`, ""],
  changed: [t`Changed`, ""],
  denied: [t`Denied`, "warning"],
  disabled: [t`Off`, ""],
  done: [t`Done`, "good"],
  enabled: [t`On`, "good"],
  failed: [t`Failed`, "bad"],
  interrupted: [t`Stopped`, ""],
  invalid: [t`Invalid`, "bad"],
  limit: [t`Reached a limit`, "warning"],
  ok: [t`Done`, "good"],
  queued: [t`Queued`, ""],
  ready: [t`Ready`, "good"],
  refused: [t`Refused`, "warning"],
  removed: [t`Removed`, "bad"],
  running: [t`Running`, "accent"],
  shadowed: [t`Shadowed`, ""],
  timed_out: [t`Timed out`, "warning"],
  untrusted: [t`Not trusted`, "warning"],
  waiting: [t`Needs approval`, "warning"],
};

/** @type {(name: string) => [label: string, tone: string]} */
export const stateOf = (name) => (Object.hasOwn(STATES, name) ? STATES[name] : [name, ""]);

// Words, numbers and times for the user.
/** @import { Usage } from "./types.js" */
import { language, locale, t } from "./messages.js";
import { retold } from "./said.js";

export { language, retold, t };

/** Chromium has no formats for Yoruba, and would name months and units in another language. */
const IS_KNOWN = Intl.RelativeTimeFormat.supportedLocalesOf(locale).length > 0;

const compact = new Intl.NumberFormat(locale, { notation: "compact", maximumFractionDigits: 1 });
const tenths = new Intl.NumberFormat(locale, { minimumFractionDigits: 1, maximumFractionDigits: 1 });
const shares = new Intl.NumberFormat(locale, { style: "percent" });
const cents = new Intl.NumberFormat(locale, { style: "currency", currency: "USD" });
const fractions = new Intl.NumberFormat(locale, { style: "currency", currency: "USD", maximumSignificantDigits: 2 });
// The narrow style is a bare "-5 min" in French.
const relative = new Intl.RelativeTimeFormat(locale, { style: language === "en" ? "narrow" : "short" });
const exact = new Intl.DateTimeFormat(IS_KNOWN ? locale : "en-GB", { dateStyle: IS_KNOWN ? "medium" : "short", timeStyle: "medium" });
const days = new Intl.DateTimeFormat(IS_KNOWN ? locale : "en-GB", { month: IS_KNOWN ? "short" : "numeric", day: "numeric", timeZone: "UTC" });

/** @param {number} number */
export const amount = (number) => compact.format(number);

/** @param {number} share From 0 to 1. */
export const percent = (share) => shares.format(share);

/** @param {number} usd */
export const money = (usd) => (usd < 0.1 ? fractions : cents).format(usd);

/** @param {string} time */
export const moment = (time) => exact.format(new Date(time));

/** In UTC, with no year. @param {Date} date */
export const dayOf = (date) => days.format(date);

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return t("console-milliseconds", { count: Math.round(ms) });
  if (ms < 60_000) return t("console-seconds", { seconds: tenths.format(ms / 1000) });
  return t("console-minutes", { minutes: Math.floor(ms / 60_000), seconds: Math.floor(ms / 1000) % 60 });
}

/** @param {string} time */
export function ago(time) {
  const minutes = (Date.parse(time) - Date.now()) / 60_000;
  if (Math.abs(minutes) < 1) return t("console-now");
  const unit = Math.abs(minutes) < 60 ? "minute" : Math.abs(minutes) < 1440 ? "hour" : "day";
  const count = Math.trunc(Math.abs(minutes) / { minute: 1, hour: 60, day: 1440 }[unit]);
  if (IS_KNOWN) return relative.format(Math.sign(minutes) * count, unit);
  if (unit === "minute") return minutes < 0 ? t("console-minutes-ago", { count }) : t("console-in-minutes", { count });
  if (unit === "hour") return minutes < 0 ? t("console-hours-ago", { count }) : t("console-in-hours", { count });
  return minutes < 0 ? t("console-days-ago", { count }) : t("console-in-days", { count });
}

/** For a search that minds neither case, width, accents nor tone marks. @param {string} text */
export const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize().toLowerCase();

/** Joins the facts that there are. */
export const facts = (/** @type {(string | false | null | undefined)[]} */ ...all) => all.filter(Boolean).join(" · ");

/** @param {Usage | null | undefined} usage */
export function spent(usage) {
  if (!usage || usage.input + usage.output === 0) return "";
  return facts(t("console-token-amount", { amount: amount(usage.input + usage.output) }), usage.cost_usd ? money(usage.cost_usd) : "");
}

/** The name and the tone of each state and outcome. @type {Record<string, [string, string]>} */
const STATES = {
  added: [t("console-state-added"), "good"],
  applied: [t("console-state-applied"), "accent"],
  blocked: [t("console-state-blocked"), "warning"],
  cancelled: [t("console-state-cancelled"), ""],
  changed: [t("console-state-changed"), ""],
  denied: [t("console-state-denied"), "warning"],
  disabled: [t("console-state-off"), ""],
  done: [t("console-state-done"), "good"],
  enabled: [t("console-state-on"), "good"],
  failed: [t("console-state-failed"), "bad"],
  interrupted: [t("console-state-stopped"), ""],
  invalid: [t("console-state-invalid"), "bad"],
  limit: [t("console-state-limit"), "warning"],
  ok: [t("console-state-done"), "good"],
  queued: [t("console-state-queued"), ""],
  ready: [t("console-state-ready"), "good"],
  refused: [t("console-state-refused"), "warning"],
  removed: [t("console-state-removed"), "bad"],
  running: [t("console-state-running"), "accent"],
  shadowed: [t("console-state-shadowed"), ""],
  timed_out: [t("console-state-timed-out"), "warning"],
  unreadable: [t("console-state-unreadable"), ""],
  untrusted: [t("console-state-untrusted"), "warning"],
  waiting: [t("console-state-waiting"), "warning"],
};

/** @type {(name: string) => [label: string, tone: string]} */
export const stateOf = (name) => (Object.hasOwn(STATES, name) ? STATES[name] : [name, ""]);

const SOURCES = new Map([
  ["file", t("console-source-file")],
  ["keychain", t("console-source-keychain")],
  ["project", t("console-source-project")],
  ["unset", t("console-source-unset")],
  ["user", t("console-source-user")],
]);

/** Where a skill, a key or a server comes from. Most are paths. @param {string} source */
export const sourceOf = (source) => SOURCES.get(source) ?? source;

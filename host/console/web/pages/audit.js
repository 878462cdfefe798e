// The audit log, a page at a time, and the check of its hash chains.
/** @import { Page } from "../types.js" */
import { at, get } from "../api.js";
import { badge, button, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { heading, page } from "../ui/layout.js";
import { spelled } from "../ui/plain.js";
import { facts, moment, t } from "../words.js";

const PAGE = 200;

/** @typedef {{ time: string, tool?: string, action?: unknown, allowed?: boolean, user?: string, reason?: string }} Entry */

/** @type {(action: unknown) => string} */
function inWords(action) {
  if (typeof action !== "object" || action === null) return String(action ?? "");
  const { request, ...rest } = Object(action);
  const fields = Object.entries(rest).filter(([, value]) => value !== null && value !== false);
  return facts(request && inWords(request), ...fields.map(([name, value]) => `${name} ${typeof value === "string" ? value : JSON.stringify(value)}`));
}

/** @param {Entry} entry */
const row = ({ time, tool, action, allowed, user, reason }) => h("tr", "",
  h("td", "muted", h("time", { datetime: time }, moment(time))), h("td", "", user), h("td", { lang: "en" }, tool),
  h("td", { class: "action", lang: "en" }, h("code", "", spelled(inWords(action))), reason && h("p", "small muted", spelled(inWords(reason)))),
  h("td", "right", allowed === false ? badge(t("console-state-refused"), "bad") : allowed && h("span", "muted", t("console-audit-allowed"))));

/** @type {Page} */
export async function auditPage(view) {
  const [rows, verdict, count] = [h("tbody"), h("div", { role: "status" }), h("span", "grow small muted")];
  const search = h("input", { type: "search", class: "grow", "aria-label": t("console-audit-search"), placeholder: t("console-audit-search"), oninput: draw });
  const outcome = select(t("console-audit-outcome"), [["", t("console-audit-all")], ["refused", t("console-audit-refusals")]], "", draw);
  const older = button(t("console-audit-older"), () => shown.next && load([...cursors, shown.next]));
  const newer = button(t("console-audit-newer"), () => load(cursors.slice(0, -1)));
  /** @type {{ records: Entry[], next?: string | null }} */
  let shown = { records: [] };
  /** Those of the pages as far as this one. @type {string[]} */
  let cursors = [];

  function draw() {
    const sought = search.value.toLowerCase();
    const found = shown.records.filter((entry) =>
      (!outcome.value || entry.allowed === false) && `${entry.user} ${entry.tool} ${inWords(entry.action)}`.toLowerCase().includes(sought));
    fill(rows, found.map(row));
    count.textContent = t("console-audit-count", { found: found.length, count: shown.records.length, page: cursors.length + 1 });
    [older.ariaDisabled, newer.ariaDisabled] = [String(!shown.next), String(cursors.length === 0)];
  }

  async function load(/** @type {string[]} */ way) {
    const before = way.at(-1);
    shown = await get(`/audit?limit=${PAGE}${before ? at`&before=${before}` : ""}`);
    cursors = way;
    draw();
  }

  async function verify() {
    /** @type {{ whole: boolean, chains: number, problems: string[] }} */
    const { whole, chains, problems } = await get("/audit/verification");
    const sound = t("console-audit-whole", { count: chains });
    fill(verdict, h("div", `verdict ${whole ? "good" : "bad"}`, whole ? sound : t("console-audit-broken"), problems.map((problem) => h("p", "", problem))));
  }

  const columns = [t("console-audit-time"), t("console-audit-user"), t("console-tool"), t("console-audit-action"), t("console-audit-outcome")];
  const head = h("tr", "", columns.map((name, index) => h("th", index === 4 ? "right" : "", name)));
  view.append(heading(t("console-audit"), button(t("console-audit-verify"), verify)), page(verdict, h("div", "actions", search, outcome),
    h("div", { class: "records", tabindex: 0 }, h("table", { "aria-label": t("console-audit-records") }, h("thead", "", head), rows)),
    h("div", "actions", count, newer, older)));
  view.classList.add("broad");
  await load([]);
}

// The audit log, a page at a time, and the check of its hash chains.
/** @import { Page } from "../types.js" */
import { at, get } from "../api.js";
import { badge, button, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { heading, page } from "../ui/layout.js";
import { spelled } from "../ui/plain.js";
import { facts, moment, plural, t } from "../words.js";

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
  h("td", "muted", h("time", { datetime: time }, moment(time))), h("td", "", user), h("td", "", tool),
  h("td", "action", h("code", "", spelled(inWords(action))), reason && h("p", "small muted", spelled(inWords(reason)))),
  h("td", "right", allowed === false ? badge(t`Refused`, "bad") : allowed && h("span", "muted", t`Allowed`)));

/** @type {Page} */
export async function auditPage(view) {
  const [rows, verdict, count] = [h("tbody"), h("div", { role: "status" }), h("span", "grow small muted")];
  const search = h("input", { type: "search", class: "grow", "aria-label": t`Search this page`, placeholder: t`Search this page`, oninput: draw });
  const outcome = select(t`Outcome`, [["", t`Everything`], ["refused", t`Refusals`]], "", draw);
  const older = button(t`Older`, () => shown.next && load([...cursors, shown.next]));
  const newer = button(t`Newer`, () => load(cursors.slice(0, -1)));
  /** @type {{ records: Entry[], next?: string | null }} */
  let shown = { records: [] };
  /** Those of the pages as far as this one. @type {string[]} */
  let cursors = [];

  function draw() {
    const sought = search.value.toLowerCase();
    const found = shown.records.filter((entry) =>
      (!outcome.value || entry.allowed === false) && `${entry.user} ${entry.tool} ${inWords(entry.action)}`.toLowerCase().includes(sought));
    fill(rows, found.map(row));
    count.textContent = t`${found.length} of ${shown.records.length} records on page ${cursors.length + 1}`;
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
    const sound = plural(chains, t`The log is whole: its chain is unbroken.`, t`The log is whole: all ${chains} chains are unbroken.`);
    fill(verdict, h("div", `verdict ${whole ? "good" : "bad"}`, whole ? sound : t`The log is not whole.`, problems.map((problem) => h("p", "", problem))));
  }

  const head = h("tr", "", [t`Time`, t`User`, t`Tool`, t`Action`, t`Outcome`].map((name, index) => h("th", index === 4 ? "right" : "", name)));
  view.append(heading(t`Audit log`, button(t`Verify`, verify)), page(verdict, h("div", "actions", search, outcome),
    h("div", { class: "records", tabindex: 0 }, h("table", { "aria-label": t`Records` }, h("thead", "", head), rows)),
    h("div", "actions", count, newer, older)));
  view.classList.add("broad");
  await load([]);
}

// What sessions and tasks have cost, by day, model, session and task.
/** @import { Child, Page, Usage } from "../types.js" */
import { at, get } from "../api.js";
import { lists, titleOf } from "../lists.js";
import { empty, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { heading, page } from "../ui/layout.js";
import { amount, dayOf, money, percent, t } from "../words.js";

const DAY_MS = 86_400_000;
const MOST_SHARES = 10;

/**
 * @typedef {{ name: string, usage: Usage }} Share
 * @typedef {{ total: Usage, days: Share[], models: Share[], sessions: (Share & { id: string })[], tasks: { id: string, name: string, cost_usd: number }[] }} Costs
 * @typedef {{ of: (usage: Usage) => number, format: (value: number) => string }} Measure
 */

/** @type {Record<string, Measure>} */
const MEASURES = {
  dollars: { of: (usage) => usage.cost_usd ?? 0, format: money },
  tokens: { of: (usage) => usage.input + usage.output, format: amount },
};

/** @type {(side: "width" | "height", share: number) => HTMLElement} */
function bar(side, share) {
  const element = h("div", "bar");
  element.style[side] = `${100 * share}%`;
  return element;
}

/** @type {(shares: Share[], count: number, measure: Measure) => HTMLElement} */
function byDay(shares, count, { of, format }) {
  const used = new Map(shares.map(({ name, usage }) => [name, of(usage)]));
  const days = Array.from({ length: count }, (_, index) => new Date(Date.now() - (count - 1 - index) * DAY_MS));
  const most = Math.max(...used.values()) || 1;
  const step = 10 ** Math.floor(Math.log10(most));
  const top = Math.ceil(most / step) * step;
  const columns = days.map((day) => {
    const value = used.get(day.toISOString().slice(0, 10)) ?? 0;
    const label = t("console-costs-day", { day: dayOf(day), amount: format(value) });
    return h("li", { title: label }, value > 0 && bar("height", value / top), h("span", "unseen", label));
  });
  const labels = (/** @type {string} */ side, /** @type {string[]} */ texts) =>
    h("div", { class: side, "aria-hidden": "true" }, texts.map((text) => h("span", "", text)));
  return h("section", { class: "card", "aria-label": t("console-costs-by-day") }, h("h2", "", t("console-costs-by-day-title")), h("div", "chart",
    labels("scale", [top, top / 2, 0].map(format)), h("ol", "", columns),
    labels("dates", [0, Math.floor(count / 2), count - 1].map((index) => dayOf(days[index])))));
}

/** @type {(title: string, shares: [label: Child, value: number][], format: Measure["format"]) => Child} */
function ranking(title, shares, format) {
  const ranked = shares.toSorted(([, one], [, other]) => other - one).slice(0, MOST_SHARES);
  return ranked.length > 0 && h("section", { class: "card", "aria-label": title }, h("h2", "", title), h("ol", "ranking", ranked.map(([label, value]) =>
    h("li", "", h("span", "clip", label), h("span", "", format(value)), bar("width", value / (ranked[0][1] || 1))))));
}

/** @type {(costs: Costs, count: number, measure: Measure) => Child} */
function drawCosts({ total, days, models, sessions, tasks }, count, measure) {
  if (days.length === 0) return empty(t("console-costs-none"));
  const tiles = [
    [t("console-costs-total"), typeof total.cost_usd === "number" ? money(total.cost_usd) : t("console-costs-no-price")],
    [t("console-costs-in"), amount(total.input)],
    [t("console-costs-cached"), percent(total.cached / (total.input || 1))],
    [t("console-costs-out"), amount(total.output)],
  ];
  const named = (/** @type {Share & { id: string }} */ { id, name }) =>
    h("a", { href: at`#/sessions/${id}` }, lists.sessions.filter((session) => session.id === id).map(titleOf)[0] ?? name);
  return [
    h("dl", "tiles", tiles.map(([label, value]) => h("div", "card", h("dt", "small muted", label), h("dd", "", value)))),
    byDay(days, count, measure),
    h("div", "pair",
      ranking(t("console-costs-by-model"), models.map(({ name, usage }) => [name, measure.of(usage)]), measure.format),
      ranking(t("console-costs-by-session"), sessions.map((session) => [named(session), measure.of(session.usage)]), measure.format)),
    ranking(t("console-costs-by-task"), tasks.map(({ id, name, cost_usd: cost }) => [h("a", { href: at`#/tasks/${id}` }, name), cost]), money),
    tasks.length > 0 && h("p", "small muted", t("console-costs-tasks")),
  ];
}

/** @type {Page} */
export async function costsPage(view) {
  const content = h("div", "costs");
  const period = select(t("console-costs-period"), [7, 30, 90].map((days) => [String(days), t("console-costs-days", { count: days })]), "30", load);
  const measure = select(t("console-costs-measure"), [["dollars", t("console-costs-dollars")], ["tokens", t("console-costs-tokens")]], "dollars", load);
  async function load() {
    const days = period.value;
    /** @type {Costs} */
    const costs = await get(at`/costs?days=${days}`);
    if (days !== period.value) return;
    measure.options[0].disabled = !costs.total.cost_usd;
    if (!costs.total.cost_usd) measure.value = "tokens";
    fill(content, drawCosts(costs, Number(days), MEASURES[measure.value]));
  }
  view.append(heading(t("console-costs"), measure, period), page(content));
  await load();
}

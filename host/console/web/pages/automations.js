// Automations: switched on, off, or run at once.
/** @import { Page } from "../types.js" */
import { at } from "../api.js";
import { button, toggle, when } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { entry, heading, Listing, page, section } from "../ui/layout.js";
import { facts, t } from "../words.js";

/**
 * @typedef {object} Automation
 * @property {string} name
 * @property {string} description
 * @property {boolean} enabled
 * @property {string} schedule
 * @property {string | null} [next]
 * @property {string | null} [last]
 * @property {Record<string, unknown>} [options]
 * @property {string | null} [problem]
 */

/** @type {Page} */
export function automationsPage(view) {
  /** @type {Listing<Automation>} */
  const listing = new Listing("/automations", t`There is no automation.`, ({ name, description, enabled, schedule, next, last, options, problem }) =>
    entry(name, [name, h("code", "muted", schedule)], [
      h("p", "", description),
      h("p", "small", facts(...Object.entries(options ?? {}).map(([key, value]) => `${key} = ${JSON.stringify(value)}`))),
      h("p", "small", enabled && next && [t`Next: `, when(next), last && " · "], last && [t`Last: `, when(last)]),
      problem && h("p", enabled ? "fault" : "warning", problem),
    ],
    button(t`Run now`, () => listing.change("POST", at`/automations/${name}/run`)),
    toggle(name, enabled, () => listing.change("POST", at`/automations/${name}/${enabled ? "disable" : "enable"}`))));
  view.append(heading(t`Automations`),
    page(section(t`On a schedule`, t`Each is off until you switch it on, and reports to the inbox. palisade automation set changes its schedule and thresholds.`, listing.element)));
}

// Automations: switched on, off, or run at once.
/** @import { Page } from "../types.js" */
import { at } from "../api.js";
import { button, toggle, when } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { entry, heading, Listing, page, section } from "../ui/layout.js";
import { facts, retold, t } from "../words.js";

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
  const listing = new Listing("/automations", t("console-automations-none"), ({ name, description, enabled, schedule, next, last, options, problem }) =>
    entry(name, [name, h("code", "muted", schedule)], [
      h("p", "", retold(description)),
      h("p", { class: "small", translate: "no" }, facts(...Object.entries(options ?? {}).map(([key, value]) => `${key} = ${JSON.stringify(value)}`))),
      h("p", "small", enabled && next && [t("console-automation-next"), " ", when(next), last && " · "],
        last && [t("console-automation-last"), " ", when(last)]),
      problem && h("p", enabled ? "fault" : "warning", retold(problem)),
    ],
    button(t("console-automation-run"), () => listing.change("POST", at`/automations/${name}/run`)),
    toggle(name, enabled, () => listing.change("POST", at`/automations/${name}/${enabled ? "disable" : "enable"}`))));
  view.append(heading(t("console-automations")),
    page(section(t("console-automations-title"), t("console-automations-about"), listing.element)));
}

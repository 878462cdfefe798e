// Plugins and skills with what each is granted, and the approvals that have been remembered.
/** @import { Page } from "../types.js" */
import { at } from "../api.js";
import { badge, button, fold, stateBadge, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { entry, heading, Listing, page, section, tabs } from "../ui/layout.js";
import { spelled } from "../ui/plain.js";
import { facts, plural, t } from "../words.js";

/**
 * @typedef {object} Package A plugin or a skill. Only one that is installed has `asks`.
 * @property {string} name
 * @property {string} [version]
 * @property {string} [summary]
 * @property {string} source
 * @property {boolean} [enabled]
 * @property {string} [state]
 * @property {string} [problem]
 * @property {string[]} [asks]
 * @property {string[]} [granted]
 * @property {{ name: string, description: string }[]} [tools]
 */

/** @type {(kind: string, none: string) => HTMLElement} */
function packages(kind, none) {
  /** @type {Listing<Package>} */
  const listing = new Listing(`/${kind}`, none, ({ name, version, summary, source, enabled, state, problem, asks, granted = [], tools = [] }) => {
    const change = (/** @type {string} */ verb, /** @type {unknown} */ body = undefined) => listing.change("POST", at`/${kind}/${name}/${verb}`, body);
    const isOn = enabled ?? state !== "disabled";
    const permission = (/** @type {string} */ asked) => h("label", "",
      toggle(t`Grant ${asked}`, granted.includes(asked), () => change(granted.includes(asked) ? "revoke" : "grant", { permissions: [asked] })),
      h("code", "", spelled(asked)));
    const offered = () => h("dl", "arguments", tools.map((tool) => [h("dt", "", tool.name), h("dd", "", spelled(tool.description))]));
    return entry(name, [name, version && badge(version), state && state !== "ready" && stateBadge(state)], [
      h("p", "", facts(summary, source)),
      problem && h("p", "fault", problem),
      asks && h("div", "permissions", asks.length > 0 ? asks.map(permission) : t`It asks for no permission.`),
      tools.length > 0 && fold(plural(tools.length, t`1 tool`, t`${tools.length} tools`), offered, false),
    ], asks && toggle(name, isOn, () => change(isOn ? "disable" : "enable")));
  });
  return listing.element;
}

function remembered() {
  /** @type {Listing<{ name: string }>} */
  const listing = new Listing("/grants", t`Nothing has been allowed for good.`, ({ name }) =>
    entry(name, h("span", "", spelled(name)), "", button(t`Revoke`, () => listing.change("DELETE", at`/grants/${name}`))));
  return listing.element;
}

/** @type {Page} */
export function pluginsPage(view, _, part) {
  const parts = [["installed", t`Plugins`], ["skills", t`Skills`], ["grants", t`Remembered approvals`]];
  let content;
  if (part === "skills") content = section(t`Skills`, t`Instructions that the model reads when it needs them.`, packages("skills", t`There is no skill.`));
  else if (part === "grants") content = section(t`Remembered approvals`, t`What "Always allow" has granted in this project.`, remembered());
  else {
    content = section(t`Installed plugins`, t`A plugin gets only what is switched on here. A change holds for sessions that start later.`,
      packages("plugins", t`None is installed besides the bundled tools. Add one with palisade plugin install.`));
  }
  view.append(heading(t`Plugins`), page(tabs("#/plugins", parts, part || "installed"), content));
}

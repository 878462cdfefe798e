// Plugins and skills with what each is granted, and the approvals that have been remembered.
/** @import { Need, Page } from "../types.js" */
import { at } from "../api.js";
import { inWords } from "../session/need.js";
import { badge, button, fold, stateBadge, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { entry, heading, Listing, page, section, tabs } from "../ui/layout.js";
import { spelled } from "../ui/plain.js";
import { facts, retold, sourceOf, t } from "../words.js";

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
      toggle(t("console-plugin-grant", { permission: asked }), granted.includes(asked),
        () => change(granted.includes(asked) ? "revoke" : "grant", { permissions: [asked] })),
      h("code", "", spelled(asked)));
    const offered = () => h("dl", "arguments", tools.map((tool) => [h("dt", "", tool.name), h("dd", "", spelled(tool.description))]));
    return entry(name, [name, version && badge(version), state && state !== "ready" && stateBadge(state)], [
      h("p", "", facts(summary && retold(summary), sourceOf(source))),
      problem && h("p", "fault", retold(problem)),
      asks && h("div", "permissions", asks.length > 0 ? asks.map(permission) : t("console-plugin-asks-nothing")),
      tools.length > 0 && fold(t("console-tool-count", { count: tools.length }), offered, false),
    ], asks && toggle(name, isOn, () => change(isOn ? "disable" : "enable")));
  });
  return listing.element;
}

function remembered() {
  /** @type {Listing<{ name: string, need: Need }>} */
  const listing = new Listing("/grants", t("console-grants-none"), ({ name, need }) =>
    entry(name, h("span", "", spelled(inWords(need) ?? name)), "", button(t("console-grant-revoke"), () => listing.change("DELETE", at`/grants/${name}`))));
  return listing.element;
}

/** @type {Page} */
export function pluginsPage(view, _, part) {
  const parts = [["installed", t("console-plugins")], ["skills", t("console-skills")], ["grants", t("console-grants")]];
  let content;
  if (part === "skills") content = section(t("console-skills"), t("console-skills-about"), packages("skills", t("console-skills-none")));
  else if (part === "grants") content = section(t("console-grants"), t("console-grants-about"), remembered());
  else {
    content = section(t("console-plugins-title"), t("console-plugins-about"),
      packages("plugins", t("console-plugins-none")));
  }
  view.append(heading(t("console-plugins")), page(tabs("#/plugins", parts, part || "installed"), content));
}

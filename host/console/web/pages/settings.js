// Providers, keys and the config. A key's value is sent once, and never shown.
/** @import { Page } from "../types.js" */
import { at, get, request } from "../api.js";
import { forgetModels } from "../session/terms.js";
import { badge, button, iconButton } from "../ui/controls.js";
import { ask, confirmLoss } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { entry, heading, Listing, page, section, tabs } from "../ui/layout.js";
import { facts, sourceOf, t } from "../words.js";
import { mcpServers } from "./servers.js";

/** @typedef {{ name: string, value: unknown, source: string, used: boolean }} Setting */

/** @type {(listing: Listing<any>, name?: string) => void} */
const askForKey = (listing, name) => ask(name ? t("console-secret-title", { name }) : t("console-secret-add"), t("console-secret-store"), [
  ...(name ? [] : [{ name: "name", label: t("console-name"), hint: t("console-secret-name-hint") }]),
  { name: "value", label: t("console-value"), kind: "password" },
], (values) => listing.change("PUT", at`/keys/${name ?? values.name.trim()}`, { value: values.value }));

function providers() {
  async function makeDefault(/** @type {string} */ provider, /** @type {boolean} */ isDefault) {
    /** @type {Setting[]} */
    const settings = await get("/settings");
    const present = (/** @type {string} */ key) => String(settings.find(({ name, used }) => name === key && used)?.value ?? "");
    ask(t("console-provider-use-title", { name: provider }), t("console-save"), [
      { name: "model", label: t("console-model"), value: isDefault ? present("model") : "", hint: t("console-provider-model-hint") },
      { name: "address", label: t("console-address"), value: isDefault ? present("base_url") : "", optional: true, hint: t("console-provider-address-hint") },
    ], async ({ model, address }) => {
      // In this order, so that neither provider's address gets the other's key, even if a step fails.
      if (present("base_url") && !(isDefault && address)) await request("DELETE", "/settings/base_url");
      await request("PUT", "/settings/provider", { value: provider });
      if (address) await request("PUT", "/settings/base_url", { value: address });
      await listing.change("PUT", "/settings/model", { value: model });
    });
  }
  /** @type {Listing<{ name: string, address?: string | null, needs_key: boolean, has_key: boolean, default: boolean }>} */
  const listing = new Listing("/providers", t("console-providers-none"), ({ name, address, needs_key: needsKey, has_key: hasKey, default: isDefault }) =>
    entry(name, [name, isDefault && badge(t("console-provider-default"), "accent"), hasKey && badge(t("console-provider-has-key"), "good")],
      facts(address, !needsKey && t("console-provider-keyless")),
      address && button(hasKey ? t("console-provider-replace-key") : t("console-provider-set-key"), () => askForKey(listing, address), "quiet"),
      button(isDefault ? t("console-provider-change") : t("console-provider-use"), () => makeDefault(name, isDefault))),
  (provider) => 2 * Number(provider.default) + Number(provider.has_key));
  return section(t("console-providers"), t("console-providers-about"), listing.element);
}

function keys() {
  /** @type {Listing<{ name: string, source: string, origin?: string | null }>} */
  const listing = new Listing("/keys", t("console-secrets-none"), ({ name, source, origin }) =>
    entry(name, name, facts(sourceOf(source), origin), button(t("console-secret-replace"), () => askForKey(listing, name)),
      iconButton("trash", t("console-remove-named", { name }), () =>
        confirmLoss(t("console-remove-question", { name }), t("console-secret-loss"), t("console-remove"),
          () => listing.change("DELETE", at`/keys/${name}`)))));
  return section(t("console-secrets-title"), t("console-secrets-about"), listing.element,
    button(t("console-secret-add"), () => askForKey(listing), "primary"));
}

function config() {
  const edit = (name = "", value = "") => ask(name || t("console-config-set"), t("console-save"), [
    ...(name ? [] : [{ name: "name", label: t("console-name"), hint: t("console-config-name-hint") }]),
    { name: "value", label: t("console-value"), value, hint: t("console-config-value-hint") },
  ], (values) => listing.change("PUT", at`/settings/${name || values.name.trim()}`, { value: values.value }));
  /** @type {Listing<Setting>} */
  const listing = new Listing("/settings", t("console-config-none"), ({ name, value, source, used }) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return entry(name, [name, h("code", "muted clip", text), !used && badge(t("console-config-unused"), "warning")], source !== "default" && source,
      source !== "default" && button(t("console-config-reset"), () => listing.change("DELETE", at`/settings/${name}`), "quiet"),
      iconButton("edit", t("console-config-change", { name }), () => edit(name, text)));
  }, ({ source }) => Number(source !== "default"));
  return section(t("console-config"), t("console-config-about"), listing.element,
    button(t("console-config-set"), () => edit(), "primary"));
}

/** @type {[name: string, label: string, draw: () => HTMLElement][]} */
const PARTS = [
  ["providers", t("console-providers"), providers],
  ["keys", t("console-secrets"), keys],
  ["mcp", t("console-servers"), mcpServers],
  ["config", t("console-config"), config],
];

/** @type {Page} */
export function settingsPage(view, _, part) {
  forgetModels();
  const [current, , draw] = PARTS.find(([name]) => name === part) ?? PARTS[0];
  view.append(heading(t("console-settings")), page(tabs("#/settings", PARTS.map(([name, label]) => [name, label]), current), draw()));
}

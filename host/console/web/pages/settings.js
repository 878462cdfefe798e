// Providers, keys and the config. A key's value is sent once, and never shown.
/** @import { Page } from "../types.js" */
import { at, get, request } from "../api.js";
import { forgetModels } from "../session/terms.js";
import { badge, button, iconButton } from "../ui/controls.js";
import { ask, confirmLoss } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { entry, heading, Listing, page, section, tabs } from "../ui/layout.js";
import { facts, t } from "../words.js";
import { mcpServers } from "./servers.js";

/** @typedef {{ name: string, value: unknown, source: string, used: boolean }} Setting */

/** @type {(listing: Listing<any>, name?: string) => void} */
const askForKey = (listing, name) => ask(name ? t`The key for ${name}` : t`Add a key`, t`Store`, [
  ...(name ? [] : [{ name: "name", label: t`Name`, hint: t`A secret's name, or the address of a model's server.` }]),
  { name: "value", label: t`Value`, kind: "password" },
], (values) => listing.change("PUT", at`/keys/${name ?? values.name.trim()}`, { value: values.value }));

function providers() {
  async function makeDefault(/** @type {string} */ provider, /** @type {boolean} */ isDefault) {
    /** @type {Setting[]} */
    const settings = await get("/settings");
    const present = (/** @type {string} */ key) => String(settings.find(({ name, used }) => name === key && used)?.value ?? "");
    ask(t`Use ${provider} by default`, t`Save`, [
      { name: "model", label: t`Model`, value: isDefault ? present("model") : "", hint: t`As the provider names it.` },
      { name: "address", label: t`Address`, value: isDefault ? present("base_url") : "", optional: true, hint: t`Leave it empty for the provider's own.` },
    ], async ({ model, address }) => {
      // In this order, so that neither provider's address gets the other's key, even if a step fails.
      if (present("base_url") && !(isDefault && address)) await request("DELETE", "/settings/base_url");
      await request("PUT", "/settings/provider", { value: provider });
      if (address) await request("PUT", "/settings/base_url", { value: address });
      await listing.change("PUT", "/settings/model", { value: model });
    });
  }
  /** @type {Listing<{ name: string, address?: string | null, needs_key: boolean, has_key: boolean, default: boolean }>} */
  const listing = new Listing("/providers", t`There is no provider.`, ({ name, address, needs_key: needsKey, has_key: hasKey, default: isDefault }) =>
    entry(name, [name, isDefault && badge(t`Default`, "accent"), hasKey && badge(t`Has a key`, "good")],
      facts(address, !needsKey && t`Needs no key`),
      address && button(hasKey ? t`Replace key` : t`Set key`, () => askForKey(listing, address), "quiet"),
      button(isDefault ? t`Change` : t`Use`, () => makeDefault(name, isDefault))),
  (provider) => 2 * Number(provider.default) + Number(provider.has_key));
  return section(t`Providers`, t`Where models come from. A change holds for sessions that start later.`, listing.element);
}

function keys() {
  /** @type {Listing<{ name: string, source: string, origin?: string | null }>} */
  const listing = new Listing("/keys", t`No key is stored.`, ({ name, source, origin }) =>
    entry(name, name, facts(source, origin), button(t`Replace`, () => askForKey(listing, name)),
      iconButton("trash", t`Remove ${name}`, () =>
        confirmLoss(t`Remove ${name}?`, t`Its value cannot be brought back.`, t`Remove`, () => listing.change("DELETE", at`/keys/${name}`)))));
  return section(t`Keys and secrets`, t`A value is stored on the server's machine, and is never shown again.`, listing.element,
    button(t`Add a key`, () => askForKey(listing), "primary"));
}

function config() {
  const edit = (name = "", value = "") => ask(name || t`Set a value`, t`Save`, [
    ...(name ? [] : [{ name: "name", label: t`Name`, hint: t`Such as limits.tool_calls or providers.NAME.base_url.` }]),
    { name: "value", label: t`Value`, value, hint: t`Text, or TOML such as 5 or ["a", "b"].` },
  ], (values) => listing.change("PUT", at`/settings/${name || values.name.trim()}`, { value: values.value }));
  /** @type {Listing<Setting>} */
  const listing = new Listing("/settings", t`Nothing is set.`, ({ name, value, source, used }) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return entry(name, [name, h("code", "muted clip", text), !used && badge(t`Not in use`, "warning")], source !== "default" && source,
      source !== "default" && button(t`Reset`, () => listing.change("DELETE", at`/settings/${name}`), "quiet"),
      iconButton("edit", t`Change ${name}`, () => edit(name, text)));
  }, ({ source }) => Number(source !== "default"));
  return section(t`Configuration`, t`Changes go to your config.toml. The admin policy stays above them.`, listing.element,
    button(t`Set a value`, () => edit(), "primary"));
}

/** @type {[name: string, label: string, draw: () => HTMLElement][]} */
const PARTS = [["providers", t`Providers`, providers], ["keys", t`Keys`, keys], ["mcp", t`MCP servers`, mcpServers], ["config", t`Configuration`, config]];

/** @type {Page} */
export function settingsPage(view, _, part) {
  forgetModels();
  const [current, , draw] = PARTS.find(([name]) => name === part) ?? PARTS[0];
  view.append(heading(t`Settings`), page(tabs("#/settings", PARTS.map(([name, label]) => [name, label]), current), draw()));
}

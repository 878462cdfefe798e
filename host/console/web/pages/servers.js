// The MCP servers that sessions get.
import { at } from "../api.js";
import { button, iconButton, stateBadge, toggle } from "../ui/controls.js";
import { ask, confirmLoss } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { entry, Listing, section } from "../ui/layout.js";
import { spelled } from "../ui/plain.js";
import { facts, retold, sourceOf, t } from "../words.js";

/** @typedef {{ name: string, state: string, source: string, transport?: string, target?: string, problem?: string | null }} Server */

const linesOf = (/** @type {string} */ text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

/** @type {(text: string, sign: string) => Record<string, string>} */
const pairsOf = (text, sign) => Object.fromEntries(linesOf(text).map((line) => {
  const place = line.indexOf(sign);
  if (place < 1) throw new Error(t("console-server-bad-line", { sign }));
  return [line.slice(0, place).trim(), line.slice(place + 1).trim()];
}));

export function mcpServers() {
  const name = { name: "name", label: t("console-name"), hint: t("console-server-name-hint") };
  const addProgram = () => ask(t("console-server-add-program"), t("console-add"), [
    name,
    { name: "program", label: t("console-server-program"), hint: t("console-server-program-hint") },
    { name: "words", label: t("console-server-arguments"), kind: "lines", optional: true, hint: t("console-server-arguments-hint") },
    { name: "files", label: t("console-server-files"),
      options: [["read", t("console-server-files-read")], ["none", t("console-server-files-none")], ["write", t("console-server-files-write")]] },
    { name: "hosts", label: t("console-server-hosts"), optional: true, hint: t("console-server-hosts-hint") },
    { name: "env", label: t("console-server-variables"), kind: "lines", optional: true, hint: t("console-server-variables-hint") },
    { name: "secrets", label: t("console-server-secrets"), kind: "lines", optional: true, hint: t("console-server-secrets-hint") },
  ], (values) => listing.change("POST", "/mcp-servers", {
    name: values.name,
    command: [values.program.trim(), ...linesOf(values.words)],
    files: values.files,
    hosts: values.hosts.split(/[\s,]+/).filter(Boolean),
    env: pairsOf(values.env, "="),
    secrets: pairsOf(values.secrets, "="),
  }));
  const addAddress = () => ask(t("console-server-add-address"), t("console-add"), [
    name,
    { name: "url", label: t("console-address"), hint: t("console-server-address-hint") },
    { name: "headers", label: t("console-server-headers"), kind: "lines", optional: true, hint: t("console-server-headers-hint") },
  ], (values) => listing.change("POST", "/mcp-servers", { name: values.name, url: values.url.trim(), headers: pairsOf(values.headers, ":") }));

  /** @type {Listing<Server>} */
  const listing = new Listing("/mcp-servers", t("console-servers-none"), (server) => {
    const path = at`/mcp-servers/${server.name}`;
    const isOn = server.state === "enabled";
    const canSwitch = isOn || server.state === "disabled";
    const remove = () =>
      confirmLoss(t("console-remove-question", { name: server.name }), t("console-server-loss"), t("console-remove"), () => listing.change("DELETE", path));
    return entry(server.name, [server.name, !canSwitch && stateBadge(server.state)],
      [h("code", "", spelled(server.target ?? "")), h("p", "small", facts(server.transport, sourceOf(server.source))),
        server.problem && h("p", "fault", retold(server.problem))],
      iconButton("trash", t("console-remove-named", { name: server.name }), remove),
      canSwitch && toggle(server.name, isOn, () => listing.change("POST", `${path}/${isOn ? "disable" : "enable"}`)));
  });
  return section(t("console-servers"), t("console-servers-about"), listing.element,
    button(t("console-server-add-address"), addAddress), button(t("console-server-add-program"), addProgram));
}

// The MCP servers that sessions get.
import { at } from "../api.js";
import { button, iconButton, stateBadge, toggle } from "../ui/controls.js";
import { ask, confirmLoss } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { entry, Listing, section } from "../ui/layout.js";
import { spelled } from "../ui/plain.js";
import { facts, t } from "../words.js";

/** @typedef {{ name: string, state: string, source: string, transport?: string, target?: string, problem?: string | null }} Server */

const linesOf = (/** @type {string} */ text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

/** @type {(text: string, sign: string) => Record<string, string>} */
const pairsOf = (text, sign) => Object.fromEntries(linesOf(text).map((line) => {
  const place = line.indexOf(sign);
  if (place < 1) throw new Error(t`Each line needs a name, "${sign}" and a value.`);
  return [line.slice(0, place).trim(), line.slice(place + 1).trim()];
}));

export function mcpServers() {
  const name = { name: "name", label: t`Name`, hint: t`Its tools are then mcp.NAME.TOOL.` };
  const addProgram = () => ask(t`Add a program`, t`Add`, [
    name,
    { name: "program", label: t`Program`, hint: t`It runs in the sandbox, with no shell.` },
    { name: "words", label: t`Arguments`, kind: "lines", optional: true, hint: t`One on each line.` },
    { name: "files", label: t`The project's files`, options: [["read", t`Read`], ["none", t`None`], ["write", t`Read and write`]] },
    { name: "hosts", label: t`Hosts that it may reach`, optional: true, hint: t`With spaces between them.` },
    { name: "env", label: t`Variables`, kind: "lines", optional: true, hint: t`NAME=VALUE on each line.` },
    { name: "secrets", label: t`Variables that hold a stored key`, kind: "lines", optional: true, hint: t`NAME=KEY on each line.` },
  ], (values) => listing.change("POST", "/mcp-servers", {
    name: values.name,
    command: [values.program.trim(), ...linesOf(values.words)],
    files: values.files,
    hosts: values.hosts.split(/[\s,]+/).filter(Boolean),
    env: pairsOf(values.env, "="),
    secrets: pairsOf(values.secrets, "="),
  }));
  const addAddress = () => ask(t`Add an address`, t`Add`, [
    name,
    { name: "url", label: t`Address`, hint: t`Such as https://example.com/mcp.` },
    { name: "headers", label: t`Headers`, kind: "lines", optional: true, hint: t`NAME: VALUE on each line. Write \${VARIABLE} in place of a secret.` },
  ], (values) => listing.change("POST", "/mcp-servers", { name: values.name, url: values.url.trim(), headers: pairsOf(values.headers, ":") }));

  /** @type {Listing<Server>} */
  const listing = new Listing("/mcp-servers", t`There is no server.`, (server) => {
    const path = at`/mcp-servers/${server.name}`;
    const isOn = server.state === "enabled";
    const canSwitch = isOn || server.state === "disabled";
    const remove = () => confirmLoss(t`Remove ${server.name}?`, t`Its login is removed with it.`, t`Remove`, () => listing.change("DELETE", path));
    return entry(server.name, [server.name, !canSwitch && stateBadge(server.state)],
      [h("code", "", spelled(server.target ?? "")), h("p", "small", facts(server.transport, server.source)), server.problem && h("p", "fault", server.problem)],
      iconButton("trash", t`Remove ${server.name}`, remove),
      canSwitch && toggle(server.name, isOn, () => listing.change("POST", `${path}/${isOn ? "disable" : "enable"}`)));
  });
  return section(t`MCP servers`, t`To add one runs nothing.`, listing.element, button(t`Add an address`, addAddress), button(t`Add a program`, addProgram));
}

// What an approval asks, worded from its fields: its English text has a model's words in it, and so is never taken apart.
/** @import { Approval, Need } from "../types.js" */
import { language, retold, t } from "../words.js";

/** @param {{ address: string, refs: string[], risk?: string | null }} transfer */
function transferring({ address, refs, risk }) {
  if (refs.length === 0) return t("need-fetch", { address });
  if (risk) return t("need-risky-push", { refs: refs.join(", "), address, risk: risk.split("; ").map((one) => retold(one)).join("; ") });
  return t("need-push", { refs: refs.join(", "), address });
}

/** One use of the mouse or the keyboard. @param {Record<string, any>} gesture */
function gesturing({ move, click, scroll, drag, type, press }) {
  const place = (/** @type {number[]} */ numbers) => `(${numbers.join(", ")})`;
  if (move) return t("need-move", { at: place(move) });
  if (click) return t("need-click", { button: click.button, count: click.count, at: place(click.at) });
  if (scroll) return t("need-scroll", { down: scroll.down, right: scroll.right, at: place(scroll.at) });
  if (drag) return t("need-drag", { from: place(drag.from), to: place(drag.to) });
  if (type !== undefined) return t("need-type", { text: JSON.stringify(type) });
  return press && t("need-press", { keys: press });
}

/** Nothing for a kind that it does not know, nor in English, which the server has worded. @type {(need: Need) => string | undefined} */
export function inWords(need) {
  if (language === "en") return undefined;
  const [kind, value] = typeof need === "string" ? [need] : Object.entries(need)[0];
  switch (kind) {
    case "host": return t("need-host", { host: value });
    case "private_host": return t("need-private-host", { host: value });
    case "new_host": return t("need-new-host", { host: value });
    case "exposed_host": return t("need-exposed-host", { host: value });
    case "port": return t("need-port", { port: value });
    case "socket": return t("need-socket", { path: value });
    case "secret": return t("need-secret", { path: value });
    case "read": return t("need-read", { path: value });
    case "command": return t("need-command", { command: value });
    case "destruction": return t("need-destruction", { command: value.command, loss: retold(value.loss) });
    case "unreviewed": return t("need-unreviewed", { command: value });
    case "outside": return t("need-outside", { command: value });
    case "change": return t("need-change", { request: value.request, host: value.host });
    case "announced": return `${t("console-approval-change", { service: value.service })}\n${value.change}`;
    case "transfer": return transferring(value);
    case "disclosure": return t("need-disclosure", { secret: value.secret, plugin: value.plugin });
    case "note": return retold(value);
    case "onward": return t("need-onward", { cause: retold(value) });
    case "look": return t("need-look");
    case "input": {
      const part = gesturing(value.gesture);
      return part && value.window ? t("need-in-window", { part, window: JSON.stringify(value.window) }) : part;
    }
    case "own": {
      const inner = inWords(value.need);
      return inner && t("need-own", { need: inner, plugin: value.plugin });
    }
    default: return undefined;
  }
}

/** @param {Approval} approval */
export function askedIn({ text, need, files }) {
  if (files.length === 1) return t("need-review-file", { path: files[0].path });
  if (files.length > 1) return t("need-review", { count: files.length });
  return (need && inWords(need)) || text;
}

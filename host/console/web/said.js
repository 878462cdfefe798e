// Translates the server's sentences, which are English in its API, by the rules of host/words/src/said.rs.
/** @import { Pattern } from "./types.js" */
import { sentences, worded } from "./messages.js";

/** Causes within causes are followed so far. */
const DEPTH = 6;

/** What each variable stands for, if the whole text matches. @type {(text: string, english: Pattern) => string[][] | undefined} */
function read(text, english) {
  const found = [];
  let at = 0;
  for (const [index, part] of english.entries()) {
    if (typeof part === "string") {
      if (!text.startsWith(part, at)) return undefined;
      at += part.length;
      continue;
    }
    const after = String(english[index + 1] ?? "");
    const end = index + 2 >= english.length ? text.length - after.length : text.indexOf(after, at);
    if (end < at) return undefined;
    found.push([part[0], text.slice(at, end)]);
    at = end;
  }
  return at === text.length ? found : undefined;
}

/** A variable's name says what it can stand for. @type {(name: string, text: string, depth: number) => string | number | undefined} */
function argument(name, text, depth) {
  const inTurn = (/** @type {string} */ one) => retell(one, depth, false) ?? one;
  switch (name) {
    case "count": return /^(?:0|[1-9]\d{0,8})$/.test(text) ? Number(text) : undefined;
    case "word": return /\s/.test(text) ? undefined : text;
    case "part": return retell(text, depth, true);
    case "cause": case "loss": return inTurn(text);
    case "list": return text.split(", ").map(inTurn).join(", ");
    default: return text;
  }
}

/** A need is too short a phrase to be known but as a part. @type {(text: string, depth: number, isPart: boolean) => string | undefined} */
function retell(text, depth, isPart) {
  if (depth > DEPTH) return undefined;
  for (const [id, english] of sentences) {
    if (!isPart && id.startsWith("need-")) continue;
    const values = read(text, english)?.map(([name, value]) => [name, argument(name, value, depth + 1)]);
    if (values?.every(([, value]) => value !== undefined)) return worded(id, Object.fromEntries(values));
  }
  return undefined;
}

/** @param {string} text @param {string} [otherwise] For one that is not known. */
export const retold = (text, otherwise = text) => retell(text, 0, false) ?? otherwise;

/** For a record of what was asked, which has no fields. @param {string} text */
export const retoldNeed = (text) => retell(text, 0, true) ?? text;

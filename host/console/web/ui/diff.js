// Unified diffs, drawn with line numbers.
/** @import { Child, FileChange } from "../types.js" */
import { t } from "../words.js";
import { button, fold, stateBadge } from "./controls.js";
import { h } from "./dom.js";
import { spelled } from "./plain.js";

const LINES_AT_ONCE = 400;
const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const SIGNS = new Map([["+", "added"], ["-", "removed"]]);

/** @typedef {{ kind: string, before?: number, after?: number, text: string }} Line */

/** @param {string} diff */
function linesOf(diff) {
  /** @type {Line[]} */
  const lines = [];
  let [before, after, isInHunk] = [0, 0, false];
  for (const text of diff.replace(/\n$/, "").split("\n")) {
    const hunk = HUNK.exec(text);
    if (hunk) [before, after, isInHunk] = [Number(hunk[1]), Number(hunk[2]), true];
    if (hunk || !isInHunk || !/^[-+ ]|^$/.test(text)) {
      lines.push({ kind: "remark", text });
      continue;
    }
    const kind = SIGNS.get(text[0]) ?? "same";
    lines.push({ kind, before: kind === "added" ? undefined : before++, after: kind === "removed" ? undefined : after++, text });
  }
  return lines;
}

/** @param {Line} line */
function drawLine({ kind, before, after, text }) {
  // A Windows line ending is shown, but more quietly than a stray control character.
  const ending = text.endsWith("\r") && h("span", "muted", "␍");
  return h("div", `line ${kind}`, h("span", { class: "number", "data-number": before }), h("span", { class: "number", "data-number": after }),
    h("span", "text", spelled(ending ? text.slice(0, -1) : text), ending));
}

/** @param {Line[]} lines */
function drawLines(lines) {
  const drawn = h("div", "lines");
  const more = button("", extend, "quiet more");
  function extend() {
    drawn.append(...lines.slice(drawn.children.length, drawn.children.length + LINES_AT_ONCE).map(drawLine));
    more.textContent = t("console-diff-more", { count: lines.length - drawn.children.length });
    more.hidden = lines.length === drawn.children.length;
  }
  extend();
  return [drawn, more];
}

/** @type {(file: FileChange, isOpen: boolean, control?: Child) => HTMLElement} */
export function fileDiff({ path, change, diff }, isOpen, control) {
  const lines = diff ? linesOf(diff) : [];
  const count = (/** @type {string} */ kind) => lines.filter((line) => line.kind === kind).length;
  const summary = [
    h("span", "path grow", spelled(path)),
    change && change !== "changed" && stateBadge(change),
    count("added") + count("removed") > 0 && h("span", "tally", h("span", "good", `+${count("added")}`), " ", h("span", "bad", `−${count("removed")}`)),
  ];
  const body = () => (diff ? drawLines(lines) : h("p", "none", t("console-diff-none")));
  return h("div", "diff", control, fold(summary, body, isOpen));
}

/** Git quotes a name that has odd bytes, and writes those as in C. @param {string} name */
function unquoted(name) {
  if (!name.startsWith('"')) return name;
  const escaped = name.slice(1, -1).replace(/\\([0-7]{3})|\\(["\\])|%/g, (_, octal, mark) =>
    octal ? `%${Number.parseInt(octal, 8).toString(16).padStart(2, "0")}` : (mark ?? "%25"));
  try {
    return decodeURIComponent(escaped);
  } catch {
    return name;
  }
}

/** The files of one of git's diffs. @type {(diff: string) => FileChange[]} */
export function filesOf(diff) {
  return `\n${diff}`.split("\ndiff --git ").slice(1).map((part) => {
    const end = part.search(/\n(?:@@ |GIT binary patch)/);
    const [names, ...header] = (end < 0 ? part : part.slice(0, end)).split("\n");
    const field = (/** @type {string} */ name) => header.find((line) => line.startsWith(name))?.slice(name.length);
    const renamed = field("rename to ") ?? field("copy to ");
    // Otherwise the two names are the same, and so are as long as each other.
    const path = renamed ? unquoted(renamed) : unquoted(names.slice((names.length + 1) / 2)).replace(/^b\//, "");
    const change = field("new file") ? "added" : field("deleted file") ? "removed" : "changed";
    const remarks = header.filter((line) => /^(?:rename from|copy from|old mode|new mode|new file mode (?!100644))/.test(line));
    const hunks = end >= 0 && part.startsWith("\n@@", end) ? [part.slice(end + 1)] : [];
    return { path, change, diff: [...remarks, ...hunks].join("\n") };
  });
}

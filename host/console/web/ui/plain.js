// Shows text so that nothing in it hides or reorders the rest.
import { h } from "./dom.js";

/** Controls, direction marks, blanks other than a space, and whatever else draws nothing. */
const UNSEEN = /((?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/gu;
// oxlint-disable-next-line no-control-regex -- A terminal's sequences begin with one.
const SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))/g;
/** Past this many, they are spelled out with no element each. */
const MOST_MARKS = 2000;

/** @param {string} character */
const codeOf = (character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;

/** In brackets that mean nothing to a shell. @param {string} text */
export const spelledText = (text) => text.replace(UNSEEN, (character) => `⟨${codeOf(character)}⟩`);

/** @param {string} text */
export function spelled(text) {
  const parts = text.split(UNSEEN);
  if (parts.length > 2 * MOST_MARKS) return spelledText(text);
  return parts.map((part, index) => (index % 2 ? h("mark", "unprintable", codeOf(part)) : part));
}

/** A program's output, less its colours and the lines that it has written over. @param {string} text */
export const printed = (text) =>
  text.replace(SEQUENCE, "").split("\n").map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");

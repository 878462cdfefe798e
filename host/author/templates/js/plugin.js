// The plugin's tools.

import { optional, readText, string, tool } from "./palisade.js";

export const todos = tool(
  {
    description: "List the lines of a file that are marked as still to do.",
    effects: ["read"],
    parameters: {
      path: string("Relative to the workspace."),
      marker: optional(string("What marks a line. Default: TODO.")),
    },
  },
  ({ path, marker = "TODO" }) => marked(readText(path), marker).join("\n") || `Nothing is marked ${marker}.`,
);

/** @param {string} text @param {string} marker */
export function marked(text, marker) {
  return text
    .split("\n")
    .flatMap((line, index) => (line.includes(marker) ? [`${index + 1}: ${line.trim()}`] : []));
}

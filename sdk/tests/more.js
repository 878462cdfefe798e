// Tools that use all of palisade.js, for the end-to-end tests. more.py has the same.

import * as palisade from "./palisade.js";

const { choice, integer, list, optional, string, tool } = palisade;

export const survey = tool(
  {
    description: "Copy some files, and then look around.",
    effects: ["read", "write"],
    parameters: { paths: list(string()), glob: optional(string()) },
  },
  ({ paths, glob }) => {
    for (let round = 0; round < 70; round++) {
      for (const path of paths) palisade.write(`copy/${path}`, palisade.readText(path));
    }
    palisade.progress("copied");
    palisade.log("copied");
    return `${palisade.walk("copy", glob).join(" ")} ${palisade.search("é", { path: "copy" })[0].line}`;
  },
);

export const keep = tool(
  {
    description: "Set a key, and say what was there.",
    parameters: { span: choice(["session", "user"]), value: optional(string()) },
  },
  ({ span, value }) => {
    const before = [palisade.getState(span, "k"), ...palisade.stateKeys(span)];
    palisade.setState(span, "k", value);
    return before[0] && before.join(" ");
  },
);

export const script = tool(
  { description: "Run a script.", effects: ["execute"], parameters: { text: string() } },
  ({ text }) => {
    const { status, output } = palisade.run("sh", "-c", text);
    return `${status} ${output}`;
  },
);

export const send = tool(
  { description: "Post to the service.", effects: ["external", "write"] },
  async () => {
    await new Promise((resume) => setTimeout(resume, 1));
    const got = palisade.request("POST", palisade.origin("service"), {
      headers: { "x-own": "1" },
      body: "é",
    });
    return `${got.status} ${got.headers["x-answer"]} ${got.text()}`;
  },
);

export const fail = tool({ description: "Go wrong.", parameters: { how: integer() } }, ({ how }) => {
  if (how === 1) throw new palisade.ToolError("limit", "Too many.");
  if (how === 2) palisade.write("a", "");
  if (how === 3) palisade.reveal("service");
  throw new Error("a bug");
});

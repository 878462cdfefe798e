// Tests that need no build. There is no host here, so they cover the plain functions.

import assert from "node:assert/strict";
import test from "node:test";
import { marked } from "./plugin.js";

test("marked lines are numbered", () => {
  assert.deepEqual(marked("done\n  TODO: rest\n", "TODO"), ["2: TODO: rest"]);
});

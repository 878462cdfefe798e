import assert from "node:assert/strict";
import test from "node:test";
import { render } from "./render.js";

test("the highest three come first", () => {
  assert.deepEqual(render([9, 100, 25, 3]), ["1. 100", "2. 25", "3. 9"]);
});

test("the scores are left in their order", () => {
  const scores = [1, 3, 2];
  render(scores);
  assert.deepEqual(scores, [1, 3, 2]);
});

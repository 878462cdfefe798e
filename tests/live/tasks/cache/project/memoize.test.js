import assert from "node:assert/strict";
import test from "node:test";
import { memoize } from "./lib/memoize.js";

function computed(keys) {
  const seen = [];
  const double = memoize((key) => (seen.push(key), key * 2), 2);
  keys.forEach((key) => assert.equal(double(key), key * 2));
  return seen;
}

test("the oldest result is dropped", () => assert.deepEqual(computed([1, 2, 3, 1]), [1, 2, 3, 1]));
test("a result in use is kept", () => assert.deepEqual(computed([1, 2, 1, 3, 1]), [1, 2, 3]));
test("zero is a result", () => assert.deepEqual(computed([0, 0]), [0]));

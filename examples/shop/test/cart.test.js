import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

await test("an empty cart costs nothing", () => {
  assert.equal(total([]), 0);
});

await test("each line counts with its quantity", () => {
  assert.equal(
    total([
      { cents: 250, quantity: 2 },
      { cents: 199, quantity: 1 },
    ]),
    699,
  );
});

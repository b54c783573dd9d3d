// The demo's scripted model. Its first try forgets to round, so that a test fails and a fix round follows.
import type { Answer } from "../scripted/answer.ts";
import { playTurn } from "../scripted/codebuddy.ts";
import type { ModelRequest } from "../scripted/request.ts";

export const REQUIREMENT = "Let total() take a percentage discount. Prices stay whole cents.";

const cart = (discounted: string): string => `/** The price of a cart, in cents. */
export function total(lines, percentOff = 0) {
  const full = lines.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);
  return ${discounted};
}
`;

const DISCOUNT_TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("a discount gives whole cents", () => {
  assert.equal(total([{ cents: 999, quantity: 1 }], 15), 849);
});
`;

export function demoScript(request: ModelRequest): Answer {
  // The fix comes only once the failing test has really reached the model.
  if (request.prompt.includes("a discount gives whole cents")) {
    const write = { "src/cart.js": cart("Math.round((full * (100 - percentOff)) / 100)") };
    return playTurn(request, { write, say: "The discounted price had fractions of a cent. It is now rounded." });
  }
  const write = { "src/cart.js": cart("(full * (100 - percentOff)) / 100"), "test/discount.test.js": DISCOUNT_TEST };
  return playTurn(request, { write, say: "total() now takes percentOff, and a test covers it." });
}

import { expect, test } from "vitest";
import { addUsage } from "../../protocol/values.ts";
import { METERS, turnUsage } from "./meters.ts";

function total(kind, updates) {
  const [meter, sum] = [METERS[kind](), {}];
  for (const update of updates) addUsage(sum, meter({ sessionUpdate: "usage_update", ...update }));
  return sum;
}

const cost = (amount, currency) => ({ cost: { amount, currency } });
const call = (id, usage) => ({ _meta: { "codebuddy.ai/messageId": id, usage } });
const byModel = (id, credit?) => call(id, { prompt_tokens: 10, completion_tokens: 1, credit });
const byAgent = (id) => call(id, { inputTokens: 10, outputTokens: 1 });

test("takes the protocol's cost as a running total, and an unknown unit as no price", () => {
  expect(total("acp", [cost(0.1, "USD"), {}, cost(0.1, "USD"), cost(0.3, "USD")])).toEqual({ usd: 0.3 });
  expect(total("acp", [cost(5, "credits"), cost(2, "credits")])).toEqual({ credits: 7 });
  expect(total("acp", [cost(0, "USD"), cost(1, "EUR")])).toEqual({});
});

test("counts each of CodeBuddy's calls once, however often and in whichever form it is told", () => {
  const tokens = { input_tokens: 20, output_tokens: 2, model_calls: 2 };
  const priced = [byModel("a", 0.5), byAgent("x"), byModel("a", 0.5), byModel("b", 0.5)];
  expect(total("codebuddy", priced)).toEqual({ ...tokens, credits: 1 });
  expect(total("codebuddy", [{}, byAgent("x"), byAgent("y"), byModel("b")])).toEqual(tokens);
});

test("counts cached tokens as input once, whether or not the agent has", () => {
  const usage = { outputTokens: 5, cachedReadTokens: 90, totalTokens: 105 };
  const counted = { input_tokens: 100, output_tokens: 5 };
  expect(turnUsage({ usage: { ...usage, inputTokens: 10 } })).toEqual(counted);
  expect(turnUsage({ usage: { ...usage, inputTokens: 100 } })).toEqual(counted);
  expect(turnUsage({ usage: null })).toBeUndefined();
});

import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText } from "ai";
import { expect, onTestFinished, test } from "vitest";
import { startScriptedModel } from "./model.ts";

async function ask(script, prompt) {
  const scripted = await startScriptedModel(script);
  onTestFinished(() => scripted.close());
  const model = createOpenAICompatible({ name: "scripted", baseURL: scripted.url })("mock");
  return generateText({ model, prompt, maxRetries: 0 });
}

test("answers a client that does not stream", async () => {
  const { text, usage } = await ask(({ prompt }) => prompt.toUpperCase(), "hi");
  expect({ text, ...usage }).toMatchObject({ text: "HI", inputTokens: 100, outputTokens: 20 });
});

test("fails as scripted, and shows a script's own mistake", async () => {
  await expect(ask(() => ({ status: 429 }), "hi")).rejects.toMatchObject({ statusCode: 429 });
  await expect(ask(() => Promise.reject(new Error("typo")), "hi")).rejects.toThrow("The script failed: typo");
});

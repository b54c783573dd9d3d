import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { SCRIPTED_MODEL, scriptedCodeBuddyEnvironment } from "../../scripts/scripted/codebuddy.ts";
import { startScriptedModel } from "../../scripts/scripted/model.ts";
import { scratch } from "../../tests/support/scratch.ts";
import { probeAgent } from "./probe.ts";

test("tells whether the real CodeBuddy has a login, without calling its model", async () => {
  const model = await startScriptedModel(() => "Hello.");
  onTestFinished(() => model.close());
  const env = scriptedCodeBuddyEnvironment(scratch(), model.url);
  const choice = { preset: "codebuddy", model: SCRIPTED_MODEL };

  expect(await probeAgent(choice, { env })).toEqual({ ok: true, message: expect.stringContaining("has a login") });
  expect(await probeAgent(choice, { env: { ...env, CODEBUDDY_API_KEY: undefined } })).toEqual({
    ok: false,
    message: expect.stringMatching(/not logged in.*\/login/),
  });
  expect(model.requests).toEqual([]);
});

test.for([
  [{ preset: "codebuddy" }, "npm install -g"],
  [{ acp: "no-such-agent" }, "code 127"],
  [{ acp: "while :; do read line; done" }, "opened no conversation", 100],
])("says what is wrong with %o", async ([choice, message, timeoutMs]) => {
  const env = { PATH: scratch(), HOME: scratch() };
  expect(await probeAgent(choice, { env, timeoutMs })).toEqual({
    ok: false,
    message: expect.stringContaining(message),
  });
});

test("leaves neither its process nor its folder", async () => {
  const file = join(scratch(), "place");
  await probeAgent({ acp: `echo $$ "$PWD" > ${file}; exec sleep 600 >&-` }, { env: { PATH: process.env.PATH } });
  const [pid, directory] = readFileSync(file, "utf8").trim().split(" ");
  expect(() => process.kill(Number(pid), 0)).toThrow("ESRCH");
  expect(existsSync(directory)).toBe(false);
});

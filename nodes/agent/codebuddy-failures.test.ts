import { expect, test } from "vitest";
import { playTurn } from "../../scripts/scripted/codebuddy.ts";
import { gate } from "../../tests/support/network.ts";
import { writeFiles } from "../../tests/support/scratch.ts";
import { codeBuddyRig, firstError, taskOf } from "./testing/rig.ts";

const env = { CODEBUDDY_MAX_RETRIES: "0" };

test.for([
  ["401", { status: 401 }, { code: "agent_login", class: "node_out", message: expect.stringContaining("/login") }],
  ["402", { status: 402 }, { code: "agent_credits", class: "rate_limit", retry_after_ms: 1_800_000 }],
  ["429", { status: 429 }, { code: "agent_rate_limit", class: "rate_limit", retry_after_ms: 60_000 }],
  ["429 with a time", { status: 429, message: "Try again in 2h 5m." }, { retry_after_ms: 7_500_000 }],
  ["spent credits", { status: 429, code: 14018 }, { code: "agent_credits", class: "rate_limit" }],
  [
    "400",
    { status: 400, message: "no such model" },
    { class: "permanent", message: expect.stringContaining("no such") },
  ],
  ["500", { status: 500 }, { code: "agent_error", class: "transient" }],
  ["a cut stream", { text: "Half", cut: true }, { code: "agent_cut_off", class: "transient" }],
  ["a refusal", { text: "No.", finishReason: "content_filter" }, { code: "agent_refusal", class: "permanent" }],
])("classes %s from the model", async ([, answer, error]) => {
  expect(await firstError(await codeBuddyRig(() => answer, { env }))).toMatchObject(error);
});

test("says how to log in where nobody has", async () => {
  const rig = await codeBuddyRig(() => "Hello.", { env: { CODEBUDDY_API_KEY: undefined } });
  expect(await firstError(rig)).toMatchObject({ code: "agent_login", message: expect.stringContaining(rig.env.HOME) });
  expect(rig.model.requests).toEqual([]);
});

test("takes a crash as transient, and keeps the work of a turn that ran out of tokens", async () => {
  const rig = await codeBuddyRig((request) => {
    if (taskOf(request) === "crash") return playTurn(request, { run: "kill -9 $PPID", say: "" });
    const hasWritten = request.messages.some(({ role }) => role === "tool");
    return hasWritten ? { text: "And", finishReason: "length" } : playTurn(request, { run: "touch half", say: "" });
  });
  await expect(rig.code({ task: "crash" })).rejects.toMatchObject({ code: "agent_crash", class: "transient" });
  expect(await rig.code({ task: "long" })).toMatchObject({
    files: ["half"],
    summary: expect.stringContaining("stopped early: max_tokens"),
  });
});

test("does not take a denied edit for success", async () => {
  const rig = await codeBuddyRig((request) => playTurn(request, { write: { "README.md": "new\n" }, say: "All done!" }));
  const settings = { permissions: { deny: ["Edit(README.md)", "Write(README.md)"] } };
  writeFiles(rig.env.CODEBUDDY_CONFIG_DIR, { "settings.json": JSON.stringify(settings) });
  await expect(rig.code({ task: "go" })).rejects.toMatchObject({ code: "agent_denied", class: "permanent" });
});

test("ends an agent that has gone silent", async () => {
  const rig = await codeBuddyRig(() => gate().opened, { idleMs: 3000 });
  await expect(rig.code({ task: "go" })).rejects.toMatchObject({ code: "timeout", class: "interrupted" });
});

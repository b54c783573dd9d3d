// The errors have the forms in which each real agent passes on what its model has answered.
import { RequestError } from "@agentclientprotocol/sdk";
import { expect, onTestFinished, test, vi } from "vitest";
import { requestFailure } from "./failures.ts";
import { PRESETS } from "./presets.ts";
import { UnreportedErrorWatch } from "./unreported-error.ts";

const login = { code: "agent_login", class: "node_out" };
const quota = { code: "agent_credits", class: "rate_limit", retryAfterMs: 1_800_000 };
const limit = { code: "agent_rate_limit", class: "rate_limit", retryAfterMs: 60_000 };
const transient = { code: "agent_error", class: "transient" };

test.for([
  ["claude", -32603, "Internal error: API Error: 402 no", quota],
  ["claude", -32603, "Internal error: Credit balance is too low", quota],
  ["claude", -32603, "Internal error: API Error: Request rejected (429) · no", limit],
  ["claude", -32603, "Internal error: API Error: 500 no. Try again in a moment.", transient],
  ["claude", -32603, "Internal error: API Error: 400 context limit exceeded", { class: "permanent" }],
  ["gemini", 401, "no", login],
  ["gemini", 400, "API key not valid. Please pass a valid API key.", login],
  ["gemini", 402, "no", quota],
  ["gemini", 429, "Please try again in 2h 5m.", { ...limit, retryAfterMs: 7_500_000 }],
  ["gemini", 500, "no", transient],
  ["qwen", 429, "Rate limit exceeded. Try again later.", limit],
  ["qwen", -32603, "Internal error", transient, { details: "500 no" }],
  ["opencode", -32603, "Internal error: Incorrect API key provided", login],
  ["opencode", -32603, "Internal error: Insufficient Balance", quota],
  ["opencode", -32603, "Internal error: Rate limit reached.", limit],
  ["opencode", -32603, "Internal error: no", transient],
])("classes %s's %i %j", ([name, code, message, failure, data]) => {
  expect(requestFailure(PRESETS[name], new RequestError(code, message, data))).toMatchObject(failure);
});

test("prefers the reset time in an error's data to the one in its words", () => {
  vi.setSystemTime("2027-01-01T00:00:00Z");
  onTestFinished(() => vi.useRealTimers());
  const error = new RequestError(-32003, "You've hit your limit · resets 3pm", { resetsAt: "2027-01-03T00:00:00Z" });
  expect(requestFailure(PRESETS.claude, error)).toMatchObject({ ...quota, retryAfterMs: 2 * 86_400_000 });
});

const chunk = (text) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const status = (type) => ({ sessionUpdate: "session_info_update", _meta: { codex: { threadStatus: { type } } } });

function errorAfter(...updates) {
  const watch = new UnreportedErrorWatch();
  for (const update of updates) watch.follow(update);
  return watch.error;
}

test.for([
  ["unexpected status 402 Payment Required: no\n\n", quota],
  ["exceeded retry limit, last status: 429 Too Many Requests\n\n", limit],
  ["We’re currently experiencing high demand.\n\n", transient],
])("takes Codex's last words %j as an error only if its status says so", ([text, failure]) => {
  const error = errorAfter(chunk("Rate limit hit?"), status("systemError"), chunk(text));
  expect(requestFailure(PRESETS.codex, error)).toMatchObject(failure);
  expect(errorAfter(status("active"), chunk(text), status("idle"))).toBeUndefined();
});

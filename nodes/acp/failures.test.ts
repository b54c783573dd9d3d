// The errors have the forms in which each real agent passes on what its model has answered.
import { RequestError } from "@agentclientprotocol/sdk";
import { expect, onTestFinished, test, vi } from "vitest";
import { Complaints } from "./complaints.ts";
import { requestFailure } from "./failures.ts";
import { PRESETS } from "./presets.ts";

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

const chunk = (kind, text) => ({ sessionUpdate: `agent_${kind}_chunk`, content: { type: "text", text } });
const status = (type) => ({ sessionUpdate: "session_info_update", _meta: { codex: { threadStatus: { type } } } });

function after(...updates) {
  const complaints = new Complaints();
  for (const update of updates) complaints.follow(update);
  return complaints;
}

test.for([
  ["unexpected status 402 Payment Required: no\n\n", quota],
  ["exceeded retry limit, last status: 429 Too Many Requests\n\n", limit],
  ["We’re currently experiencing high demand.\n\n", transient],
])("takes Codex's last words %j as an error only if its status says so", ([text, failure]) => {
  const { unreportedError } = after(chunk("message", "Rate limit hit?"), status("systemError"), chunk("message", text));
  expect(requestFailure(PRESETS.codex, unreportedError)).toMatchObject(failure);
  expect(after(status("active"), chunk("message", text), status("idle")).unreportedError).toBeUndefined();
});

test("takes Gemini CLI's reset time from its last retry", () => {
  const { lastRetry } = after(chunk("thought", '[Retry 9/10] {"message":"Try again in 2h."}. Retrying in 23s...'));
  const error = new RequestError(429, "Rate limit exceeded. Try again later.");
  expect(requestFailure(PRESETS.gemini, error, lastRetry)).toMatchObject({ ...limit, retryAfterMs: 7_200_000 });
});

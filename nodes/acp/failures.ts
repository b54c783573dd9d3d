// What an agent's errors mean for the task. The class decides whether, and when, the hub tries again.
import type { PromptResponse, RequestError } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { clip } from "../../common/text.ts";
import { TaskError } from "../../protocol/errors.ts";
import type { AgentLaunch } from "./launch.ts";

const RATE_LIMIT_REST_MS = 60_000;
const NO_CREDIT_REST_MS = 30 * 60_000;
const SAID_CHARS = 2000;

const AUTHENTICATION_REQUIRED = -32000;
const QUOTA_EXCEEDED = -32003;
const INTERNAL_ERROR = -32603;

const optional = <Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> => schema.optional().catch(undefined);

const errorData = z
  .object({ statusCode: optional(z.number()), code: optional(z.number()), details: optional(z.string()) })
  .catch({ statusCode: undefined, code: undefined, details: undefined });

export function requestFailure(
  { title, login, outOfCreditCodes }: Pick<AgentLaunch, "title" | "login" | "outOfCreditCodes">,
  error: RequestError,
): TaskError {
  const { statusCode: status = 0, code = 0, details } = errorData.parse(error.data);
  const said = `It said: ${clip(details ?? error.message, SAID_CHARS)}`;
  if (error.code === AUTHENTICATION_REQUIRED || status === 401) {
    return new TaskError(`${title} is not logged in, or its login has expired. To log in, ${login}. ${said}`, {
      code: "agent_login",
      class: "node_out",
    });
  }
  if (status === 402 || outOfCreditCodes.includes(code)) {
    return new TaskError(`${title} is out of credits. Add some, or start a node with another account. ${said}`, {
      code: "agent_credits",
      class: "rate_limit",
      retryAfterMs: NO_CREDIT_REST_MS,
    });
  }
  if (status === 429 || error.code === QUOTA_EXCEEDED) {
    return new TaskError(`${title} has met a rate limit. The task waits, or goes to another node. ${said}`, {
      code: "agent_rate_limit",
      class: "rate_limit",
      retryAfterMs: RATE_LIMIT_REST_MS,
    });
  }
  const isRefused = status >= 400 && status < 500 && status !== 408;
  if (isRefused || (error.code !== INTERNAL_ERROR && status === 0)) {
    return new TaskError(`${title} could not make the request. Check its model and its settings. ${said}`, {
      code: "agent_request",
    });
  }
  return new TaskError(`${title} met an error. If it goes on, check the model's service and the network. ${said}`, {
    code: "agent_error",
    class: "transient",
  });
}

export function exitFailure(title: string, exitCode: number, hasSpoken: boolean, stderr: string): TaskError {
  const said = stderr.trim() && `\n${stderr.trim()}`;
  const wasKilled = exitCode > 128;
  if (hasSpoken || wasKilled) {
    return new TaskError(
      `${title} exited with code ${exitCode} in the middle of its work. If it goes on, check the machine's memory.${said}`,
      { code: "agent_crash", class: "transient" },
    );
  }
  return new TaskError(
    `${title} exited with code ${exitCode} before it answered. Check that its command starts an ACP agent.${said}`,
    { code: "launch" },
  );
}

/** A turn that ran into a limit of the model's is no failure: what it did is paid for, and the tests will judge it. */
export function stopFailure(
  title: string,
  { stopReason }: PromptResponse,
  answer: string,
  rejected?: string,
): TaskError | undefined {
  if (rejected !== undefined) {
    return new TaskError(`${title} stopped, since it was not allowed: ${rejected}. Reword the task to do without.`, {
      code: "agent_denied",
    });
  }
  if (stopReason === "refusal") {
    return new TaskError(`${title} refused the task. Reword it. It said: ${clip(answer, SAID_CHARS)}`, {
      code: "agent_refusal",
    });
  }
  // Spokes cancels by ending the process, so this cancel is the agent's own.
  if (stopReason === "cancelled") {
    return new TaskError(`${title}'s answer was cut off. If it goes on, check the network to its model.`, {
      code: "agent_cut_off",
      class: "transient",
    });
  }
  return undefined;
}

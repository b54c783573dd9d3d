// What an agent's errors mean for the task. The class decides whether, and when, the hub tries again.
import type { PromptResponse, RequestError } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { clip } from "../../common/text.ts";
import { TaskError } from "../../protocol/errors.ts";
import {
  ACCOUNT_TROUBLES,
  accountFailure,
  statusIn,
  TROUBLE_PHRASES,
  TROUBLE_STATUS,
  type AccountTrouble,
} from "./account.ts";
import type { AgentLaunch } from "./launch.ts";

const SAID_CHARS = 2000;

const AUTHENTICATION_REQUIRED = -32000;
const QUOTA_EXCEEDED = -32003;
const INTERNAL_ERROR = -32603;

const optional = <Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> => schema.optional().catch(undefined);

const errorData = z
  .object({ statusCode: optional(z.number()), code: optional(z.number()), details: optional(z.string()) })
  .catch({ statusCode: undefined, code: undefined, details: undefined });

export function requestFailure(
  agent: Pick<AgentLaunch, "title" | "login" | "outOfCreditCodes">,
  error: RequestError,
): TaskError {
  const { title, outOfCreditCodes = [] } = agent;
  const { statusCode, code = 0, details } = errorData.parse(error.data);
  const message = clip(details ?? error.message, SAID_CHARS);
  // Gemini CLI and Qwen Code put the HTTP status where the protocol's code belongs.
  const status = statusCode ?? (error.code >= 400 ? error.code : statusIn(message)) ?? 0;
  const isCoded: Record<AccountTrouble, boolean> = {
    login: error.code === AUTHENTICATION_REQUIRED,
    quota: outOfCreditCodes.includes(code),
    rate_limit: error.code === QUOTA_EXCEEDED,
  };
  const trouble = ACCOUNT_TROUBLES.find(
    (kind) => isCoded[kind] || status === TROUBLE_STATUS[kind] || new RegExp(TROUBLE_PHRASES[kind], "i").test(message),
  );
  // The data comes first: a time there is exact.
  if (trouble) return accountFailure(trouble, agent, message, [JSON.stringify(error.data), message].join("\n"));
  const said = `It said: ${message}`;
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

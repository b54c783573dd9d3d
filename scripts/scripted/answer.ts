import type { ServerResponse } from "node:http";
import { nanoid } from "nanoid";
import type { ModelRequest } from "./request.ts";

/** What each answer reports, unless the script says otherwise. */
export const SCRIPTED_USAGE = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120, credit: 0.25 };

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
}

export interface Completion {
  text?: string;
  tools?: ToolCall[];
  /** Null reports no price. */
  credit?: number | null;
  finishReason?: "length" | "content_filter";
  /** Drops the connection in the middle of a streamed answer. */
  cut?: boolean;
}

export interface HttpFailure {
  status: number;
  message?: string;
  /** The vendor's own error code. */
  code?: number;
  headers?: Record<string, string>;
}

/** A string is a completion with that text. */
export type Answer = string | Completion | HttpFailure;

export function sendAnswer(response: ServerResponse, request: ModelRequest, answer: Answer): void {
  if (typeof answer === "string") sendCompletion(response, request, { text: answer });
  else if ("status" in answer) sendFailure(response, answer);
  else sendCompletion(response, request, answer);
}

export function sendFailure(response: ServerResponse, failure: HttpFailure): void {
  const { status, message = `scripted error ${status}`, code, headers } = failure;
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ error: { message, code } }));
}

function sendCompletion(response: ServerResponse, { model, isStreamed }: ModelRequest, completion: Completion): void {
  const { text = "", tools = [], credit = SCRIPTED_USAGE.credit, finishReason, cut } = completion;
  const calls = tools.map(({ name, input }, index) => ({
    index,
    id: `call_${nanoid()}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: "assistant", content: text, tool_calls: calls.length > 0 ? calls : undefined };
  const finish_reason = finishReason ?? (calls.length > 0 ? "tool_calls" : "stop");
  const usage = { ...SCRIPTED_USAGE, credit: credit ?? undefined };
  const head = { id: `scripted-${nanoid()}`, created: Math.floor(Date.now() / 1000), model };
  if (!isStreamed) {
    const choices = [{ index: 0, message, finish_reason }];
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ ...head, object: "chat.completion", choices, usage }));
    return;
  }
  const chunk = (choice: object, rest?: object): string =>
    `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", choices: [{ index: 0, ...choice }], ...rest })}\n\n`;
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(chunk({ delta: message }), () => cut && response.destroy());
  if (!cut) response.end(`${chunk({ delta: {}, finish_reason }, { usage })}data: [DONE]\n\n`);
}

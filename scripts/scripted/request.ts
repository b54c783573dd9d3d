import { z } from "zod";

const content = z
  .union([z.string(), z.array(z.object({ text: z.string().default("") }))])
  .nullish()
  .transform((value) => (typeof value === "string" ? value : (value ?? []).map(({ text }) => text).join("\n")));

const chatRequest = z.object({
  model: z.string(),
  stream: z.boolean().default(false),
  messages: z.array(z.object({ role: z.string(), content })),
  tools: z.array(z.object({ function: z.object({ name: z.string() }) })).default([]),
});

/** A chat completion request, in the terms that a script decides by. */
export interface ModelRequest {
  model: string;
  isStreamed: boolean;
  messages: { role: string; content: string }[];
  /** The names of the tools on offer. */
  tools: string[];
  /** The last user message. */
  prompt: string;
  /** How many answers the model has given since `prompt`. */
  step: number;
  /** What the tools have returned since `prompt`. */
  toolResults: string[];
  /** The request as it came. */
  body: unknown;
}

export function readRequest(body: unknown): ModelRequest {
  const { model, stream, messages, tools } = chatRequest.parse(body);
  const turn = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  return {
    model,
    isStreamed: stream,
    messages,
    tools: tools.map((tool) => tool.function.name),
    prompt: turn[0]?.content ?? "",
    step: turn.filter(({ role }) => role === "assistant").length,
    toolResults: turn.filter(({ role }) => role === "tool").map((message) => message.content),
    body,
  };
}

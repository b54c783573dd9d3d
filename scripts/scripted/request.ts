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
  /** The last user message, with whatever the agent has wrapped round it. */
  prompt: string;
  /** How many answers the model has given since `prompt`. */
  step: number;
  /** What the tools have returned since `prompt`. */
  toolResults: string[];
  /** The request as it came. */
  body: unknown;
}

/** CodeBuddy speaks as the user when it corrects the model. */
function isPrompt({ role, content }: ModelRequest["messages"][number]): boolean {
  return role === "user" && (!content.startsWith("<system-reminder") || content.includes("<user_query>"));
}

export function readRequest(body: unknown): ModelRequest {
  const { model, stream, messages, tools } = chatRequest.parse(body);
  const [prompt, ...turn] = messages.slice(messages.findLastIndex(isPrompt));
  return {
    model,
    isStreamed: stream,
    messages,
    tools: tools.map((tool) => tool.function.name),
    prompt: prompt?.content ?? "",
    // A correction takes the place of an answer that called an unknown tool.
    step: turn.filter(({ role }, index) => role !== "tool" && turn[index - 1]?.role !== "assistant").length,
    toolResults: turn.filter(({ role }) => role === "tool").map((message) => message.content),
    body,
  };
}

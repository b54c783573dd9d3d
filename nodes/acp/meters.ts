import type { SessionUpdate } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { addUsage, type Usage } from "../../protocol/values.ts";
import type { AgentPreset } from "./presets/preset.ts";

/** Follows one conversation, and gives what each update adds to its spend. */
export type Meter = (update: SessionUpdate) => Usage;

export const METERS: Record<AgentPreset["meter"], () => Meter> = {
  acp: acpMeter,
  codebuddy: codeBuddyMeter,
  qwen: qwenMeter,
};

const MOST_METERS = 1000;

/** They outlive an agent's process, since the total of a conversation that is loaded again goes on from where it was. */
export class ConversationMeters {
  private readonly meters = new Map<string, Meter>();

  of(conversation: string, kind: AgentPreset["meter"]): Meter {
    const meter = this.meters.get(conversation) ?? METERS[kind]();
    this.meters.set(conversation, meter);
    const [oldest = ""] = this.meters.keys();
    if (this.meters.size > MOST_METERS) this.meters.delete(oldest);
    return meter;
  }
}

const MEASURES: Record<string, "usd" | "credits"> = { usd: "usd", credit: "credits", credits: "credits" };

/** The protocol's cost is the conversation's total. One in a unit that Spokes does not count stays unpriced. */
function acpMeter(): Meter {
  let total = 0;
  return (update) => {
    const cost = update.sessionUpdate === "usage_update" ? update.cost : undefined;
    const measure = cost && MEASURES[cost.currency.toLowerCase()];
    // A total of nothing is what an agent gives for a model whose price it does not know.
    if (!measure || cost.amount <= 0) return {};
    // A total that falls has been started again.
    const added = cost.amount >= total ? cost.amount - total : cost.amount;
    total = cost.amount;
    return { [measure]: added };
  };
}

const amount = z.number().nonnegative();
const callTokens = z.object({ inputTokens: amount, outputTokens: amount });
const qwenCall = z.object({ usage: callTokens });

const turnTokens = z.object({
  usage: callTokens.extend({
    totalTokens: amount,
    cachedReadTokens: amount.nullish(),
    cachedWriteTokens: amount.nullish(),
  }),
});

/** The tokens in a prompt's response. Agents differ on whether cached ones are part of the input, but not of the total. */
export function turnUsage(response: unknown): Usage | undefined {
  const tokens = turnTokens.safeParse(response).data?.usage;
  if (!tokens) return undefined;
  const { inputTokens, outputTokens, totalTokens } = tokens;
  const withCached = inputTokens + (tokens.cachedReadTokens ?? 0) + (tokens.cachedWriteTokens ?? 0);
  const input_tokens = Math.max(inputTokens, Math.min(withCached, totalTokens - outputTokens));
  return { input_tokens, output_tokens: outputTokens };
}

/** Qwen Code reports each model call on an empty piece of its message. */
function qwenMeter(): Meter {
  return ({ sessionUpdate, _meta }) => {
    const usage = sessionUpdate === "agent_message_chunk" && qwenCall.safeParse(_meta).data?.usage;
    return usage ? { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens, model_calls: 1 } : {};
  };
}

const codeBuddyCall = z.object({
  "codebuddy.ai/messageId": z.string(),
  usage: z.union([
    z.object({ prompt_tokens: amount, completion_tokens: amount, credit: amount.optional().catch(undefined) }),
    callTokens,
  ]),
});

/**
 * CodeBuddy reports each model call by itself: in the model's words, in its own, or in both under different ids,
 * and any of them more than once. Neither series counts a call twice, so the larger is the nearer to the truth.
 */
function codeBuddyMeter(): Meter {
  const seen = new Set<string>();
  const [byModel, byAgent, reported]: [Usage, Usage, Usage] = [{}, {}, {}];
  return ({ sessionUpdate, _meta }) => {
    const call = sessionUpdate === "usage_update" && codeBuddyCall.safeParse(_meta).data;
    if (!call) return {};
    const { usage, "codebuddy.ai/messageId": id } = call;
    const isModels = "prompt_tokens" in usage;
    if (seen.has(`${isModels} ${id}`)) return {};
    seen.add(`${isModels} ${id}`);
    const spent = isModels
      ? { input_tokens: usage.prompt_tokens, output_tokens: usage.completion_tokens, credits: usage.credit }
      : { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens };
    const series = isModels ? byModel : byAgent;
    addUsage(series, { ...spent, model_calls: 1 });
    const added: Usage = isModels && usage.credit !== undefined ? { credits: usage.credit } : {};
    for (const measure of ["input_tokens", "output_tokens", "model_calls"] as const) {
      const ahead = (series[measure] ?? 0) - (reported[measure] ?? 0);
      if (ahead > 0) added[measure] = ahead;
    }
    addUsage(reported, added);
    return added;
  };
}

import type { UsageUpdate } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { addUsage, type Usage } from "../../protocol/values.ts";
import type { AgentPreset } from "./presets.ts";

/** Follows one conversation, and gives what each update adds to its spend. */
export type Meter = (update: UsageUpdate) => Usage;

export const METERS: Record<AgentPreset["meter"], () => Meter> = { acp: acpMeter, codebuddy: codeBuddyMeter };

const MEASURES: Record<string, "usd" | "credits"> = { usd: "usd", credit: "credits", credits: "credits" };

/** The protocol's cost is the conversation's total. One in a unit that Spokes does not count stays unpriced. */
function acpMeter(): Meter {
  let total = 0;
  return ({ cost }) => {
    const measure = cost && MEASURES[cost.currency.toLowerCase()];
    if (!measure || cost.amount < 0) return {};
    // A total that falls has been started again.
    const added = cost.amount >= total ? cost.amount - total : cost.amount;
    total = cost.amount;
    return { [measure]: added };
  };
}

const amount = z.number().nonnegative();

const codeBuddyCall = z.object({
  "codebuddy.ai/messageId": z.string(),
  usage: z.union([
    z.object({ prompt_tokens: amount, completion_tokens: amount, credit: amount.optional().catch(undefined) }),
    z.object({ inputTokens: amount, outputTokens: amount }),
  ]),
});

/**
 * CodeBuddy reports each model call by itself: in the model's words, in its own, or in both under different ids,
 * and any of them more than once. Neither series counts a call twice, so the larger is the nearer to the truth.
 */
function codeBuddyMeter(): Meter {
  const seen = new Set<string>();
  const [byModel, byAgent, reported]: [Usage, Usage, Usage] = [{}, {}, {}];
  return ({ _meta }) => {
    const { data: call } = codeBuddyCall.safeParse(_meta);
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

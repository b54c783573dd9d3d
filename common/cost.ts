import type { Cost } from "../protocol/views.ts";
import { plural } from "./text.ts";

export function describeCost(cost: Cost): string {
  const parts = [
    cost.credits !== undefined && plural(cost.credits, "credit"),
    cost.usd !== undefined && `${cost.usd} USD`,
    (cost.input_tokens ?? cost.output_tokens) !== undefined &&
      `${cost.input_tokens ?? 0} tokens in, ${cost.output_tokens ?? 0} out`,
    cost.unpriced_attempts > 0 && `${plural(cost.unpriced_attempts, "attempt")} unpriced`,
  ];
  return parts.filter(Boolean).join("; ") || "nothing spent";
}

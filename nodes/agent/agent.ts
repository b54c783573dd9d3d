import {
  generateCodeInput,
  reviewCodeInput,
  type GenerateCodeInput,
  type ReviewCodeInput,
} from "../../protocol/capabilities.ts";
import type { Capabilities } from "../runtime/capability.ts";
import { coderFor, type AgentOptions } from "./coder.ts";
import { generateCode } from "./generate-code.ts";
import { reviewCode } from "./review-code.ts";

export function agentCapabilities(options: AgentOptions): Capabilities {
  const coder = coderFor(options);
  return {
    generate_code: {
      description: "Has a coding agent do a task in a repository, and returns the commit with its diff.",
      effect: "costly",
      input: generateCodeInput,
      handler: (input: GenerateCodeInput, task) => generateCode(coder, input, task),
    },
    review_code: {
      description: "Has a coding agent review a commit, a change or a piece of code. It changes nothing.",
      effect: "costly",
      input: reviewCodeInput,
      handler: (input: ReviewCodeInput, task) => reviewCode(coder, input, task),
    },
  };
}

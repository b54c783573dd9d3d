// A model behind an OpenAI-compatible endpoint, for the planner and the summariser.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, generateText } from "ai";
import { messageOf, TaskError } from "../../protocol/errors.ts";
import type { TaskContext } from "../runtime/task-context.ts";

const TIMEOUT_MS = 10 * 60_000;
const SPENT_QUOTA_REST_MS = 30 * 60_000;

export interface ModelEndpoint {
  /** What comes before `/chat/completions`. */
  url: string;
  model: string;
  key?: string;
}

/** One question, one answer. */
export type Ask = (instructions: string, prompt: string, task: TaskContext) => Promise<string>;

export function endpointAsker(endpoint: ModelEndpoint): Ask {
  const baseURL = endpoint.url.replace(/(\/chat\/completions)?\/?$/, "");
  const model = createOpenAICompatible({ name: "endpoint", baseURL, apiKey: endpoint.key })(endpoint.model);
  return async (system, prompt, task) => {
    // The hub does the retrying, where people can see it.
    const { text, usage, response } = await generateText({
      model,
      system,
      prompt,
      maxRetries: 0,
      abortSignal: task.signal,
      timeout: TIMEOUT_MS,
    }).catch((error: unknown) => {
      task.addUsage({ model_calls: 0 });
      throw classify(error, endpoint);
    });
    const priced = (response.body as { usage?: { credit?: unknown; cost?: unknown } } | undefined)?.usage;
    const amount = (value: unknown): number | undefined =>
      typeof value === "number" && value >= 0 ? value : undefined;
    task.addUsage({
      model_calls: 1,
      input_tokens: usage.inputTokens,
      output_tokens: usage.outputTokens,
      credits: amount(priced?.credit),
      usd: amount(priced?.cost),
    });
    return text;
  };
}

function classify(error: unknown, { model }: ModelEndpoint): TaskError {
  const call = APICallError.isInstance(error) ? error : undefined;
  const status = call?.statusCode;
  const said = `Model ${model} ${status ? `answered ${status}` : "did not answer"}: ${messageOf(error)}`;
  if (status === 429 || status === 402) {
    const asked = Number(call?.responseHeaders?.["retry-after"]) * 1000;
    return new TaskError(said, {
      code: "quota",
      class: "rate_limit",
      retryAfterMs: asked || (status === 402 ? SPENT_QUOTA_REST_MS : undefined),
    });
  }
  if (status === 401 || status === 403)
    return new TaskError(`${said} Check SPOKES_MODEL_KEY on this node.`, { code: "login", class: "node_out" });
  const isRefusal = status !== undefined && status >= 400 && status < 500 && !call?.isRetryable;
  return new TaskError(isRefusal ? `${said} Check --model-url and --model.` : said, {
    code: "model",
    class: isRefusal ? "permanent" : "transient",
  });
}

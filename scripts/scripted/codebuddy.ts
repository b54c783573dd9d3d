// Runs the real CodeBuddy CLI against a scripted model.
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathWith, playWithTools, type ScriptedTurn } from "./agent.ts";
import type { Completion } from "./answer.ts";
import type { ModelRequest } from "./request.ts";

/** The `model` to give the `codebuddy` preset. */
export const SCRIPTED_MODEL = "mock";

/** A whole environment: it has none of the user's logins, and CodeBuddy reaches nothing but the model with it. */
export function scriptedCodeBuddyEnvironment(directory: string, modelUrl: string): Record<string, string> {
  const [home, data] = [resolve(directory, "home"), resolve(directory, "codebuddy")];
  for (const folder of [home, data]) mkdirSync(folder, { recursive: true });
  const model = {
    id: SCRIPTED_MODEL,
    name: "scripted",
    vendor: "OpenAI",
    apiKey: "dummy",
    url: `${modelUrl}/chat/completions`,
    maxInputTokens: 200_000,
    maxOutputTokens: 8192,
    supportsToolCall: true,
  };
  writeFileSync(join(data, "models.json"), JSON.stringify({ models: [model], availableModels: [model.id] }));
  return {
    PATH: pathWith("@tencent-ai/codebuddy-code"),
    HOME: home,
    CODEBUDDY_CONFIG_DIR: data,
    CODEBUDDY_API_KEY: "dummy",
    CODEBUDDY_MAX_RETRIES: "1",
    CODEBUDDY_SKIP_BUILTIN_MARKETPLACE: "1",
    CODEBUDDY_REMOTE_CONFIG_DISABLED: "1",
    CODEBUDDY_DISABLE_AUTO_MEMORY: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_GALILEO: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_AUTOUPDATER: "1",
  };
}

const TOOLS = { read: "Read", write: "Write", shell: "Bash" };

/** The next answer of a turn in which CodeBuddy's own tools do the work. */
export function playTurn(request: ModelRequest, turn: ScriptedTurn): Completion {
  return playWithTools(TOOLS, request, turn);
}

// Runs the real CodeBuddy CLI against a scripted model.
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join, resolve } from "node:path";
import type { Completion, ToolCall } from "./answer.ts";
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
    PATH: [installedPrograms(), dirname(process.execPath), process.env.PATH].join(delimiter),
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

function installedPrograms(): string {
  const manifest = createRequire(import.meta.url).resolve("@tencent-ai/codebuddy-code/package.json");
  return join(dirname(manifest), "..", "..", ".bin");
}

export interface ScriptedTurn {
  /** Contents by path, from the agent's directory. */
  write?: Record<string, string>;
  /** A shell command, run after the files are written. */
  run?: string;
  say: string;
}

/** The next answer of a turn in which CodeBuddy's own tools do the work. */
export function playTurn({ step }: ModelRequest, { write = {}, run, say }: ScriptedTurn): Completion {
  const files = Object.entries(write);
  const steps: ToolCall[][] = [
    // CodeBuddy overwrites only what it has read.
    files.map(([file_path]) => ({ name: "Read", input: { file_path } })),
    files.map(([file_path, content]) => ({ name: "Write", input: { file_path, content } })),
    run === undefined ? [] : [{ name: "Bash", input: { command: run } }],
  ];
  const tools = steps.filter((calls) => calls.length > 0)[step];
  return tools ? { tools } : { text: say };
}

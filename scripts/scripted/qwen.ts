// Runs the real Qwen Code CLI against a scripted model.
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathWith, playWithTools, type ScriptedTurn } from "./agent.ts";
import type { Completion } from "./answer.ts";
import type { ModelRequest } from "./request.ts";

const TOOLS = { read: "read_file", write: "write_file", shell: "run_shell_command" };

/** A whole environment: it has none of the user's logins, and Qwen Code reaches nothing but the model with it. */
export function scriptedQwenEnvironment(directory: string, modelUrl: string): Record<string, string> {
  const home = resolve(directory, "home");
  const data = join(home, ".qwen");
  mkdirSync(data, { recursive: true });
  const settings = { privacy: { usageStatisticsEnabled: false }, general: { enableAutoUpdate: false } };
  writeFileSync(join(data, "settings.json"), JSON.stringify(settings));
  writeFileSync(join(data, ".env"), `OPENAI_BASE_URL=${modelUrl}\nOPENAI_API_KEY=dummy\nOPENAI_MODEL=mock\n`);
  return { PATH: pathWith("@qwen-code/qwen-code"), HOME: home, QWEN_CODE_DISABLE_PRECONNECT: "1" };
}

/** The next answer of a turn in which Qwen Code's own tools do the work. */
export function playQwenTurn(request: ModelRequest, turn: ScriptedTurn): Completion {
  // Its tools take only absolute paths, and it tells the model where it works.
  const opening = request.messages.map(({ content }) => content).join("\n");
  const directory = /working in the directory: (.*)/.exec(opening)?.[1] ?? "";
  const files = Object.entries(turn.write ?? {}).map(([path, content]) => [join(directory, path), content] as const);
  return playWithTools(TOOLS, request, { ...turn, write: Object.fromEntries(files) });
}

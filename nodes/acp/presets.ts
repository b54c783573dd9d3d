// The agents that Spokes knows by name. The CLI loads this at every start, so it must stay light.
import which from "which";
import { SpokesError } from "../../protocol/errors.ts";
import { claude } from "./presets/claude.ts";
import { codebuddy } from "./presets/codebuddy.ts";
import { codex } from "./presets/codex.ts";
import { gemini } from "./presets/gemini.ts";
import { opencode } from "./presets/opencode.ts";
import type { AgentPreset } from "./presets/preset.ts";
import { qwen } from "./presets/qwen.ts";

/** `acp` and `command` are shell lines from the node's owner. */
export type AcpChoice = { preset: string; model?: string } | { acp: string };
export type AgentChoice = AcpChoice | { command: string };

/** In the order in which they are looked for on PATH. */
export const PRESETS: Record<string, AgentPreset> = { codebuddy, claude, codex, gemini, qwen, opencode };

export function presetNamed(name: string): AgentPreset {
  const preset = Object.hasOwn(PRESETS, name) ? PRESETS[name] : undefined;
  if (preset) return preset;
  throw new SpokesError(
    "invalid",
    `There is no agent preset "${name}". Choose ${Object.keys(PRESETS).join(", ")}, or give the agent's own command line with \`spokes node agent --acp CMD\` or \`--command CMD\`.`,
  );
}

function isInstalled({ program }: AgentPreset, path?: string): boolean {
  return which.sync(program, { nothrow: true, path }) !== null;
}

export function findInstalledPreset(): string | undefined {
  return Object.entries(PRESETS).find(([, preset]) => isInstalled(preset))?.[0];
}

/** Only a shell can tell what a shell line runs, so a missing program there shows at the first task. */
export function checkAgent(choice: AgentChoice, path?: string): void {
  if ("preset" in choice) {
    const preset = presetNamed(choice.preset);
    if (isInstalled(preset, path)) return;
    throw new SpokesError(
      "invalid",
      `${preset.title} is not installed: there is no \`${preset.program}\` on PATH. Install it with ${preset.install}.`,
    );
  }
  if (("acp" in choice ? choice.acp : choice.command).trim() === "")
    throw new SpokesError("invalid", "The agent's command is empty. Give the shell line that starts it.");
}

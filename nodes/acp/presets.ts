// The agents that Spokes knows by name. The CLI loads this at every start, so it must stay light.
import which from "which";
import { SpokesError } from "../../protocol/errors.ts";

/** `acp` and `command` are shell lines from the node's owner. */
export type AcpChoice = { preset: string; model?: string } | { acp: string };
export type AgentChoice = AcpChoice | { command: string };

/** Whether the agent is there to change files, or only to answer. */
export type Access = "write" | "read";

export interface AgentPreset {
  title: string;
  program: string;
  /** Completes "Install it with". */
  install: string;
  /** Completes "To log in,". */
  login: string;
  /** Whether it refuses a conversation when nobody has logged in. Otherwise only a prompt fails. */
  noticesNoLogin: boolean;
  args: string[];
  accessArgs: Record<Access, string[]>;
  modelFlag: string;
  /** Laid over the owner's environment. */
  env: Record<string, string>;
  /** Used where the owner has not set them. */
  envDefaults: Record<string, string>;
  /** Where it keeps its settings and history: the variable that says so, and its default under the home folder. */
  data: { variable: string; folder: string };
  /** Names of the files, besides AGENTS.md, and of the folders from which it reads a project's instructions. */
  instructions: { files: string[]; folders: string[] };
  /** How it reports what it spends. */
  meter: "acp" | "codebuddy";
  /** Its own error codes that mean that waiting a minute will not help. */
  outOfCreditCodes: number[];
}

export const PRESETS: Record<string, AgentPreset> = {
  codebuddy: {
    title: "CodeBuddy",
    program: "codebuddy",
    install: "`npm install -g @tencent-ai/codebuddy-code`",
    login: "run `codebuddy` and enter /login, or set CODEBUDDY_API_KEY and start the node again",
    noticesNoLogin: true,
    // No hook of the repository's runs, no MCP server starts, and permission is asked of Spokes.
    args: ["--acp", "--setting-sources", "user", "--strict-mcp-config", "--permission-mode", "default"],
    // These lists leave out every tool that waits for a person or works on after the turn.
    accessArgs: {
      write: ["--tools", "Read,Glob,Grep,Write,Edit,MultiEdit,NotebookEdit,Bash"],
      read: ["--tools", "Read,Glob,Grep"],
    },
    modelFlag: "--model",
    env: {
      CODEBUDDY_CODE_DISABLE_BACKGROUND_TASKS: "1",
      CODEBUDDY_DISABLE_CRON: "1",
      // Either would carry into a task what is neither in its repository nor in its prompt.
      CODEBUDDY_DISABLE_AUTO_MEMORY: "1",
      CODEBUDDY_DISABLE_PARENT_MEMORY: "1",
      // The snapshot comes from a login shell, whose profile can replace the PATH that setup and the tests have.
      CODEBUDDY_DISABLE_SHELL_SNAPSHOT: "1",
      // Titles and summaries of conversations are model calls that it does not report.
      CODEBUDDY_CODE_DISABLE_TERMINAL_TITLE: "1",
      CODEBUDDY_CODE_DISABLE_SESSION_SUMMARY: "1",
    },
    envDefaults: {
      // Its own defaults are 8 retries of 20 minutes each, which the hub would not see.
      CODEBUDDY_MAX_RETRIES: "3",
      CODEBUDDY_FIRST_TOKEN_TIMEOUT_MS: "300000",
      CODEBUDDY_STREAM_TIMEOUT_MS: "300000",
      CODEBUDDY_CODE_DISABLE_FILE_CHECKPOINTING: "1",
      DISABLE_AUTOUPDATER: "1",
    },
    data: { variable: "CODEBUDDY_CONFIG_DIR", folder: ".codebuddy" },
    instructions: { files: ["CODEBUDDY.md", "CODEBUDDY.local.md"], folders: [".codebuddy"] },
    meter: "codebuddy",
    outOfCreditCodes: [14018],
  },
};

export function presetNamed(name: string): AgentPreset {
  const preset = Object.hasOwn(PRESETS, name) ? PRESETS[name] : undefined;
  if (preset) return preset;
  throw new SpokesError(
    "invalid",
    `There is no agent preset "${name}". Choose ${Object.keys(PRESETS).join(" or ")}, or give the agent's own command line with \`spokes node agent --acp CMD\` or \`--command CMD\`.`,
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

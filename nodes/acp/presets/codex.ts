import type { AgentPreset } from "./preset.ts";

export const codex: AgentPreset = {
  title: "Codex",
  program: "codex-acp",
  install: "`npm install -g @agentclientprotocol/codex-acp`",
  login: "run `codex login`",
  noticesNoLogin: true,
  // Its default mode pays a model to judge each request for permission.
  access: {
    write: { env: { INITIAL_AGENT_MODE: "workspace-write" } },
    read: { env: { INITIAL_AGENT_MODE: "read-only" } },
  },
  model: (name) => ({ jsonEnv: { CODEX_CONFIG: { model: name } } }),
  env: { NO_BROWSER: "1" },
  data: { variable: "CODEX_HOME", folder: ".codex" },
  instructions: { files: ["AGENTS.override.md"], folders: [".codex", ".agents"] },
  // The adapter marks every directory as trusted.
  hidden: { inTurn: [".codex/config.toml", ".codex/hooks.json", ".codex/rules", ".codex/agents"] },
  meter: "acp",
};

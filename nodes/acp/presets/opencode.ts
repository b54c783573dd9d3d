import type { AgentPreset, AgentSettings } from "./preset.ts";

function denying(...tools: string[]): AgentSettings {
  return { jsonEnv: { OPENCODE_PERMISSION: Object.fromEntries(tools.map((tool) => [tool, "deny"])) } };
}

export const opencode: AgentPreset = {
  title: "opencode",
  program: "opencode",
  install: "`npm install -g opencode-ai`",
  login: "run `opencode auth login`",
  noticesNoLogin: false,
  args: ["acp"],
  access: { write: denying("question", "task"), read: denying("question", "task", "edit", "bash") },
  model: (name) => ({ jsonEnv: { OPENCODE_CONFIG_CONTENT: { model: name } } }),
  envDefaults: { OPENCODE_DISABLE_AUTOUPDATE: "1" },
  data: { variable: "XDG_DATA_HOME", folder: ".local/share", inside: "opencode" },
  instructions: { files: ["CLAUDE.md", "CONTEXT.md"], folders: [] },
  // OPENCODE_DISABLE_PROJECT_CONFIG would turn off AGENTS.md too.
  hidden: { inTurn: ["opencode.json", "opencode.jsonc", ".opencode"] },
  meter: "acp",
};

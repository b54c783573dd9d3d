import type { AgentPreset, AgentSettings } from "./preset.ts";

/** None of the repository's settings or MCP servers, and no tool that waits for a person or works on after the turn. */
function withTools(...tools: string[]): AgentSettings {
  const options = { tools, settingSources: ["user"], strictMcpConfig: true, additionalDirectories: ["."] };
  return { sessionMeta: { claudeCode: { options } } };
}

export const claude: AgentPreset = {
  title: "Claude Code",
  program: "claude-agent-acp",
  install: "`npm install -g @agentclientprotocol/claude-agent-acp`",
  login: "run `claude` and enter /login, or set ANTHROPIC_API_KEY and start the node again",
  noticesNoLogin: false,
  access: {
    write: withTools("Read", "Glob", "Grep", "Write", "Edit", "NotebookEdit", "Bash"),
    read: withTools("Read", "Glob", "Grep"),
  },
  model: (name) => ({ env: { ANTHROPIC_MODEL: name } }),
  env: {
    // Without the project's settings, it reads CLAUDE.md only from an additional directory.
    CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1",
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  },
  envDefaults: { CLAUDE_CODE_MAX_RETRIES: "3", DISABLE_AUTOUPDATER: "1" },
  data: { variable: "CLAUDE_CONFIG_DIR", folder: ".claude" },
  instructions: { files: ["CLAUDE.md", "CLAUDE.local.md"], folders: [".claude"] },
  // The adapter reads these itself, for the model and the permission mode.
  hidden: { inTurn: [".claude/settings.json", ".claude/settings.local.json"] },
  meter: "acp",
};

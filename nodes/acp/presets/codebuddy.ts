import type { AgentPreset } from "./preset.ts";

export const codebuddy: AgentPreset = {
  title: "CodeBuddy",
  program: "codebuddy",
  install: "`npm install -g @tencent-ai/codebuddy-code`",
  login: "run `codebuddy` and enter /login, or set CODEBUDDY_API_KEY and start the node again",
  noticesNoLogin: true,
  // No hook of the repository's runs, no MCP server starts, and permission is asked of Spokes.
  args: ["--acp", "--setting-sources", "user", "--strict-mcp-config", "--permission-mode", "default"],
  // These lists leave out every tool that waits for a person or works on after the turn.
  access: {
    write: { args: ["--tools", "Read,Glob,Grep,Write,Edit,MultiEdit,NotebookEdit,Bash"] },
    read: { args: ["--tools", "Read,Glob,Grep"] },
  },
  model: (name) => ({ args: ["--model", name] }),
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
  // It names the model's address, and is read whatever `--setting-sources` says.
  hidden: { inTurn: [".codebuddy/models.json"] },
  meter: "codebuddy",
  outOfCreditCodes: [14018],
};

import type { AgentPreset } from "./preset.ts";

export const gemini: AgentPreset = {
  title: "Gemini CLI",
  program: "gemini",
  install: "`npm install -g @google/gemini-cli`",
  login: "run `gemini` and enter /auth, or set GEMINI_API_KEY and start the node again",
  noticesNoLogin: true,
  args: ["--acp", "--approval-mode", "default"],
  access: { write: {}, read: {} },
  model: (name) => ({ args: ["--model", name] }),
  // In a folder that it does not trust, it reads neither GEMINI.md nor the owner's ~/.gemini/.env.
  env: { GEMINI_CLI_TRUST_WORKSPACE: "true", NO_BROWSER: "true" },
  data: { variable: "GEMINI_CLI_HOME", folder: "", inside: ".gemini" },
  instructions: { files: ["GEMINI.md"], folders: [".gemini"] },
  hidden: {
    inTurn: [".gemini/settings.json", ".gemini/agents", ".gemini/policies"],
    untilOpen: [".env", ".gemini/.env"],
  },
  meter: "acp",
};

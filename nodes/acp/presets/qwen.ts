import type { AgentPreset } from "./preset.ts";

/** They wait for a person, work on after the turn, or carry something into the next task. */
const NEVER = "ask_user_question,exit_plan_mode,agent,skill,monitor,send_message,task_stop,save_memory";

export const qwen: AgentPreset = {
  title: "Qwen Code",
  program: "qwen",
  install: "`npm install -g @qwen-code/qwen-code`",
  login: "run `qwen auth`, or set OPENAI_API_KEY, OPENAI_BASE_URL and OPENAI_MODEL and start the node again",
  noticesNoLogin: true,
  args: ["--acp", "--approval-mode", "default"],
  access: {
    write: { args: ["--exclude-tools", NEVER] },
    read: { args: ["--exclude-tools", `${NEVER},edit,write_file,run_shell_command`] },
  },
  model: (name) => ({ args: ["--model", name] }),
  // Titles are model calls that it does not report.
  env: { QWEN_DISABLE_AUTO_TITLE: "1", NO_BROWSER: "true" },
  fileDefaults: {
    variable: "QWEN_CODE_SYSTEM_DEFAULTS_PATH",
    // It still tries 7 times. By its own default it would sit out a rate limit for most of an hour, in silence.
    settings: { model: { generationConfig: { maxRetries: 0 } } },
  },
  data: { variable: "QWEN_HOME", folder: ".qwen" },
  instructions: { files: ["QWEN.md"], folders: [".qwen"] },
  hidden: { inTurn: [".qwen/settings.json"], untilOpen: [".env", ".qwen/.env"] },
  meter: "qwen",
};

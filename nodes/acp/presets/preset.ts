/** Whether the agent is there to change files, or only to answer. */
export type Access = "write" | "read";

/** What an agent is told, in whichever way it takes it. */
export interface AgentSettings {
  args?: string[];
  /** Laid over the owner's environment. */
  env?: Record<string, string>;
  /** Variables that hold a JSON object, and the keys to add to the owner's. */
  jsonEnv?: Record<string, Record<string, unknown>>;
  /** The `_meta` of each conversation. */
  sessionMeta?: Record<string, unknown>;
}

export interface AgentPreset extends AgentSettings {
  title: string;
  program: string;
  /** Completes "Install it with". */
  install: string;
  /** Completes "To log in,". */
  login: string;
  /** Whether it refuses a conversation when nobody has logged in. */
  noticesNoLogin: boolean;
  access: Record<Access, AgentSettings>;
  model(name: string): AgentSettings;
  /** Used where the owner has not set them. */
  envDefaults?: Record<string, string>;
  /** Settings that it takes only from a JSON file, and the variable that names the file. The owner's own win. */
  fileDefaults?: { variable: string; settings: Record<string, unknown> };
  /**
   * Where it keeps its settings and history: the variable that says so, and its default under the home folder.
   * `inside` is the agent's own folder, where the variable names one that holds more.
   */
  data: { variable: string; folder: string; inside?: string };
  /** Names of the files, besides AGENTS.md, and of the folders from which it reads a project's instructions. */
  instructions: { files: string[]; folders: string[] };
  /** Paths in a repository that it must not obey. Those of `untilOpen` it reads only as a conversation opens. */
  hidden: { inTurn?: string[]; untilOpen?: string[] };
  /** How it reports what it spends. */
  meter: "acp" | "codebuddy" | "qwen";
  /** Its own error codes that mean that waiting a minute will not help. */
  outOfCreditCodes?: number[];
}

import { askAgent } from "../acp/ask.ts";
import type { TurnLimits } from "../acp/limits.ts";
import type { AgentChoice } from "../acp/presets.ts";
import { acpTurn, type Turn, type TurnResult } from "../acp/turn.ts";
import type { Workspace } from "../runtime/git/workspace.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import { commandTurn } from "./command-turn.ts";

export interface AgentOptions extends TurnLimits {
  agent: AgentChoice;
}

/** What the capabilities need of an agent, however it is spoken to. */
export interface Coder {
  edit(task: TaskContext, workspace: Workspace, turn: Omit<Turn, "access">): Promise<TurnResult>;
  ask(task: TaskContext, workspace: Workspace, prompt: string): Promise<string>;
}

export function coderFor({ agent, ...limits }: AgentOptions): Coder {
  if ("command" in agent) {
    const ask: Coder["ask"] = (task, workspace, prompt) => commandTurn(task, workspace, agent.command, limits, prompt);
    return {
      ask,
      edit: async (task, workspace, turn) => ({ answer: await ask(task, workspace, await turn.prompt(false)) }),
    };
  }
  const options = { agent, ...limits };
  return {
    ask: (task, workspace, prompt) => askAgent(task, workspace, options, prompt),
    edit: (task, workspace, turn) => acpTurn(task, workspace, options, { ...turn, access: "write" }),
  };
}

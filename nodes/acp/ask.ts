import type { Workspace } from "../runtime/git/workspace.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import { acpTurn, type AcpOptions } from "./turn.ts";

/**
 * One answer, in a fresh conversation, from an agent that may read the workspace, which must be checked out.
 * Some agents write without asking, so the workspace needs another checkout before its next use.
 */
export async function askAgent(
  task: TaskContext,
  workspace: Workspace,
  options: AcpOptions,
  prompt: string,
): Promise<string> {
  return (await acpTurn(task, workspace, options, { access: "read", prompt: () => prompt })).answer;
}

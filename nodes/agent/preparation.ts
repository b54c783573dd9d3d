// Getting a slot ready for an agent, and knowing when it already is.
import type { GenerateCodeInput } from "../../protocol/capabilities.ts";
import { TaskError } from "../../protocol/errors.ts";
import type { RepoRef } from "../../protocol/values.ts";
import { DEFAULT_TIMEOUT_MS } from "../acp/limits.ts";
import { timedOut } from "../runtime/command.ts";
import type { Workspace } from "../runtime/git/workspace.ts";
import { runSetup } from "../runtime/setup/setup.ts";
import type { TaskContext } from "../runtime/task-context.ts";

type Preparation = Pick<GenerateCodeInput, "setup" | "fix">;

/** Slots that hold a commit, what its setup made, and nothing of a turn that went wrong. */
const settled = new WeakMap<Workspace, string>();

function stateOf({ id, commit }: RepoRef, setup: Preparation["setup"]): string {
  return JSON.stringify([id, commit, setup ?? ""]);
}

export function markSettled(workspace: Workspace, repo: RepoRef, { setup }: Preparation): void {
  settled.set(workspace, stateOf(repo, setup));
}

export async function checkOut(task: TaskContext, workspace: Workspace, repo: RepoRef): Promise<void> {
  settled.delete(workspace);
  await workspace.checkout(await task.mirror(repo), repo.commit);
}

/** In a fix round, the agent's own change may have broken the setup: then the failure is returned, for it to mend. */
export async function prepare(
  task: TaskContext,
  workspace: Workspace,
  repo: RepoRef,
  { setup, fix }: Preparation,
): Promise<{ setupFailure?: string }> {
  if (fix && settled.get(workspace) === stateOf(repo, setup)) {
    settled.delete(workspace);
    // The mark must move to the new commit, or a fix could not undo a change of the round before.
    if (setup) await workspace.markPrepared();
    return {};
  }
  await checkOut(task, workspace, repo);
  if (!setup) return {};
  const failure = await setUp(task, workspace, setup);
  if (failure && !fix) throw failure;
  await workspace.markPrepared();
  return { setupFailure: failure?.message };
}

async function setUp(task: TaskContext, workspace: Workspace, command: string): Promise<TaskError | undefined> {
  task.progress(`setup: ${command}`);
  const { exitCode, excerpt, endedBy } = await runSetup(task, workspace, command, DEFAULT_TIMEOUT_MS);
  if (endedBy) return timedOut(`The setup command \`${command}\` ran`, DEFAULT_TIMEOUT_MS);
  if (exitCode === 0) return undefined;
  return new TaskError(
    `The setup command \`${command}\` exited with code ${exitCode}. It must work in a fresh checkout on ${task.node.nodeId}.\n${excerpt}`.trim(),
    // Another node may have what this one lacks.
    { code: "setup_failed", class: "unknown" },
  );
}

import { mkdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { clip, headline } from "../../common/text.ts";
import type { GenerateCodeInput, GenerateCodeOutput } from "../../protocol/capabilities.ts";
import { messageOf, TaskError } from "../../protocol/errors.ts";
import type { RepoRef } from "../../protocol/values.ts";
import { entriesIn, within } from "../runtime/git/folders.ts";
import type { Workspace } from "../runtime/git/workspace.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import type { Coder } from "./coder.ts";
import { markSettled, prepare } from "./preparation.ts";
import { codingPrompt } from "./prompts.ts";

const OUTPUT_DIFF_BYTES = 256 * 1024;
const PROMPT_DIFF_BYTES = 32 * 1024;
const SUMMARY_CHARS = 8000;

type Commit = Pick<GenerateCodeOutput, "commit" | "tree" | "files" | "diff" | "diff_truncated">;

export async function generateCode(
  coder: Coder,
  input: GenerateCodeInput,
  task: TaskContext,
): Promise<GenerateCodeOutput> {
  const { fix } = input;
  const { nodeId, workspaces } = task.node;
  const repo = input.repo ?? (await workspaces.emptyRepository());
  const earlier = fix?.conversation?.node === nodeId ? fix.conversation : undefined;
  const work = async (workspace: Workspace): Promise<GenerateCodeOutput> => {
    const { setupFailure } = await prepare(task, workspace, repo, input);
    const { answer, conversation, failedEdit } = await coder.edit(task, workspace, {
      // Agents file their conversations by directory.
      conversation: earlier?.slot === workspace.slot ? earlier.id : undefined,
      async prompt(isRemembered) {
        if (!fix || isRemembered) return codingPrompt(input, { setupFailure });
        const mirror = await task.mirror({ id: repo.id, commit: fix.since });
        return codingPrompt(input, {
          setupFailure,
          diff: await mirror.diff(fix.since, repo.commit, PROMPT_DIFF_BYTES),
        });
      },
    });
    const summary = clip(answer, SUMMARY_CHARS);
    const message = `${headline(input.title ?? "") || headline(input.task)}\n\n${summary}`.trimEnd();
    const made = await commitWork(task, workspace, repo, `${message}\n`).catch(async (error: unknown) => {
      throw await rescue(task, workspace, error);
    });
    if (made.files.length === 0 && failedEdit) {
      throw new TaskError(
        `None of the agent's edits went through. If they were denied, check its settings on ${nodeId}.\n${failedEdit}\nIt said: ${summary}`,
        { code: "agent_denied" },
      );
    }
    if (!setupFailure) markSettled(workspace, { id: repo.id, commit: made.commit }, input);
    return {
      summary,
      ...made,
      repo_id: repo.id,
      conversation: conversation === undefined ? null : { node: nodeId, slot: workspace.slot, id: conversation },
    };
  };
  return task.withWorkspace(work, earlier?.slot);
}

async function commitWork(task: TaskContext, workspace: Workspace, parent: RepoRef, message: string): Promise<Commit> {
  const { commit, tree, files } = await workspace.commit(message);
  const diff = await (await task.mirror(parent)).diff(parent.commit, commit, OUTPUT_DIFF_BYTES);
  return { commit, tree, files, diff: diff.text, diff_truncated: diff.isTruncated };
}

/** Moves paid work out of the next checkout's way. The failure is permanent, so that it is not paid for twice. */
async function rescue(task: TaskContext, { directory }: Workspace, cause: unknown): Promise<TaskError> {
  const kept = join(task.node.directory, "rescued", task.attemptId);
  const move = async (): Promise<void> => {
    await mkdir(kept, { recursive: true });
    for (const { name, path } of await entriesIn(directory)) await rename(path, within(kept, name));
  };
  const where = await move().then(
    () => `in ${kept}`,
    () => `in ${directory} until the next task`,
  );
  return new TaskError(
    `The agent's work could not be committed. Its files are ${where} on ${task.node.nodeId}: take them from there, or retry. ${messageOf(cause)}`,
    { code: "commit_failed" },
  );
}

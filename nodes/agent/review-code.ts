import type { ReviewCodeInput, ReviewCodeOutput } from "../../protocol/capabilities.ts";
import { TaskError } from "../../protocol/errors.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import type { Coder } from "./coder.ts";
import { checkOut } from "./preparation.ts";
import { reviewPrompt, type Diff } from "./prompts.ts";

const DIFF_BYTES = 128 * 1024;

export async function reviewCode(coder: Coder, input: ReviewCodeInput, task: TaskContext): Promise<ReviewCodeOutput> {
  const repo = input.repo ?? (await task.node.workspaces.emptyRepository());
  const prompt = reviewPrompt(input, await changesToReview(input, task));
  const review = await task.withWorkspace(async (workspace) => {
    await checkOut(task, workspace, repo);
    return coder.ask(task, workspace, prompt);
  });
  // An empty review would read as one that found nothing wrong.
  if (review === "") throw new TaskError("The agent gave no review. See its output, and retry.", { code: "no_answer" });
  return { review };
}

async function changesToReview({ repo, base }: ReviewCodeInput, task: TaskContext): Promise<Diff | undefined> {
  if (!repo || !base) return undefined;
  await task.mirror(repo);
  return (await task.mirror({ id: repo.id, commit: base })).diff(base, repo.commit, DIFF_BYTES);
}

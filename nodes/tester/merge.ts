import type { MergeCommitsInput, MergeCommitsOutput } from "../../protocol/capabilities.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { Git } from "../runtime/git/git.ts";
import type { TaskContext } from "../runtime/task-context.ts";

/** Merging with no checkout came with git 2.38. */
export async function checkGitCanMerge(): Promise<void> {
  const version = await new Git("/").run(["version"]);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major * 1000 + minor < 2038)
    throw new SpokesError("invalid", `The tester needs git 2.38 or later, and found ${version}. Upgrade git.`);
}

/** Where one commit already holds all the others, that commit is the result. */
export async function mergeCommits(
  { repo, commits }: MergeCommitsInput,
  task: TaskContext,
): Promise<MergeCommitsOutput> {
  const mirror = await task.mirror(repo);
  for (const commit of commits) await mirror.fetch(commit);
  const tips = new Set((await mirror.git.run(["merge-base", "--independent", ...commits])).split("\n"));
  const [first, ...others] = [...new Set(commits)].filter((commit) => tips.has(commit));
  let merged = first!;
  for (const commit of others) {
    const [tree, ...conflicts] = await mirror.git.list(
      ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", merged, commit],
      { accept: [1] },
    );
    if (conflicts.length > 0) return { commit: null, repo_id: repo.id, conflicts };
    const subject = await mirror.git.run(["log", "-1", "--format=%s", commit]);
    merged = await mirror.commit(tree!, [merged, commit], `Merge: ${subject}`);
  }
  return { commit: merged, repo_id: repo.id, conflicts: [] };
}

import { SpokesError } from "../../protocol/errors.ts";
import { Git } from "../runtime/git/git.ts";
import type { Mirror } from "../runtime/git/mirror.ts";

/** Merging with no checkout came with git 2.38. */
export async function checkGitCanMerge(): Promise<string> {
  const version = await new Git("/").run(["version"]);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major * 1000 + minor < 2038)
    throw new SpokesError("invalid", `The tester needs git 2.38 or later, and found ${version}. Upgrade git.`);
  return version;
}

export function mergeMessage(title: string): string {
  return `Merge: ${title}\n`;
}

/** After a conflict, `commit` has the markers in it. */
export async function merge(
  mirror: Mirror,
  ours: string,
  theirs: string,
  title: string,
): Promise<{ commit: string; conflicts: string[] }> {
  if (await mirror.git.isAncestor(ours, theirs)) return { commit: theirs, conflicts: [] };
  const [tree, ...conflicts] = await mirror.git.list(
    ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs],
    { accept: [1] },
  );
  return { commit: await mirror.derive(tree!, [ours, theirs], mergeMessage(title)), conflicts };
}

/** Those of `commits` that `head` does not hold. */
export async function notYetIn(mirror: Mirror, head: string, commits: string[]): Promise<Set<string>> {
  const outside = new Set(
    (await mirror.git.run(["rev-list", "--stdin"], { input: [...commits, `^${head}`, ""].join("\n") })).split("\n"),
  );
  return new Set(commits.filter((commit) => outside.has(commit)));
}

// What of a task's directory goes into its commit. Paths are read and written as latin1, which keeps their bytes.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { within } from "./folders.ts";
import type { Git } from "./git.ts";

const BYTES = { encoding: "latin1" } as const;
const PATHS_ON_STDIN = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/** The ignored files that the task has added to its own index. That index is only read, as data. */
export async function forceAddedPaths(git: Git): Promise<string[]> {
  const taskIndex = git.with({ GIT_INDEX_FILE: join(git.directory, ".git", "index") });
  const paths = await taskIndex
    .list(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"], BYTES)
    .catch(() => []);
  return paths.filter((path) => existsSync(within(git.directory, Buffer.from(path, "latin1"))));
}

/** Returns the tree of the task's work: not what setup did (`preparedTree`), nor what git alone would rewrite. */
export async function stageWork(git: Git, parent: string, forced: string[], preparedTree?: string): Promise<string> {
  await git.run(["add", "--all"]);
  if (forced.length > 0) await git.run(["add", "--force", ...PATHS_ON_STDIN], { ...BYTES, input: forced.join("\0") });
  const staged = await stagedSince(git, parent);
  const sinceSetup = preparedTree === undefined ? staged : await stagedSince(git, preparedTree);
  const bySetup = [...staged.keys()].filter((path) => !sinceSetup.has(path));
  const unwanted = [...bySetup, ...(await onlyRenormalised(git, staged))];
  if (unwanted.length > 0)
    await git.run(["restore", "--staged", `--source=${parent}`, ...PATHS_ON_STDIN], {
      ...BYTES,
      input: unwanted.join("\0"),
    });
  return git.run(["write-tree"]);
}

/** By path, the blob that it had before, if it is a plain file whose content alone has changed. */
async function stagedSince(git: Git, tree: string): Promise<Map<string, string | undefined>> {
  const fields = await git.list(["diff-index", "-z", "--cached", tree], BYTES);
  const staged = new Map<string, string | undefined>();
  for (let at = 0; at < fields.length; at += 2)
    staged.set(fields[at + 1]!, /^:(100\d{3}) \1 (\w+)/.exec(fields[at]!)?.[2]);
  return staged;
}

/** A file that was committed with other line ends than .gitattributes asks for looks changed though nobody touched it. */
async function onlyRenormalised(git: Git, staged: Map<string, string | undefined>): Promise<string[]> {
  const paths = [...staged].flatMap(([path, before]) => (before && !/^"|[\r\n]/.test(path) ? path : []));
  if (paths.length === 0) return [];
  const asOnDisk = (
    await git.run(["hash-object", "--no-filters", "--stdin-paths"], { ...BYTES, input: paths.join("\n") })
  ).split("\n");
  return paths.filter((path, index) => asOnDisk[index] === staged.get(path));
}

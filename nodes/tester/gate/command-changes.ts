// The test command is fixed at submission, but what it runs is in the repository, where an agent can change it.
import { basename, dirname } from "node:path/posix";
import type { Suite } from "../../../protocol/capabilities.ts";
import type { Snapshot } from "../../runtime/git/snapshot.ts";
import type { Change } from "./change.ts";
import { CommandTrace, type Part } from "./command-trace.ts";
import { configurationReader, isShadowing } from "./runner-config.ts";

/** `testFiles` are the files that a runner has reported tests from: those are judged by their tests. */
export async function changesToCommand(
  suite: Suite,
  change: Change,
  testFiles: ReadonlySet<string>,
): Promise<string[]> {
  const { base, candidate, paths } = change;
  const oldFolders = new Set([...base.files.keys()].flatMap(foldersAbove));
  // A new package brings its own scripts and configuration, which no old test depends on.
  const isInOldFolder = (path: string): boolean => oldFolders.has(dirname(path));
  const newTests = paths.filter((path) => !base.has(path) && testFiles.has(path));
  const words = (part?: Part): string | undefined =>
    part?.content
      .split(/\s+/)
      .filter((word) => !newTests.some((path) => `/${path}`.endsWith(`/${word.replace(/^\.\//, "")}`)))
      .join(" ");

  const [before, after] = await Promise.all([trace(suite, base), trace(suite, candidate)]);
  const changed = [...new Map([...before, ...after])].flatMap(([label, { path, isWholeFile }]) => {
    const isJudgedElsewhere = isWholeFile ? testFiles.has(path) : !isInOldFolder(path);
    return isJudgedElsewhere || !paths.includes(path) || words(before.get(label)) === words(after.get(label))
      ? []
      : [label];
  });
  for (const path of paths) {
    const read = isInOldFolder(path) ? configurationReader(basename(path)) : undefined;
    if (isShadowing(path) || (read && read(await base.read(path)) !== read(await candidate.read(path))))
      changed.push(path);
  }
  return changed;
}

function foldersAbove(path: string): string[] {
  return path === "." ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

async function trace({ setup, test }: Suite, snapshot: Snapshot): Promise<Map<string, Part>> {
  const traced = new CommandTrace(snapshot);
  await traced.follow(test);
  await traced.follow(setup ?? "");
  return traced.parts;
}

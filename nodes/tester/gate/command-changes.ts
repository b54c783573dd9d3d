// The test command is fixed at submission, but what it runs is in the repository, where an agent can change it.
import { basename, dirname } from "node:path/posix";
import type { Suite } from "../../../protocol/capabilities.ts";
import type { Snapshot } from "../../runtime/git/snapshot.ts";
import type { Change } from "./change.ts";
import { CommandTrace, foldersOf, type Part } from "./command-trace.ts";
import { configurationReader, isShadowing } from "./runner-config.ts";

/** A sample project that tests work on is test data, whatever its files are called. */
const FIXTURE = /(^|\/)(testdata|__fixtures__|tests?\/(.*\/)?fixtures?)\//;

/** `testFiles` are the files that a runner has reported tests from: those are judged by their tests. */
export async function changesToCommand(
  suite: Suite,
  change: Change,
  testFiles: ReadonlySet<string>,
): Promise<string[]> {
  const { base, candidate, paths } = change;
  const oldFolders = foldersOf(base);
  // A new package brings its own scripts and configuration, which no old test depends on.
  const isInOldFolder = (path: string): boolean => oldFolders.has(dirname(path));
  const changedPaths = new Set(paths);
  // A command that lists its test files may list a new one.
  const newTests = new Set(paths.filter((path) => !base.has(path) && testFiles.has(path)).flatMap(endingsOf));
  const words = (part?: Part): string | undefined =>
    part?.content
      .split(/\s+/)
      .filter((word) => !newTests.has(word.replace(/^\.\//, "")))
      .join(" ");

  const [before, after] = await Promise.all([trace(suite, base), trace(suite, candidate)]);
  const changed = [...new Map([...before, ...after])].flatMap(([label, { path, isWholeFile }]) => {
    const isJudgedElsewhere = isWholeFile ? testFiles.has(path) || !changedPaths.has(path) : !isInOldFolder(path);
    return isJudgedElsewhere || words(before.get(label)) === words(after.get(label)) ? [] : [label];
  });
  for (const path of paths.filter((each) => !FIXTURE.test(each))) {
    const read = isInOldFolder(path) ? configurationReader(basename(path)) : undefined;
    if (isShadowing(path) || (read && read(await base.read(path)) !== read(await candidate.read(path))))
      changed.push(path);
  }
  return changed;
}

function endingsOf(path: string): string[] {
  return path.split("/").map((_, index, parts) => parts.slice(index).join("/"));
}

async function trace({ setup, test }: Suite, snapshot: Snapshot): Promise<Map<string, Part>> {
  const traced = new CommandTrace(snapshot);
  await traced.follow(test);
  await traced.follow(setup ?? "");
  return traced.parts;
}

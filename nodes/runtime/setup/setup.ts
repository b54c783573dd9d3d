// Preparing a fresh checkout. Installed dependencies are put aside before any agent or test runs, and copied back later.
import { existsSync } from "node:fs";
import { mkdir, rename, rm, utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import { UNATTENDED, type CommandResult } from "../command.ts";
import { removeOldest } from "../git/folders.ts";
import type { Workspace } from "../git/workspace.ts";
import type { TaskContext } from "../task-context.ts";
import { DEPENDENCY_FOLDER, installKey, splitSetup } from "./install.ts";

/** For each slot, since a virtual environment works only at the path where it was made. */
const MOST_KEPT = 3;

type Copy = (from: string, to: string) => Promise<CommandResult>;

export function succeeded({ exitCode, endedBy }: CommandResult): boolean {
  return exitCode === 0 && !endedBy;
}

export async function runSetup(
  task: TaskContext,
  workspace: Workspace,
  command: string,
  timeoutMs: number,
): Promise<CommandResult> {
  const kept = join(workspace.root, "installed");
  const run = (line: string): Promise<CommandResult> =>
    task.run({ command: line, directory: workspace.directory, phase: "setup", env: UNATTENDED, timeoutMs });
  const copy: Copy = (from, to) =>
    task.run({ command: ["cp", "-a", from, to], directory: workspace.directory, phase: "setup", writable: [kept] });
  const { install, rest } = splitSetup(command);
  const { mirror, commit } = workspace.checkedOut();
  const key = install && (await installKey(install, await mirror.snapshot(commit)));
  if (!key) return run(command);
  const entry = join(kept, key);
  let result = existsSync(entry) ? await copy(`${entry}/.`, ".") : undefined;
  if (result && succeeded(result)) {
    task.write(`Reused what \`${install}\` gave for these lock files.\n`);
    await utimes(entry, new Date(), new Date());
  } else {
    await rm(entry, { recursive: true, force: true });
    result = await run(install);
    if (succeeded(result)) await putAside(workspace, entry, copy);
  }
  return rest && succeeded(result) ? run(rest) : result;
}

async function putAside(workspace: Workspace, entry: string, copy: Copy): Promise<void> {
  const made = await workspace.strayPaths();
  if (made.length === 0 || !made.every((path) => DEPENDENCY_FOLDER.test(path))) return;
  const draft = join(dirname(entry), "draft");
  await rm(draft, { recursive: true, force: true });
  for (const path of made) {
    const parent = dirname(join(draft, path));
    await mkdir(parent, { recursive: true });
    if (!succeeded(await copy(`./${path.slice(0, -1)}`, parent))) return;
  }
  await rename(draft, entry);
  await removeOldest(dirname(entry), MOST_KEPT);
}

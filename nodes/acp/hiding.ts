// A repository's settings for an agent can name another address for its model, or commands to run.
// Where no flag turns them off, they are moved out of the workspace and put back before the commit.
import { lstat, mkdir, readdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { emptyFolder } from "../runtime/git/folders.ts";
import type { Workspace } from "../runtime/git/workspace.ts";
import type { AgentPreset } from "./presets/preset.ts";
import { stopWarmProcess } from "./warm.ts";

/** `turn` calls `onOpen` once the agent has opened its conversation. */
export function withSettingsHidden<Value>(
  workspace: Workspace,
  { hidden: { inTurn = [], untilOpen = [] } }: Pick<AgentPreset, "hidden">,
  turn: (onOpen: () => Promise<void>) => Promise<Value>,
): Promise<Value> {
  return withHidden(workspace, "hidden-in-turn", inTurn, (_reveal, isAnyHidden) =>
    withHidden(workspace, "hidden-until-open", untilOpen, async (reveal) => {
      if (!isAnyHidden) return turn(reveal);
      // Agents watch such files, so no process that has had them in sight, or will have, takes a turn.
      await stopWarmProcess(workspace);
      return turn(reveal).finally(() => stopWarmProcess(workspace));
    }),
  );
}

async function withHidden<Value>(
  { root, directory }: Workspace,
  name: string,
  paths: string[],
  work: (reveal: () => Promise<void>, isAnyHidden: boolean) => Promise<Value>,
): Promise<Value> {
  const store = join(root, name);
  const moved: string[] = [];
  const reveal = async (): Promise<void> => {
    for (const path of moved.splice(0)) await putBack(path, store, directory);
  };
  try {
    for (const wanted of paths) {
      const path = await entryOnPath(directory, wanted);
      if (!path) continue;
      if (moved.length === 0) await emptyFolder(store);
      await move(path, directory, store);
      moved.push(path);
    }
    return await work(reveal, moved.length > 0);
  } finally {
    await reveal();
  }
}

/** What the agent has put in a file's place is its work, and stays. */
async function putBack(path: string, store: string, directory: string): Promise<void> {
  const taken = await entryOnPath(directory, path);
  if (!taken) return move(path, store, directory);
  const entries = await Promise.all([lstat(join(store, path)), lstat(join(directory, taken))]);
  if (!entries.every((entry) => entry.isDirectory())) return;
  for (const name of await readdir(join(store, path))) await putBack(join(path, name), store, directory);
}

/** The path if it exists, or the link or file that stands for one of its folders: nothing is moved through a link. */
async function entryOnPath(directory: string, path: string): Promise<string | undefined> {
  let walked = "";
  for (const name of path.split("/")) {
    walked = join(walked, name);
    const entry = await lstat(join(directory, walked)).catch(() => undefined);
    if (!entry) return undefined;
    if (!entry.isDirectory()) break;
  }
  return walked;
}

async function move(path: string, from: string, to: string): Promise<void> {
  await mkdir(dirname(join(to, path)), { recursive: true });
  await rename(join(from, path), join(to, path));
}

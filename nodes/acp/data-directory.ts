// An agent's login and history stay where the node first found them, from whichever shell or folder it starts.
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Mutex } from "async-mutex";
import { readSmallFile, writeSmallFile } from "../../common/home.ts";
import type { NodeServices } from "../runtime/task-context.ts";
import type { AgentPreset } from "./presets/preset.ts";

export interface PinnedData {
  /** CodeBuddy, for one, keeps its login under the home folder, wherever its data directory is. */
  home: string;
  directory: string;
  /** The variable as the owner wrote it, which may be a relative path. */
  given?: string;
}

/** Slots start their agents at the same time. */
const pinning = new Mutex();

/** What starting an agent needs of its node. */
export interface AgentHost extends Pick<NodeServices, "nodeId" | "directory" | "launcher"> {
  log: { info(message: string): void };
}

export function pinData(node: AgentHost, { title, program, data }: AgentPreset): Promise<PinnedData> {
  return pinning.runExclusive(async () => {
    const path = join(node.directory, `${program}-data.json`);
    const pinned = await readSmallFile<PinnedData>(path);
    const { HOME, [data.variable]: given } = node.launcher.environment;
    if (pinned && !given) return pinned;
    const home = resolve(HOME || homedir());
    const wanted: PinnedData = given
      ? { home, directory: given === pinned?.given ? pinned.directory : absolute(given), given }
      : { home, directory: join(home, data.folder) };
    if (isDeepStrictEqual(wanted, pinned)) return wanted;
    await writeSmallFile(path, wanted);
    const change = pinned ? `, as ${data.variable} says; it was ${pinned.directory}` : "";
    node.log.info(`${title}'s data directory is pinned to ${wanted.directory}${change}`);
    return wanted;
  });
}

/** Leaves an absolute path as it is spelt, since an agent may name its keychain entry after it. */
function absolute(path: string): string {
  return isAbsolute(path) ? path : resolve(path);
}

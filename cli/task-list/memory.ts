// What earlier runs of a list have made, so that running it again pays only for what is new or changed.
import { hash } from "node:crypto";
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import type { HubClient } from "../../common/connect.ts";
import { defaultHome, privateDirectory, readSmallFile, writeSmallFile } from "../../common/home.ts";
import { itemGraph } from "../../hub/core/workflow/items.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { hasEnded, type ItemView, type RunView } from "../../protocol/views.ts";
import type { TaskList } from "./task-list.ts";

const MOST_RUNS = 10;

interface Remembered {
  run_id: string;
  keys: string[];
}

export interface Earlier {
  /** By the index of an item of the list now. */
  items: Map<number, ItemView>;
  resolutions: unknown[];
  /** A run of this list that has not ended, and whether its items are the same. */
  open?: { run: RunView; isSame: boolean };
}

export class ListMemory {
  private constructor(
    private readonly path: string,
    private readonly runs: Remembered[],
  ) {}

  static async open(repoId: string, listPath: string): Promise<ListMemory> {
    const name = hash("sha256", `${repoId} ${await realpath(listPath)}`).slice(0, 32);
    const path = join(privateDirectory(defaultHome(), "lists"), `${name}.json`);
    return new ListMemory(path, (await readSmallFile<Remembered[]>(path)) ?? []);
  }

  get isEmpty(): boolean {
    return this.runs.length === 0;
  }

  /** Two commands that start one list at the same moment have the same key, and so the same run. */
  keyFor(input: unknown): string {
    return `list:${hash("sha256", JSON.stringify([this.path, this.runs[0]?.run_id, input]))}`;
  }

  async remember(runId: string, { keys }: TaskList): Promise<void> {
    const others = this.runs.filter(({ run_id }) => run_id !== runId).slice(0, MOST_RUNS - 1);
    await writeSmallFile<Remembered[]>(this.path, [{ run_id: runId, keys }, ...others]);
  }

  async recall(hub: HubClient, list: TaskList): Promise<Earlier> {
    const earlier: Earlier = { items: new Map(), resolutions: [] };
    const byKey = new Map<string | undefined, ItemView>();
    for (const { run_id, keys } of this.runs) {
      const run = await hub.get(run_id).catch((error: unknown) => {
        if (!(error instanceof SpokesError) || error.code !== "not_found") throw error;
      });
      if (run?.kind !== "run") continue;
      if (!hasEnded(run.status)) earlier.open ??= { run, isSame: keys.join() === list.keys.join() };
      if (earlier.resolutions.length === 0 && Array.isArray(run.output?.resolutions))
        earlier.resolutions = run.output.resolutions;
      for (const [index, item] of run.items.entries())
        if (item.commit && !byKey.has(keys[index])) byKey.set(keys[index], item);
    }
    const { order, dependencies, ahead } = itemGraph(list.items);
    for (const index of order) {
      const item = byKey.get(list.keys[index]);
      const above = new Set<unknown>(
        [...dependencies[index]!, ...ahead[index]!].map((other) => earlier.items.get(other)?.commit),
      );
      if (item && (item.output?.after as string[] | null)?.every((commit) => above.has(commit)))
        earlier.items.set(index, item);
    }
    return earlier;
  }
}

/** The `carried` and `resolutions` inputs of the built-in workflow. Carried work goes through the gate again. */
export function hintsFrom({ items, resolutions }: Earlier, list: TaskList): Record<string, unknown> {
  const carried = [...items].map(([index, { commit, output, status, fix_rounds, accepted_by }]) => {
    const { base, after, holds, notes } = output ?? {};
    return [
      list.items[index]!.id,
      { commit, base, after, holds, notes, fix_rounds, accepted_by, unfinished: status === "cancelled" },
    ];
  });
  return { carried: Object.fromEntries(carried), resolutions };
}

// What earlier runs of a list have made, so that running it again pays only for what is new or changed.
import { hash } from "node:crypto";
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import type { HubClient } from "../../common/connect.ts";
import { defaultHome, privateDirectory, readSmallFile, writeSmallFile } from "../../common/home.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { hasEnded, type ItemView, type RunView } from "../../protocol/views.ts";
import type { Source } from "../submission.ts";
import type { TaskList } from "./task-list.ts";

const MOST_RUNS = 10;

interface Remembered {
  run_id: string;
  /** The commit that it started from. */
  base: string;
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
    private readonly source: Source,
    private readonly runs: Remembered[],
  ) {}

  static async open(source: Source, listPath: string): Promise<ListMemory> {
    const name = hash("sha256", `${source.repo.id} ${await realpath(listPath)}`).slice(0, 32);
    const path = join(privateDirectory(defaultHome(), "lists"), `${name}.json`);
    return new ListMemory(path, source, (await readSmallFile<Remembered[]>(path)) ?? []);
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
    await writeSmallFile<Remembered[]>(this.path, [{ run_id: runId, base: this.source.repo.commit, keys }, ...others]);
  }

  async recall(hub: HubClient, list: TaskList): Promise<Earlier> {
    const earlier: Earlier = { items: new Map(), resolutions: [] };
    const byKey = new Map<string | undefined, ItemView>();
    for (const { run_id, base, keys } of this.runs) {
      // Work on another branch, or on a history since rewritten, would bring those commits along.
      if (!(await this.isInHead(base))) continue;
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
    const isStillSound = this.soundness(
      [...list.keys, ...list.done.map(({ key }) => key)].flatMap((key) => byKey.get(key) ?? []),
    );
    for (const [index, key] of list.keys.entries()) {
      const item = byKey.get(key);
      if (item && (await isStillSound(item))) earlier.items.set(index, item);
    }
    return earlier;
  }

  /** Work is of use while all that it was built on is in HEAD, or is itself still wanted as it is. */
  private soundness(wanted: ItemView[]): (item: ItemView) => Promise<boolean> {
    const byCommit = new Map(wanted.filter(({ output }) => !output?.has_open_note).map((item) => [item.commit, item]));
    const verdicts = new Map<ItemView, boolean>();
    const isSound = async (item: ItemView): Promise<boolean> => {
      if (verdicts.has(item)) return verdicts.get(item)!;
      verdicts.set(item, false);
      for (const commit of (item.output?.after as string[] | null) ?? []) {
        const below = byCommit.get(commit);
        if (!(below && (await isSound(below))) && !(await this.isInHead(commit))) return false;
      }
      return verdicts.set(item, true).has(item);
    };
    return isSound;
  }

  private async isInHead(commit: string): Promise<boolean> {
    const { repository, repo } = this.source;
    return (await repository.git.resolve(commit)) !== undefined && repository.git.isAncestor(commit, repo.commit);
  }
}

/** The `carried` and `resolutions` inputs of the built-in workflow. Carried work goes through the gate again. */
export function hintsFrom({ items, resolutions }: Earlier, list: TaskList): Record<string, unknown> {
  const carried = [...items].map(([index, { commit, output, status, fix_rounds, accepted_by }]) => {
    const { base, after, holds, notes, correction, has_open_note } = output ?? {};
    // Work that a person has sent back goes on to an agent, however it would fare at the gate.
    const resume = has_open_note
      ? { commit, notes, correction, has_open_note, fixes: fix_rounds, tested: null, conversation: null }
      : undefined;
    const unfinished = status === "cancelled" || resume !== undefined;
    return [
      list.items[index]!.id,
      { commit, base, after, holds, notes, correction, fix_rounds, accepted_by, resume, unfinished },
    ];
  });
  return { carried: Object.fromEntries(carried), resolutions };
}

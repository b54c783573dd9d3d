import { hash } from "node:crypto";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { privateDirectory, readSmallFile, writeSmallFile } from "../../common/home.ts";
import type { Suite, TestedCommit } from "../../protocol/capabilities.ts";
import { removeOldest } from "../runtime/git/folders.ts";
import type { Mirror } from "../runtime/git/mirror.ts";
import type { Workspace } from "../runtime/git/workspace.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import { observe, type Observation } from "./observe.ts";
import { readOutcome, type Outcome } from "./outcome.ts";

const MOST_CACHED = 500;
/** Toolchains and services change under a commit, so a result does not count for ever. */
const CACHE_MS = 24 * 3_600_000;

interface Saved extends Observation {
  key: string;
}

/** One slot, one repository and one way to test it: runs the suite on commits, and remembers what it saw. */
export class Bench {
  private readonly cache: string;

  constructor(
    readonly task: TaskContext,
    readonly workspace: Workspace,
    readonly mirror: Mirror,
    readonly suite: Suite,
    private readonly timeoutMs: number,
  ) {
    this.cache = privateDirectory(task.node.directory, "results");
  }

  excusing(failures: string[]): Bench {
    const suite = { ...this.suite, known_failures: [...this.suite.known_failures, ...failures] };
    return new Bench(this.task, this.workspace, this.mirror, suite, this.timeoutMs);
  }

  /** Always in a clean checkout, so that nothing of one run can help the next. */
  async run(commit: string, purpose: string): Promise<Outcome> {
    this.task.write(`\n--- ${commit.slice(0, 10)}: ${purpose}\n`);
    this.task.progress(`running ${purpose}`);
    await this.workspace.checkout(this.mirror, commit);
    const seen = await observe(this.suite, this.workspace, this.task, this.timeoutMs);
    const outcome = readOutcome(seen, this.suite);
    if (!outcome.cannotStart && seen.timedOutAfterMs === undefined) await this.keep(commit, seen);
    return outcome;
  }

  async recall(commit: string): Promise<Outcome | undefined> {
    const path = join(this.cache, this.keyOf(commit));
    const isFresh = await stat(path).then(
      ({ mtimeMs }) => Date.now() - mtimeMs < CACHE_MS,
      () => false,
    );
    const saved = isFresh ? await readSmallFile<Saved>(path).catch(() => null) : null;
    return saved ? readOutcome(saved, this.suite) : undefined;
  }

  /** Another tester's results serve if they are for the same commands on the same platform. */
  async baseline({ commit, results }: TestedCommit): Promise<Outcome> {
    const shared = results ? (JSON.parse(await this.task.blobs.getText(results)) as Saved) : undefined;
    if (shared?.key === this.keyOf(commit)) return readOutcome(shared, this.suite);
    return (await this.recall(commit)) ?? this.run(commit, "the base");
  }

  share(commit: string, { seen }: Outcome): Promise<string> {
    return this.task.blobs.putText(JSON.stringify({ ...seen, key: this.keyOf(commit) } satisfies Saved));
  }

  private keyOf(commit: string): string {
    const { setup, test, reports } = this.suite;
    return hash("sha256", JSON.stringify([commit, setup || null, test, reports, process.platform]));
  }

  /** Two slots can write one entry at once, and a cache that fails only costs time. */
  private async keep(commit: string, seen: Observation): Promise<void> {
    const key = this.keyOf(commit);
    await Promise.allSettled([
      writeSmallFile<Saved>(join(this.cache, key), { ...seen, key }),
      removeOldest(this.cache, MOST_CACHED),
    ]);
  }
}

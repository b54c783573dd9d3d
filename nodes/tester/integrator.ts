import { listSome } from "../../common/text.ts";
import type {
  IntegrateCommitsInput,
  Integration,
  IntegrationItem,
  RunTestsOutput,
} from "../../protocol/capabilities.ts";
import { TaskError } from "../../protocol/errors.ts";
import type { Bench } from "./bench.ts";
import { gate } from "./gate/gate.ts";
import { describeFailure } from "./gate/wording.ts";
import { merge, mergeMessage, notYetIn } from "./merging.ts";

interface Merged {
  item: IntegrationItem;
  commit: string;
}

/** Grows one commit that passes the gate, until every item is in it or left out, or a conflict needs an agent. */
export class Integrator {
  private readonly state: Integration;

  constructor(
    private readonly bench: Bench,
    private readonly input: IntegrateCommitsInput,
  ) {
    this.state = input.so_far ?? {
      commit: null,
      verdict: null,
      tested: null,
      left_out: [],
      conflict: null,
      resolutions: [],
    };
  }

  private get head(): string {
    return this.state.commit ?? this.input.onto.commit;
  }

  async run(): Promise<Integration> {
    const { state, input } = this;
    const { mirror } = this.bench;
    for (const { commit } of [input.onto, ...input.items, { commit: this.head }]) await mirror.fetch(commit);
    if (state.conflict) await this.takeResolution(state.conflict);
    else await this.reuseResolution();
    for (let tips = await this.pendingTips(); tips.length > 0 && !state.conflict; tips = await this.pendingTips())
      await this.mergeAll(tips);
    if (!state.commit && !state.conflict && state.left_out.length === 0) await this.confirmBase();
    if (state.commit) await mirror.publish(state.commit, [input.onto.commit]);
    if (state.conflict)
      await mirror.publish(
        state.conflict.commit,
        state.conflict.sides.map(({ commit }) => commit),
      );
    return state;
  }

  /** An item that holds others goes first: it may also hold the resolution of their conflicts. */
  private async pendingTips(): Promise<IntegrationItem[]> {
    const { mirror } = this.bench;
    const leftOut = new Set(this.state.left_out.map(({ commit }) => commit));
    const pending = await notYetIn(
      mirror,
      this.head,
      this.input.items.map(({ commit }) => commit).filter((commit) => !leftOut.has(commit)),
    );
    if (pending.size === 0) return [];
    const tips = new Set((await mirror.git.run(["merge-base", "--independent", ...pending])).split("\n"));
    return this.input.items.filter(({ commit }) => tips.delete(commit));
  }

  private async mergeAll(items: IntegrationItem[]): Promise<void> {
    const chain: Merged[] = [];
    let conflict: Integration["conflict"] = null;
    for (const item of items) {
      const { commit, conflicts } = await merge(
        this.bench.mirror,
        chain.at(-1)?.commit ?? this.head,
        item.commit,
        item.title,
      );
      if (conflicts.length === 0) chain.push({ item, commit });
      else
        conflict ??= { commit, files: conflicts, sides: [this.ours(), { commit: item.commit, results: item.results }] };
    }
    if (chain.length > 0) await this.adoptLongestPassing(chain);
    else this.state.conflict = conflict;
  }

  private ours(): IntegrateCommitsInput["onto"] {
    const { commit, tested } = this.state;
    return commit ? { commit, results: tested?.results } : this.input.onto;
  }

  /** Tests the whole first, since that nearly always passes, and otherwise halves its way to the item that breaks it. */
  private async adoptLongestPassing(chain: Merged[]): Promise<void> {
    let good = -1;
    let bad: { at: number; summary: string } | undefined;
    for (let at = chain.length - 1; at > good; at = bad ? Math.floor((good + bad.at) / 2) : good) {
      const tested = await this.adoptIfPassing(chain[at]!.commit);
      if (tested.verdict === "passed") good = at;
      else bad = { at, summary: tested.summary };
      if (bad?.at === chain.length - 1 && at === bad.at) await this.checkOnto();
    }
    if (bad)
      this.leaveOut(
        chain[bad.at]!.item.commit,
        `It passes alone, but not merged with the rest, and was left out. ${bad.summary}`,
      );
  }

  /** No item is blamed for a failure that was there before it, in a commit that it has never seen. */
  private async checkOnto(): Promise<void> {
    const { onto, items } = this.input;
    if (this.state.commit) return;
    for (const { commit } of items) if (await this.bench.mirror.git.isAncestor(onto.commit, commit)) return;
    const outcome = await this.bench.baseline(onto);
    if (!outcome.hasFailed) return;
    const cause = `${onto.commit.slice(0, 10)} fails by itself, so nothing can be merged into it. ${describeFailure(outcome)}`;
    throw new TaskError(`${cause} Mend that, then retry with --onto.`, { code: "base_fails" });
  }

  private async adoptIfPassing(commit: string): Promise<RunTestsOutput> {
    const { onto, items } = this.input;
    const accepted = items.flatMap(({ holds }) => holds);
    const tested = await gate(this.bench, {
      commit,
      bases: [onto],
      accepted,
      conflicted: [],
      cached: true,
      wantsProof: false,
    });
    this.bench.task.progress(`merged ${commit.slice(0, 10)}: ${tested.summary}`);
    if (tested.verdict === "broken") throw new TaskError(tested.summary, { code: "setup_failed" });
    const { verdict, results, tests, gate: facts } = tested;
    if (verdict === "passed") Object.assign(this.state, { commit, verdict, tested: { results, tests, gate: facts } });
    return tested;
  }

  /** Every item is in the base already. */
  private async confirmBase(): Promise<void> {
    const { verdict, summary } = await this.adoptIfPassing(this.head);
    if (verdict !== "passed")
      for (const { commit } of this.input.items)
        this.leaveOut(commit, `It is in the base already, which does not pass. ${summary}`);
  }

  private leaveOut(commit: string, reason: string): void {
    if (this.state.left_out.some((each) => each.commit === commit)) return;
    for (const { title, index } of this.input.items.filter((item) => item.commit === commit))
      this.state.left_out.push({ commit, title, index, reason });
  }

  /** The agent's files become a plain merge commit, so that no commit with markers gets into the history. */
  private async takeResolution({ files, sides: [ours, theirs] }: NonNullable<Integration["conflict"]>): Promise<void> {
    const { mirror } = this.bench;
    const { items, resolved } = this.input;
    this.state.conflict = null;
    let cause = resolved?.reasons.join(" ") ?? "";
    if (resolved?.commit) {
      await mirror.fetch(resolved.commit);
      const title = items.find(({ commit }) => commit === theirs.commit)?.title ?? "";
      const message = `${mergeMessage(title)}\nA coding agent resolved the conflicts in ${listSome(files, 50)}.\n`;
      const commit = await mirror.derive(`${resolved.commit}^{tree}`, [ours.commit, theirs.commit], message);
      const tested = await this.adoptIfPassing(commit);
      if (tested.verdict === "passed") return this.remember(commit);
      cause = tested.summary;
    }
    this.leaveOut(
      theirs.commit,
      `It conflicts with the rest in ${listSome(files)}, which the agent did not resolve, and was left out. ${cause}`,
    );
  }

  private async remember(commit: string): Promise<void> {
    const commits = this.input.items.map((item) => item.commit);
    const outside = await notYetIn(this.bench.mirror, commit, commits);
    await this.bench.mirror.publish(commit, [this.input.onto.commit]);
    this.state.resolutions.push({
      commit,
      covers: [this.input.onto.commit, ...commits.filter((each) => !outside.has(each))],
    });
  }

  /** A resolution was paid for, so it is used again for as long as all the work in it is still wanted. */
  private async reuseResolution(): Promise<void> {
    const { mirror } = this.bench;
    const wanted = [this.input.onto, ...this.input.items].map(({ commit }) => `^${commit}`);
    for (const resolution of this.input.resolutions.toReversed()) {
      await mirror.fetch(resolution.commit);
      if (
        await mirror.git.run(["rev-list", "-1", "--stdin"], { input: [...resolution.covers, ...wanted, ""].join("\n") })
      )
        continue;
      this.state.resolutions.unshift(resolution);
      if (this.state.commit) continue;
      const { commit, conflicts } = await merge(mirror, this.head, resolution.commit, "the items integrated before");
      if (conflicts.length === 0) await this.adoptIfPassing(commit);
    }
  }
}

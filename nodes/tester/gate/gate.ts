// The gate: whether a commit passed, and whether that pass can be trusted.
import { listSome } from "../../../common/text.ts";
import type { GateFacts, RunTestsInput, RunTestsOutput, TestedCommit } from "../../../protocol/capabilities.ts";
import type { Bench } from "../bench.ts";
import { countTests, passedIn, type Outcome } from "../outcome.ts";
import { readChange, type Change } from "./change.ts";
import { changesToCommand } from "./command-changes.ts";
import { lostTests, pairTests } from "./comparison.ts";
import { describeHolds, holdKey, holdsOf, type Hold } from "./holds.ts";
import { checkOriginals, proveNewTests, type Comparison } from "./originals.ts";
import { findTestChanges } from "./test-files.ts";
import { describeFailure, describePass, feedbackFor } from "./wording.ts";

const MOST_FAILURES = 50;

export interface Trial extends Pick<RunTestsInput, "bases" | "accepted" | "conflicted" | "cached"> {
  commit: string;
  /** Also find out whether the new tests fail on the first base. */
  wantsProof: boolean;
  mustChange?: boolean;
  /** They fail on the base too. The bench takes them as known, and they are held instead. */
  oldFailures?: string[];
  /** Seen in the runs that found `oldFailures`. */
  flakyBefore?: string[];
}

interface Settled {
  outcome: Outcome;
  flaky: string[];
  /** Each run failed, but in other tests. */
  isUnsteady?: boolean;
}

export async function gate(bench: Bench, trial: Trial): Promise<RunTestsOutput> {
  const { commit, bases, oldFailures = [], flakyBefore = [] } = trial;
  for (const each of [...bases, trial]) await bench.mirror.fetch(each.commit);
  const changes = await Promise.all(bases.map((base) => readChange(bench.mirror, base.commit, commit)));
  const { outcome, flaky, isUnsteady } = await settle(bench, trial);
  const { seen, failures, knownFailures } = outcome;
  if (await failsOnlyAsBefore(bench, trial, outcome)) {
    const ids = failures.map(({ id }) => id);
    return gate(bench.excusing(ids), { ...trial, cached: true, oldFailures: ids, flakyBefore: flaky });
  }
  const accepted = new Set(trial.accepted);
  const unaccepted = new Set(oldFailures.filter((name) => !accepted.has(holdKey({ kind: "failing", name }))));
  const facts: GateFacts = {
    node: bench.task.node.nodeId,
    judged_by: seen.runners.length > 0 ? "report" : "exit_code",
    diff: changes[0]?.size ?? null,
    flaky: [...new Set([...flakyBefore, ...flaky])],
    known_failures: knownFailures.filter((id) => !unaccepted.has(id)),
    new_tests: null,
  };
  const conclude = async (
    verdict: RunTestsOutput["verdict"],
    summary: string,
    holds: Hold[] = [],
    reasons: string[] = [],
  ): Promise<RunTestsOutput> => ({
    verdict,
    commit,
    summary,
    reasons,
    holds: [...new Set(holds.map(holdKey))],
    runners: seen.runners,
    exit_code: seen.exitCode,
    tests: countTests(seen.tests),
    failures: failures.slice(0, MOST_FAILURES).map(({ id, message }) => ({ id, message })),
    gate: facts,
    results: outcome.cannotStart ? null : await bench.share(commit, outcome),
    feedback: verdict === "passed" ? "" : feedbackFor(summary, outcome),
  });

  if (trial.mustChange && facts.diff?.files === 0)
    return conclude("failed", "Taken together, the work changes nothing.");
  const marked = await filesWithMarkers(bench, trial);
  if (marked.length > 0) return conclude("failed", `Conflict markers are left in ${listSome(marked)}.`);
  if (outcome.cannotStart && !(await isSelfInflicted(bench, trial)))
    return conclude("broken", describeFailure(outcome));
  if (outcome.hasFailed && !isUnsteady) return conclude("failed", describeFailure(outcome));

  let holds = [
    ...holdsOf("incomplete", seen.problems),
    ...holdsOf("unsteady", isUnsteady ? flaky : []),
    ...holdsOf("failing", oldFailures),
  ];
  if (seen.runners.length > 0 && seen.problems.length === 0 && countTests(seen.tests).passed === 0)
    holds.push({ kind: "empty", name: "" });
  for (const [index, base] of bases.entries()) {
    const comparison = await compare(bench, base, changes[index]!, outcome);
    holds = holds.concat(await holdsAgainst(bench, comparison));
    if (index === 0 && trial.wantsProof) facts.new_tests = await proveNewTests(bench, comparison);
  }
  const reasons = describeHolds(holds.filter((hold) => !accepted.has(holdKey(hold))));
  if (reasons.length > 0) return conclude("needs_review", reasons.join(" "), holds, reasons);
  return conclude("passed", describePass(outcome, facts), holds);
}

/** A candidate's failure is run again before anyone pays for a fix. A base is run once. */
async function settle(bench: Bench, { commit, bases, cached }: Trial): Promise<Settled> {
  const recalled = cached ? await bench.recall(commit) : undefined;
  if (recalled && (bases.length === 0 || !recalled.hasFailed)) return { outcome: recalled, flaky: [] };
  const first = await bench.run(commit, "the tests");
  if (!first.hasFailed || bases.length === 0 || first.seen.timedOutAfterMs !== undefined)
    return { outcome: first, flaky: [] };
  const second = await bench.run(commit, "the tests again, in case they are flaky");
  const [passedFirst, passedSecond] = [passedIn(first), passedIn(second)];
  const flaky = [
    ...first.failures.filter(({ id }) => passedSecond.has(id)),
    ...second.failures.filter(({ id }) => passedFirst.has(id)),
  ].map(({ id }) => id);
  if (!second.hasFailed)
    return { outcome: second, flaky: flaky.length > 0 || first.cannotStart ? flaky : ["the test command"] };
  const failures = second.failures.filter(({ id }) => !passedFirst.has(id));
  const isUnsteady = second.failures.length > 0 && failures.length === 0;
  return { outcome: isUnsteady ? second : { ...second, failures }, flaky, isUnsteady };
}

/** Otherwise each of twenty items would pay to mend the same old test, and their mends would conflict. */
async function failsOnlyAsBefore(
  bench: Bench,
  { bases: [base], oldFailures }: Trial,
  { failures }: Outcome,
): Promise<boolean> {
  if (!bench.suite.hold_old_failures || !base || oldFailures || failures.length === 0) return false;
  const before = new Set((await bench.baseline(base)).failures.map(({ id }) => id));
  return failures.every(({ id }) => before.has(id));
}

async function filesWithMarkers({ mirror }: Bench, { commit, conflicted }: Trial): Promise<string[]> {
  if (conflicted.length === 0) return [];
  const found = await mirror.git.list(
    ["grep", "-l", "-z", "-E", "^(<{7}|>{7}) [0-9a-f]{40}", commit, "--", ...conflicted],
    { accept: [1] },
  );
  return found.map((name) => name.slice(commit.length + 1));
}

/** A broken machine is no reason for a fix round. If the base starts, here and now, the fault is in the change. */
async function isSelfInflicted(bench: Bench, { bases: [base] }: Trial): Promise<boolean> {
  return base !== undefined && !(await bench.run(base.commit, "the base, to see whether it starts")).cannotStart;
}

async function compare(bench: Bench, base: TestedCommit, change: Change, after: Outcome): Promise<Comparison> {
  const before = await bench.baseline(base);
  const tests = await findTestChanges(bench.mirror.git, change, before.seen.tests, after.seen.tests);
  return { change, before, after, tests, pairing: pairTests(before.seen, after.seen, change.renames) };
}

async function holdsAgainst(bench: Bench, comparison: Comparison): Promise<Hold[]> {
  const { change, before, after, pairing } = comparison;
  const testFiles = new Set([...before.seen.tests, ...after.seen.tests].flatMap(({ file }) => file ?? []));
  return [
    ...holdsOf("uncompared", before.cannotStart ? [""] : []),
    ...lostTests(pairing),
    ...holdsOf("command", await changesToCommand(bench.suite, change, testFiles)),
    ...(await checkOriginals(bench, comparison)),
  ];
}

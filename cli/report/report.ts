// The morning's account of a run: every item, with what needs a person first.
import type { GateFacts } from "../../protocol/capabilities.ts";
import type { ItemView, RunStatus, RunTask, RunView, Waiting } from "../../protocol/views.ts";
import { describeWaiting, factsOf, remarksOf } from "../describe.ts";

const SHOWN = [
  "id",
  "title",
  "status",
  "branch",
  "commit",
  "fix_rounds",
  "tests",
  "reasons",
  "accepted_by",
  "provisional",
  "left_out",
  "cost",
] as const;

export interface ReportLine extends Pick<ItemView, (typeof SHOWN)[number]> {
  /** Its place in the list, from 1. */
  position?: number;
  needs_person: boolean;
  diff: GateFacts["diff"];
  flaky: string[];
  known_failures: string[];
  new_tests: GateFacts["new_tests"];
  remarks: string[];
  /** The nodes that made and that tested it. */
  coded_on: string[];
  tested_on: string | null;
  /** What to do about it. */
  next: string[];
}

export interface Report extends ReportLine {
  /** The tests that failed before any change. */
  already_failing: string[];
  waiting: Waiting[];
  items: ReportLine[];
}

const URGENCY: Record<RunStatus, number> = {
  needs_review: 0,
  failed: 1,
  waiting: 2,
  cancelled: 3,
  running: 4,
  queued: 5,
  ready: 6,
};

export function buildReport(run: RunView): Report {
  const tasks = new Map<string | null | undefined, RunTask[]>();
  for (const task of run.tasks) tasks.set(task.item_id, [...(tasks.get(task.item_id) ?? []), task]);
  const items = run.items.map((item, index) => ({
    ...lineOf(item, (item.id && tasks.get(item.id)) || []),
    position: index + 1,
  }));
  items.sort((a, b) => Number(b.needs_person) - Number(a.needs_person) || URGENCY[a.status] - URGENCY[b.status]);
  const line = lineOf(run, tasks.get(undefined) ?? []);
  // What an item says of itself is not said again of the run.
  const told = items.flatMap(({ reasons }) => reasons);
  const isOwn = line.reasons.some((reason) => !told.some((each) => reason.endsWith(each)));
  const already = run.output?.already_failing;
  return {
    ...line,
    needs_person: line.needs_person || items.some((item) => item.needs_person),
    next: [...(isOwn ? line.next.slice(0, 1) : []), ...describeWaiting(run.waiting)],
    already_failing: Array.isArray(already) ? already.map(String) : [],
    waiting: run.waiting,
    items,
  };
}

function lineOf(item: ItemView, tasks: RunTask[]): ReportLine {
  const facts = factsOf(item);
  const coding = tasks.filter(({ capability }) => capability === "generate_code").flatMap(({ attempts }) => attempts);
  const next = nextSteps(item);
  return {
    ...(Object.fromEntries(SHOWN.map((field) => [field, item[field]])) as Pick<ItemView, (typeof SHOWN)[number]>),
    needs_person: next.length > 0,
    diff: facts?.diff ?? null,
    flaky: facts?.flaky ?? [],
    known_failures: facts?.known_failures ?? [],
    new_tests: facts?.new_tests ?? null,
    remarks: remarksOf(item),
    coded_on: [...new Set(coding.filter((attempt) => attempt.status === "succeeded").map(({ node_id }) => node_id))],
    tested_on: facts?.node ?? null,
    next,
  };
}

/** A provisional or blocked item follows the one that it builds on, and needs nothing itself. */
function nextSteps({ id, status, commit, provisional, left_out }: ItemView): string[] {
  if (!id || provisional) return [];
  const correct = [`spokes retry ${id} --note "…"`, `spokes retry ${id} --from BRANCH`];
  if (status === "needs_review")
    return [`spokes approve ${id}${commit ? ` --commit ${commit.slice(0, 10)}` : ""}`, ...correct];
  if (left_out) return correct;
  return status === "failed" || status === "cancelled" ? [`spokes retry ${id}`, ...correct] : [];
}

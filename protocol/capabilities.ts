// The inputs and outputs of the standard capabilities, which the built-in workflows join together.
import { z } from "zod";
import { blobHash, commitId, name, repoRef } from "./values.ts";
import type { TestCounts } from "./views.ts";

const text = z.string().refine((value) => value.trim() !== "", "is empty");

/** Where an agent's conversation lives. */
export const conversation = z.object({ node: z.string(), slot: z.int(), id: z.string() });
export type Conversation = z.infer<typeof conversation>;

export const generateCodeInput = z.object({
  task: text.describe("What to build or change."),
  repo: repoRef.nullish().describe("The commit to start from. Without it, the workspace is empty."),
  title: z.string().nullish().describe("The subject of the commit."),
  goal: z.string().nullish().describe("The larger requirement that this task is a part of."),
  setup: z.string().nullish().describe("A command that prepares the workspace."),
  test: z.string().nullish().describe("The command by which the work will be judged."),
  known_failures: z.array(z.string()).default([]).describe("The tests that may go on failing."),
  notes: z.array(z.string()).default([]).describe("What a person has said of earlier tries."),
  fix: z
    .object({
      since: commitId.describe("The commit at which work on this task began."),
      feedback: z.string().describe("What is wrong with the work so far."),
      conversation: conversation.nullish(),
    })
    .nullish()
    .describe("Set when `repo` holds an earlier try at this task."),
});
export type GenerateCodeInput = z.infer<typeof generateCodeInput>;

export interface GenerateCodeOutput {
  summary: string;
  files: string[];
  diff: string;
  diff_truncated: boolean;
  /** The starting commit where nothing changed. */
  commit: string;
  tree: string;
  repo_id: string;
  conversation: Conversation | null;
}

export const reviewCodeInput = z
  .object({
    task: z.string().nullish().describe("What to look for."),
    repo: repoRef.nullish().describe("The commit to review."),
    base: commitId.nullish().describe("Review only what changed since this commit."),
    code: z.string().nullish().describe("Code or a diff to review, in place of a repository."),
  })
  .refine(({ repo, code, task }) => repo ?? code ?? task, "needs `repo` or `code`");
export type ReviewCodeInput = z.infer<typeof reviewCodeInput>;

export interface ReviewCodeOutput {
  review: string;
}

/** How a repository is tested. It is fixed when a run is submitted. */
const suite = z.object({
  test: text.describe("The test command."),
  setup: z.string().nullish().describe("A command that prepares the checkout."),
  reports: z.array(z.string()).default([]).describe("Globs of the report files that the command writes."),
  known_failures: z.array(z.string()).default([]).describe("The tests that may fail."),
  hold_old_failures: z
    .boolean()
    .default(false)
    .describe("If only tests fail that fail on the base too, that needs review, not a fix."),
});
export type Suite = z.infer<typeof suite>;

/** A commit and, if it has been tested, the blob of its results. */
const testedCommit = z.object({ commit: commitId, results: blobHash.nullish() });
export type TestedCommit = z.infer<typeof testedCommit>;

export const runTestsInput = suite.extend({
  repo: repoRef,
  bases: z.array(testedCommit).max(8).default([]).describe("The commits to compare with, test by test."),
  accepted: z.array(z.string()).default([]).describe("The `holds` that a person has accepted."),
  conflicted: z.array(z.string()).default([]).describe("The files in which no conflict marker may be left."),
  must_change: z.boolean().default(false).describe("It fails if its files are those of the first base."),
  cached: z.boolean().default(false).describe("A recent result for this very commit will do."),
});
export type RunTestsInput = z.infer<typeof runTestsInput>;

/** What a person wants to know of a tested commit, besides the verdict. */
const gateFacts = z.object({
  node: z.string(),
  judged_by: z.enum(["report", "exit_code"]),
  diff: z.object({ files: z.number(), insertions: z.number(), deletions: z.number() }).nullable(),
  flaky: z.array(z.string()),
  known_failures: z.array(z.string()),
  /** New tests prove the change if they fail without it. */
  new_tests: z.object({ count: z.number(), failing_on_base: z.number() }).nullable(),
});
export type GateFacts = z.infer<typeof gateFacts>;

export interface RunTestsOutput {
  /** `needs_review`: no test fails, but that proves too little. `broken`: the tests could not be started. */
  verdict: "passed" | "failed" | "needs_review" | "broken";
  commit: string;
  /** The verdict and its grounds. */
  summary: string;
  /** Why it needs review. */
  reasons: string[];
  /** A key for each thing that needs review, whether it has been accepted or not. */
  holds: string[];
  runners: string[];
  exit_code: number;
  tests: TestCounts;
  /** The first of the failing tests, without the known ones. */
  failures: { id: string; message?: string }[];
  gate: GateFacts;
  /** The blob that holds every test's result. */
  results: string | null;
  /** What a coding agent needs for a fix; empty after a pass. */
  feedback: string;
}

const resolution = z.object({ commit: commitId, covers: z.array(commitId) });

const integrationItem = testedCommit.extend({
  title: z.string(),
  index: z.int().optional(),
  holds: z.array(z.string()).default([]).describe("What a person has accepted in it."),
});
export type IntegrationItem = z.infer<typeof integrationItem>;

const integration = z.object({
  /** The merged commit that has passed so far, if any. */
  commit: commitId.nullable(),
  verdict: z.literal("passed").nullable(),
  tested: z
    .object({ results: blobHash.nullable(), tests: z.record(z.string(), z.number()), gate: gateFacts })
    .nullable(),
  left_out: z.array(z.object({ commit: commitId, title: z.string(), index: z.int().optional(), reason: z.string() })),
  /** The conflict at which it stopped. Its `commit` has the markers, and `sides` are ours and theirs. */
  conflict: z
    .object({ commit: commitId, files: z.array(z.string()), sides: z.tuple([testedCommit, testedCommit]) })
    .nullable(),
  resolutions: z.array(resolution),
});
export type Integration = z.infer<typeof integration>;

export const integrateCommitsInput = suite.extend({
  repo_id: name,
  onto: testedCommit,
  items: z.array(integrationItem).min(1),
  resolutions: z.array(resolution).default([]).describe("From an earlier integration; used where they still fit."),
  so_far: integration.nullish().describe("The output that stopped at a conflict."),
  resolved: z
    .object({ commit: commitId.nullable(), reasons: z.array(z.string()) })
    .nullish()
    .describe("What became of that conflict."),
});
export type IntegrateCommitsInput = z.infer<typeof integrateCommitsInput>;

export const planInput = z.object({
  requirement: text,
  repo: repoRef.nullish(),
  rejected: z
    .object({ plan: z.unknown(), reason: z.string() })
    .nullish()
    .describe("An earlier output that the hub refused, and why."),
});
export type PlanInput = z.infer<typeof planInput>;

export const itemId = z.union([z.string().min(1).max(128), z.number()]).transform(String);

export const planItem = z.object({
  id: itemId,
  title: text.max(200),
  task: text,
  depends_on: z.array(itemId).nullish(),
  /** Items that share a lock run one after the other, each on the work of those before. */
  locks: z.array(z.string()).nullish(),
});
export type PlanItem = z.infer<typeof planItem>;

export interface PlanOutput {
  /** As the model gave them: the hub checks that they are `PlanItem`s. */
  items: unknown;
  planned_by: string;
}

export const summariseRunInput = z.object({
  run_id: z.string(),
  /** The run is still open while its record is written, so the caller says how it ends. */
  outcome: z.object({ status: z.string(), reasons: z.array(z.string()), commit: commitId.nullish() }).nullish(),
});
export type SummariseRunInput = z.infer<typeof summariseRunInput>;

export const summariseDocumentInput = z.object({
  text,
  focus: z.string().nullish().describe("What the reader wants to know."),
});
export type SummariseDocumentInput = z.infer<typeof summariseDocumentInput>;

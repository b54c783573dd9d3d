// The inputs and outputs of the standard capabilities, which the built-in workflows join together.
import { z } from "zod";
import { commitId, repoRef, type RepoRef } from "./values.ts";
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

export const runTestsInput = z.object({
  repo: repoRef,
  test: text.describe("The test command."),
  setup: z.string().nullish().describe("A command that prepares the checkout."),
  reports: z.array(z.string()).default([]).describe("Globs of the report files that the command writes."),
});
export type RunTestsInput = z.infer<typeof runTestsInput>;

export interface RunTestsOutput {
  /** `inconclusive`: the command exited 0, but that proves too little. `broken`: the tests could not be started. */
  verdict: "passed" | "failed" | "inconclusive" | "broken";
  commit: string;
  judged_by: "report" | "exit_code";
  /** The verdict and its grounds, in a sentence. */
  summary: string;
  runners: string[];
  exit_code: number;
  tests: TestCounts;
  /** The first of the failing tests. */
  failures: { id: string; message?: string }[];
  /** What a coding agent needs for a fix; empty after a pass. */
  feedback: string;
}

export const mergeCommitsInput = z.object({
  repo: repoRef.describe("The commit that all the others descend from."),
  commits: z.array(commitId).min(1),
});
export type MergeCommitsInput = z.infer<typeof mergeCommitsInput>;

export interface MergeCommitsOutput {
  /** Null after a conflict. */
  commit: string | null;
  repo_id: RepoRef["id"];
  conflicts: string[];
}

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

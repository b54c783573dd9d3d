// What `spokes run` will submit, put together from its flags, files and repository. Nothing here changes anything.
import { SpokesError } from "../protocol/errors.ts";
import { jsonObject, type RepoRef } from "../protocol/values.ts";
import { LocalRepository } from "./repository/local.ts";
import { chooseSettings } from "./repository/settings.ts";
import type { Split } from "./task-list/markdown.ts";
import type { TaskList } from "./task-list/task-list.ts";
import { say } from "./terminal.ts";
import { chooseWorkflow, type ChosenWorkflow } from "./workflow-choice.ts";

export interface SubmissionFlags {
  tasks?: string;
  split?: Split;
  workflow?: string;
  input?: unknown;
  repo?: string;
  test?: string;
  setup?: string;
  report?: string[];
  knownFailure?: string[];
  maxFixes?: number;
}

export interface Source {
  repository: LocalRepository;
  repo: RepoRef;
}

export interface Submission {
  chosen: ChosenWorkflow;
  input: Record<string, unknown>;
  source?: Source;
  list?: TaskList;
}

export async function prepareSubmission(requirement: string | undefined, flags: SubmissionFlags): Promise<Submission> {
  if (requirement === undefined ? !flags.workflow && !flags.tasks : requirement.trim() === "") {
    throw new SpokesError(
      "invalid",
      'Say what to do: spokes run "REQUIREMENT", spokes run --tasks FILE, or spokes run --workflow FILE.',
    );
  }
  const given = jsonObject.safeParse(flags.input ?? {}).data;
  if (!given) throw new SpokesError("invalid", "--input is a JSON object, with a key for each input of the workflow.");
  const list = flags.tasks
    ? await (await import("./task-list/task-list.ts")).readTaskList(flags.tasks, flags.split)
    : undefined;
  const chosen = await chooseWorkflow(flags.workflow ?? "requirement");
  const repository = chosen.declares("repo") && !given.repo ? await LocalRepository.open(flags.repo ?? ".") : undefined;
  const source = repository && { repository, repo: await repository.head() };
  const settings = source && chosen.declares("test") && !given.test ? await settingsOf(source, flags) : {};
  const offered = Object.entries({ repo: source?.repo, ...settings }).filter(([name]) => chosen.declares(name));
  const goal = list ? [requirement, list.context].filter(Boolean).join("\n\n") : requirement;
  return {
    chosen,
    source,
    list,
    input: { requirement: goal, items: list?.items, ...Object.fromEntries(offered), ...given },
  };
}

async function settingsOf({ repository, repo }: Source, flags: SubmissionFlags): Promise<object> {
  const { test, setup, report: reports, knownFailure: known_failures, maxFixes: max_fixes } = flags;
  const { values, sources } = await chooseSettings(repository, repo.commit, {
    test,
    setup,
    reports,
    known_failures,
    max_fixes,
  });
  say(`Setup: ${values.setup ? `${values.setup} (from ${sources.setup})` : "none"}`);
  say(`Tests: ${values.test} (from ${sources.test})`);
  return values;
}

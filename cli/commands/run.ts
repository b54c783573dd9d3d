import type { Command } from "commander";
import type { HubClient } from "../../common/connect.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { jsonObject } from "../../protocol/values.ts";
import type { RunView } from "../../protocol/views.ts";
import { startNodeAdvice } from "../describe.ts";
import { conclude, detach, follow } from "../follow.ts";
import { another, json, priority, wholeNumber } from "../options.ts";
import { fetchAfterRun, sendHead } from "../repository/exchange.ts";
import { LocalRepository } from "../repository/local.ts";
import { chooseSettings } from "../repository/settings.ts";
import { say } from "../terminal.ts";
import { withHub } from "../with-hub.ts";
import { chooseWorkflow, type ChosenWorkflow } from "../workflow-choice.ts";

interface Flags {
  workflow?: string;
  input?: unknown;
  repo?: string;
  test?: string;
  setup?: string;
  report?: string[];
  maxFixes?: number;
  priority?: number;
  key?: string;
  detach?: boolean;
}

export function define(command: Command): void {
  command
    .description("turn a requirement into a tested branch, or run a workflow")
    .argument("[requirement]", "what to build or change, in quotes")
    .option("--workflow <name-or-file>", "run this workflow in place of the built-in one")
    .option("--input <json>", "the workflow's inputs", json)
    .option("--repo <dir>", "the repository (default: this folder's)")
    .option("--test <command>", "the test command (default: from spokes.yaml, else the manifest)")
    .option("--setup <command>", 'what prepares a fresh checkout; "" for nothing')
    .option("--report <glob>", "report files that the test command writes; repeatable", another)
    .option(
      "--max-fixes <number>",
      "how often failing work goes back to the agent (default: 3)",
      wholeNumber(0, limits.repeats - 1),
    )
    .option("--priority <number>", "higher goes first (default: 0)", priority)
    .option("--key <key>", "the same key and content gives the same run")
    .option("--detach", "return once the run is stored")
    .action((requirement: string | undefined, flags: Flags) => run(command, requirement, flags));
}

async function run(command: Command, requirement: string | undefined, flags: Flags): Promise<void> {
  if (requirement === undefined ? flags.workflow === undefined : requirement.trim() === "") {
    throw new SpokesError("invalid", 'Say what to do: spokes run "REQUIREMENT", or spokes run --workflow FILE.');
  }
  const given = jsonObject.safeParse(flags.input ?? {}).data;
  if (!given) throw new SpokesError("invalid", "--input is a JSON object, with a key for each input of the workflow.");
  const chosen = await chooseWorkflow(flags.workflow ?? "requirement");
  const repository = chosen.declares("repo") && !given.repo ? await LocalRepository.open(flags.repo ?? ".") : undefined;
  const repo = await repository?.head();
  const settings =
    repository && repo && chosen.declares("test") && !given.test
      ? await settingsOf(repository, repo.commit, flags)
      : {};
  const offered = Object.entries({ repo, ...settings }).filter(([name]) => chosen.declares(name));
  const input = { requirement, ...Object.fromEntries(offered), ...given };
  await withHub(async (hub) => {
    if (repository && repo) await sendHead(hub, repository, repo);
    const started = await hub.start({ workflow: chosen.workflow, input, priority: flags.priority, key: flags.key });
    say(`Run ${started.id}`);
    await warnOfMissingNodes(hub, chosen, started);
    if (flags.detach) return detach(command, started);
    const ended = await follow(command, hub, started);
    await fetchAfterRun(hub, ended, repository?.root);
    conclude(command, ended);
  });
}

async function settingsOf(repository: LocalRepository, commit: string, flags: Flags): Promise<object> {
  const { test, setup, report: reports, maxFixes: max_fixes } = flags;
  const { values, sources } = await chooseSettings(repository, commit, { test, setup, reports, max_fixes });
  say(`Setup: ${values.setup ? `${values.setup} (from ${sources.setup})` : "none"}`);
  say(`Tests: ${values.test} (from ${sources.test})`);
  return values;
}

/** Someone who queues work and leaves should hear now of a step that would wait all night. */
async function warnOfMissingNodes(hub: HubClient, { capabilities }: ChosenWorkflow, run: RunView): Promise<void> {
  if (run.ended_at !== undefined) return;
  const online = (await hub.nodes()).filter(({ status }) => status === "idle" || status === "busy");
  const known = new Set([
    ...online.flatMap((node) => node.capabilities),
    ...run.waiting.map(({ capability }) => capability),
  ]);
  for (const capability of capabilities.filter((each) => !known.has(each))) {
    say(`No online node offers "${capability}", so the run will wait there. ${startNodeAdvice(capability)}.`);
  }
}

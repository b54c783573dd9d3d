import { Option, type Command } from "commander";
import type { HubClient } from "../../common/connect.ts";
import { SpokesError } from "../../protocol/errors.ts";
import type { RunView, WorkView } from "../../protocol/views.ts";
import { getItem, getRun } from "../items.ts";
import { sendRevision } from "../repository/exchange.ts";
import { printResult } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

interface Flags {
  step?: string;
  note?: string;
  from?: string;
  onto?: string;
  repo?: string;
}

export function define(command: Command): void {
  command
    .description("repeat what failed in a run, item or task, and what depends on it")
    .argument("<id>")
    .addOption(
      new Option("--note <text>", "send an item back to the agent with this comment").conflicts([
        "from",
        "onto",
        "step",
      ]),
    )
    .addOption(new Option("--from <branch>", "gate your own correction as an item's work").conflicts(["onto", "step"]))
    .addOption(new Option("--onto <ref>", "merge a run's items into this commit, and test that").conflicts("step"))
    .option("--step <name>", "do this step of a run again, even if it succeeded")
    .option("--repo <dir>", "where the branch or ref is (default: where the run began)")
    .action(async (id: string, flags: Flags) => {
      const work = await withHub(async (hub) => {
        const retried = await retry(hub, id, flags);
        return retried.id === id ? retried : hub.get(id);
      });
      printResult(command, work, () => `Retrying. Follow it with \`spokes wait ${work.run_id ?? id}\`.`);
    });
}

async function retry(hub: HubClient, id: string, { step, note, from, onto, repo }: Flags): Promise<WorkView> {
  if (onto !== undefined) {
    const run = expectWorkflow(await getRun(hub, id), "requirement", "--onto needs a whole run");
    return hub.retry(run.id, { step: "integrate", input: { onto: await sendRevision(hub, run.repo_id!, onto, repo) } });
  }
  if (note === undefined && from === undefined) return hub.retry(id, { step });
  if (note?.trim() === "")
    throw new SpokesError("invalid", "The note is empty. Say what the agent should do differently.");
  const item = expectWorkflow(await getItem(hub, id), "item", "--note and --from need an item that has started");
  const correction = from === undefined ? null : { commit: await sendRevision(hub, item.repo_id!, from, repo) };
  return hub.retry(item.id, { step: "rounds", input: { note: note ?? null, from: correction } });
}

function expectWorkflow(run: RunView, workflow: string, need: string): RunView {
  if (run.workflow === workflow) return run;
  throw new SpokesError(
    "invalid",
    `${need}, of the built-in workflow, and ${run.id} is not one. \`spokes report ${run.run_id ?? run.id}\` lists the ids.`,
  );
}

import type { HubClient } from "../common/connect.ts";
import { SpokesError } from "../protocol/errors.ts";
import type { RunView } from "../protocol/views.ts";

export async function getRun(hub: HubClient, id: string): Promise<RunView> {
  const work = await hub.get(id);
  if (work.kind !== "run")
    throw new SpokesError(
      "invalid",
      `${id} is a task, and this needs a run or an item. \`spokes runs\` lists the runs.`,
    );
  return work;
}

/** A run with one item stands for that item. */
export async function getItem(hub: HubClient, id: string): Promise<RunView> {
  const run = await getRun(hub, id);
  const [only, another] = run.items;
  if (another)
    throw new SpokesError("invalid", `${id} has several items. Name one: \`spokes report ${id}\` lists their ids.`);
  return only?.id ? getRun(hub, only.id) : run;
}

// What happened in a run, read from its events.
import type { Client } from "../../protocol/client.ts";
import type { EventView, RunView } from "../../protocol/views.ts";
import { TaskError } from "../../protocol/errors.ts";

/** A task that succeeded, in the order in which they did. */
export interface Deed {
  capability: string;
  itemId?: string;
  nodeId?: string;
  output: unknown;
}

export interface Story {
  run: RunView;
  deeds: Deed[];
  /** Retries, failures and what people did about them. */
  incidents: EventView[];
}

const INCIDENTS = new Set([
  "task.retrying",
  "task.failed",
  "task.late_result",
  "task.retried",
  "task.answered",
  "run.sent_back",
  "run.approved",
]);

export async function readStory(hub: Client, runId: string): Promise<Story> {
  const run = await hub.get(runId);
  if (run.kind !== "run") throw new TaskError(`${runId} is a task, not a run.`, { code: "invalid_input" });
  const current = new Set(run.tasks.filter(({ superseded }) => !superseded).map(({ id }) => id));
  const story: Story = { run, deeds: [], incidents: [] };
  for await (const event of hub.events({ id: runId, level: "info" })) {
    if (INCIDENTS.has(event.type)) story.incidents.push(event);
    if (event.type !== "task.succeeded" || !current.has(event.task_id!)) continue;
    const task = await hub.get(event.task_id!);
    if (task.kind === "task")
      story.deeds.push({
        capability: task.capability,
        itemId: event.item_id,
        nodeId: event.node_id,
        output: task.output,
      });
  }
  return story;
}

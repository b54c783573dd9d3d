// What `run`, `submit` and `wait` do once the work is stored.
import type { Command } from "commander";
import type { HubClient } from "../common/connect.ts";
import { headline } from "../common/text.ts";
import { endedWell, hasEnded, type EventView, type Waiting, type WorkView } from "../protocol/views.ts";
import { describeOutput, describeWaiting, describeWork } from "./describe.ts";
import { printJson, printResult, say, wantsJson, writeLogLine } from "./terminal.ts";

const INTERRUPTED = 130;

export function detach(command: Command, work: WorkView): void {
  for (const line of describeWaiting(work.waiting)) say(line);
  say(`Stored. Follow it with \`spokes wait ${work.id}\`.`);
  printResult(command, work, () => work.id);
}

/** Shows progress until the work ends, and returns it. Ctrl-C leaves the work running and ends the command. */
export async function follow(command: Command, hub: HubClient, work: WorkView, tail?: number): Promise<WorkView> {
  if (hasEnded(work.status)) return work;
  const { id } = work;
  const leave = (): void => {
    say(`\nDetached; the work goes on. Resume with \`spokes wait ${id}\`, or stop it with \`spokes cancel ${id}\`.`);
    if (wantsJson(command)) printJson(work);
    process.exit(INTERRUPTED);
  };
  process.once("SIGINT", leave);
  const told = new Set<string>();
  const onWaiting = (waiting: Waiting[]): void => {
    for (const line of describeWaiting(waiting)) if (!told.has(line) && told.add(line)) say(line);
  };
  const filter = { id, level: work.kind === "run" ? "info" : "warn" } as const;
  let after = 0;
  const itemTitles = new Map(work.kind === "run" ? work.items.map((item) => [item.id, item.title]) : []);
  const show = async (events: AsyncIterable<EventView>): Promise<void> => {
    for await (const event of events) {
      after = event.seq;
      if (event.type === "item.started") itemTitles.set(event.item_id ?? null, String(event.data?.title));
      // Waiting is told with its remedy, and the end by the result.
      if (event.type === "task.waiting" || (event.task_id === id && event.type === "task.failed")) continue;
      const item = itemTitles.size > 1 && event.task_id && event.item_id && itemTitles.get(event.item_id);
      writeLogLine(process.stderr, event, item ? `[${headline(item, 24)}]` : "");
    }
  };
  const ended = new AbortController();
  const live = Promise.allSettled([show(hub.events({ ...filter, tail, follow: true, signal: ended.signal }))]);
  const result = await hub.wait(id, { onWaiting }).finally(() => ended.abort());
  await live;
  await show(hub.events({ ...filter, after, tail: after > 0 ? undefined : tail }));
  process.off("SIGINT", leave);
  return result;
}

export function conclude(command: Command, work: WorkView): void {
  process.exitCode = endedWell(work.status) ? 0 : 1;
  if (work.kind === "task" && work.status !== "succeeded" && !wantsJson(command)) say(describeWork(work));
  else printResult(command, work, () => (work.kind === "task" ? describeOutput(work) : describeWork(work)));
}

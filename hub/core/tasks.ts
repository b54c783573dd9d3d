// A task's life outside its attempts: creation, the queue and the end.
import type { Failure } from "../../protocol/errors.ts";
import type { HubNotice } from "../../protocol/messages.ts";
import type { TaskOptions, ToolResult } from "../../protocol/values.ts";
import { isOpen, type Task } from "./records.ts";
import { obstacleTo } from "./routing.ts";
import type { Member, State } from "./state.ts";
import { commonFields, markEnded, type Parentage } from "./units.ts";

export function createTask(
  state: State,
  capability: string,
  input: unknown,
  options: TaskOptions,
  from: Parentage,
): Task {
  const task: Task = {
    kind: "task",
    ...commonFields(state, "t", input, from),
    status: "queued",
    capability,
    input,
    options,
    attempts: [],
  };
  state.add(task);
  state.emit("debug", "task.queued", `${capability} queued`, { unit: task });
  begin(state, task);
  return task;
}

/** Opens a new generation, with a fresh allowance of attempts and time. */
export function restartTask(state: State, task: Task): void {
  task.generation++;
  task.ended_at = task.error = undefined;
  begin(state, task);
}

function begin(state: State, task: Task): void {
  if (task.options.deadline_ms !== undefined) {
    task.deadline_at = state.now + task.options.deadline_ms;
    state.alarms.push({ at: task.deadline_at, taskId: task.id });
  }
  queue(state, task);
  const obstacle = obstacleTo(state, task);
  if (obstacle) state.emit("warn", "task.waiting", obstacle.message, { unit: task, data: { reason: obstacle.reason } });
}

export function queue(state: State, task: Task, delayMs = 0): void {
  task.status = "queued";
  task.not_before = delayMs > 0 ? state.now + delayMs : undefined;
  state.save(task);
  lineUp(state, task);
}

export function lineUp(state: State, task: Task): void {
  if (task.not_before === undefined || task.not_before <= state.now) state.backlog.add(task);
  else state.alarms.push({ at: task.not_before, taskId: task.id });
}

export function ringAlarms(state: State): void {
  while ((state.alarms.peek()?.at ?? Infinity) <= state.now) {
    const { at, taskId } = state.alarms.pop()!;
    const task = state.units.get(taskId);
    if (task?.kind !== "task" || !isOpen(task)) continue;
    if (at === task.deadline_at) {
      const message = `It missed its deadline of ${task.options.deadline_ms} ms.`;
      failTask(state, task, { code: "deadline", class: "permanent", message });
    } else if (at === task.not_before && task.status === "queued") state.backlog.add(task);
  }
}

export function completeTask(state: State, task: Task, result: ToolResult): void {
  task.result = result;
  end(state, task, "succeeded");
}

export function failTask(state: State, task: Task, error: Failure): void {
  task.error = error;
  end(state, task, "failed");
}

export function cancelTask(state: State, task: Task): void {
  task.error = { code: "cancelled", class: "permanent", message: "It was cancelled." };
  end(state, task, "cancelled");
}

function end(state: State, task: Task, status: "succeeded" | "failed" | "cancelled"): void {
  task.status = status;
  task.checkpoint = status === "succeeded" ? undefined : task.checkpoint;
  state.backlog.remove(task);
  markEnded(state, task);
  const attempt = task.attempts.at(-1);
  if (attempt?.status === "running") {
    attempt.status = "cancelled";
    attempt.ended_at = state.now;
    // The slot stays taken until the node reports that the attempt has stopped.
    tell(state, state.members.get(attempt.node_id), { type: "attempt.cancel", payload: { attempt_id: attempt.id } });
  }
  // "Succeeded" would mislead for a test run that found failures.
  const ending = { succeeded: "is done", failed: `failed: ${task.error?.message}`, cancelled: "was cancelled" }[status];
  state.emit(status === "failed" ? "error" : "info", `task.${status}`, `${task.capability} ${ending}`, {
    unit: task,
    node: attempt?.node_id,
    data: attempt?.usage && { usage: attempt.usage },
  });
  for (const child of state.childrenOf(task)) if (child.kind === "task" && isOpen(child)) cancelTask(state, child);
}

export function tell(state: State, member: Member | undefined, notice: HubNotice, task?: Task): void {
  state.send(member?.peer, {
    ...notice,
    status: "notice",
    source: task?.submitter.name,
    idempotency_id: task?.id,
    traceparent: task?.traceparent,
  });
}

/** The structured part of a result, or else its text. */
export function outputOf({ result }: Pick<Task, "result">): unknown {
  if (!result) return null;
  if (result.structuredContent !== undefined) return result.structuredContent;
  return result.content.flatMap(({ text }) => (typeof text === "string" ? [text] : [])).join("\n");
}

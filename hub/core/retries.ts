// What follows an attempt that did not succeed. Only its own task is ever repeated.
import type { Failure } from "../../protocol/errors.ts";
import { isTrueFailure, type Attempt, type Task } from "./records.ts";
import { hasUntriedNode } from "./routing.ts";
import { DEFAULT_MAX_ATTEMPTS } from "./settings.ts";
import type { State } from "./state.ts";
import { failTask, queue } from "./tasks.ts";

/** Repeating a pure task costs nothing, so it outlasts a flapping link; one that kills every node still stops. */
const MOST_PURE_LOSSES = 10;

function countAttempts(task: Task, counts: (attempt: Attempt) => boolean): number {
  return task.attempts.filter((attempt) => attempt.generation === task.generation && counts(attempt)).length;
}

function isSpent(attempt: Attempt): boolean {
  return isTrueFailure(attempt) || (attempt.status === "lost" && attempt.effect !== "pure");
}

function hasAttemptsLeft(task: Task): boolean {
  return countAttempts(task, isSpent) < (task.options.max_attempts ?? DEFAULT_MAX_ATTEMPTS);
}

export function afterFailure(state: State, task: Task, attempt: Attempt, error: Failure): void {
  if (!isTrueFailure(attempt)) {
    repeat(state, task, attempt, error.message, 0);
  } else if (error.class === "interrupted" && attempt.effect === "external") {
    doubt(state, task, attempt, error.message);
  } else if (isRepeatable(state, task, attempt, error) && hasAttemptsLeft(task)) {
    repeat(
      state,
      task,
      attempt,
      error.message,
      Math.max(backoffMs(state, countAttempts(task, isSpent)), error.retry_after_ms ?? 0),
    );
  } else {
    failTask(state, task, error);
  }
}

/** After a failure that nobody understands, costly work is worth another try only on another node. */
function isRepeatable(state: State, task: Task, { effect }: Attempt, error: Failure): boolean {
  if (error.class !== "unknown") return error.class !== "permanent";
  return effect === "pure" || (effect === "costly" && hasUntriedNode(state, task));
}

/** A loss never ends the task, so that the result is still welcome if the node comes back with it. */
export function afterLoss(state: State, task: Task, attempt: Attempt, cause: string): void {
  attempt.status = "lost";
  attempt.ended_at = state.now;
  attempt.error = { code: "lost", class: "interrupted", message: cause };
  const losses = countAttempts(task, ({ status }) => status === "lost");
  const mayRepeat =
    attempt.effect === "pure" ? losses < MOST_PURE_LOSSES : attempt.effect === "costly" && hasAttemptsLeft(task);
  if (mayRepeat) repeat(state, task, attempt, cause, 0);
  else doubt(state, task, attempt, cause);
}

export function afterNoStart(state: State, task: Task, attempt: Attempt): void {
  attempt.status = "unstarted";
  attempt.ended_at = state.now;
  // Once is a lost message. More often, the node is turning it down.
  const refusals = countAttempts(task, ({ status }) => status === "unstarted") - 1;
  repeat(state, task, attempt, `${attempt.node_id} never started it.`, refusals > 0 ? backoffMs(state, refusals) : 0);
}

function backoffMs({ settings: { timing, random } }: State, failures: number): number {
  const ceiling = Math.min(timing.firstBackoffMs * 2 ** (failures - 1), timing.longestBackoffMs);
  return Math.round(ceiling * (0.5 + random() / 2));
}

function repeat(state: State, task: Task, attempt: Attempt, cause: string, delayMs: number): void {
  const when = delayMs > 0 ? ` in ${(delayMs / 1000).toFixed(1)} s` : "";
  state.emit(
    "warn",
    "task.retrying",
    `${task.capability} will be retried${when} after attempt ${task.attempts.length}: ${cause}`,
    {
      unit: task,
      node: attempt.node_id,
      data: { attempt_id: attempt.id, error: attempt.error, delay_ms: delayMs, usage: attempt.usage },
    },
  );
  queue(state, task, delayMs);
}

function doubt(state: State, task: Task, attempt: Attempt, cause: string): void {
  task.status = "in_doubt";
  state.save(task);
  state.emit("warn", "task.waiting", `${task.capability} needs a person, since its outcome is unknown: ${cause}`, {
    unit: task,
    node: attempt.node_id,
    data: { reason: "unknown_outcome" },
  });
}

// An attempt from its assignment to its result.
import { asText, clip } from "../../common/text.ts";
import { SpokesError, type Failure } from "../../protocol/errors.ts";
import { attemptId, taskIdOf } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import type { Payload, Reply } from "../../protocol/messages.ts";
import type { ToolResult } from "../../protocol/values.ts";
import { noteOutcome } from "./health.ts";
import { isOpen, runIdOf, type Attempt, type Task } from "./records.ts";
import { afterFailure, afterNoStart } from "./retries.ts";
import { pickNode } from "./routing.ts";
import type { Caller, Member, State } from "./state.ts";
import { completeTask, outputOf, tell } from "./tasks.ts";
import { checkSize, sizeProblem } from "./units.ts";

export interface Located {
  task: Task;
  attempt: Attempt;
  /** Its word still decides the task: the task is open, and nothing has come after it. */
  counts: boolean;
}

/** A node can speak only of its own attempts. */
export function locate(state: State, nodeId: string, id: string): Located | undefined {
  const task = state.units.get(taskIdOf(id));
  if (task?.kind !== "task") return undefined;
  const attempt = task.attempts.findLast((candidate) => candidate.id === id);
  if (attempt?.node_id !== nodeId) return undefined;
  const isPending = attempt.status === "running" || attempt.status === "lost";
  return { task, attempt, counts: isPending && isOpen(task) && attempt === task.attempts.at(-1) };
}

export function hold(member: Member, id: string, askAt?: number): void {
  member.held.set(id, { askAt, outputTail: "", outputLength: 0 });
}

export function release(state: State, member: Member | undefined, id: string): void {
  member?.held.delete(id);
  state.askers.delete(id);
}

export function assignQueuedTasks(state: State): void {
  state.backlog.offer((task) => {
    const member = pickNode(state, task);
    if (member) assign(state, task, member);
    return member !== undefined;
  });
}

function assign(state: State, task: Task, member: Member): void {
  const { node_id } = member.record;
  const id = attemptId(task.id, task.attempts.length + 1);
  const effect = member.effects.get(task.capability) ?? "external";
  task.attempts.push({ id, node_id, effect, generation: task.generation, status: "running", started_at: state.now });
  task.status = "running";
  state.save(task);
  hold(member, id, state.now + state.settings.timing.ackMs);
  const again = task.attempts.length > 1 ? ` (attempt ${task.attempts.length})` : "";
  state.emit("info", "task.started", `${task.capability} started on ${node_id}${again}`, { unit: task, node: node_id });
  const payload = {
    attempt_id: id,
    task_id: task.id,
    run_id: runIdOf(task),
    name: task.capability,
    arguments: task.input,
    submitter: task.submitter.name,
    timeout_ms: task.options.timeout_ms,
    checkpoint: task.checkpoint,
  };
  tell(state, member, { type: "attempt.assign", payload }, task);
}

export function acknowledge(
  state: State,
  { attempt_id, known }: Payload<"attempt.ack">,
  { principal }: Caller,
): Reply<"attempt.ack"> {
  const member = state.members.get(principal.name);
  const holding = member?.held.get(attempt_id);
  // Once acknowledged, an attempt has started, and no later word can make it unstarted.
  if (holding?.askAt === undefined) return {};
  holding.askAt = undefined;
  holding.hasStarted = known;
  if (known) return {};
  release(state, member, attempt_id);
  const found = locate(state, principal.name, attempt_id);
  if (found?.counts) afterNoStart(state, found.task, found.attempt);
  return {};
}

export function recordProgress(
  state: State,
  payload: Payload<"attempt.progress">,
  { principal }: Caller,
): Reply<"attempt.progress"> {
  const { attempt_id, message, usage, checkpoint } = payload;
  const found = locate(state, principal.name, attempt_id);
  if (!found || found.attempt.reported) return {};
  const { task, attempt, counts } = found;
  if (checkpoint !== undefined && counts) {
    checkSize("The checkpoint", checkpoint);
    task.checkpoint = checkpoint;
  }
  if (usage) attempt.usage = usage;
  if (usage || checkpoint !== undefined) state.save(task);
  if (message) state.emit("info", "task.progress", message, { unit: task, node: attempt.node_id });
  return {};
}

export function recordResult(
  state: State,
  payload: Payload<"attempt.result">,
  { principal }: Caller,
): Reply<"attempt.result"> {
  const { attempt_id, result, usage, log } = payload;
  const error = payload.error ?? failureIn(result!);
  release(state, state.members.get(principal.name), attempt_id);
  const found = locate(state, principal.name, attempt_id);
  if (!found) return { accepted: false };
  const { task, attempt, counts } = found;
  if (attempt.reported) return { accepted: attempt.status === "succeeded" || attempt.status === "failed" };
  // Refused or not, it was paid for.
  Object.assign(attempt, { reported: true, usage: usage ?? attempt.usage, log });
  state.save(task);
  if (!counts) {
    if (attempt.status === "lost") {
      const about = { unit: task, node: attempt.node_id, data: { attempt_id, usage } };
      state.emit(
        "warn",
        "task.late_result",
        `${task.capability}: refused a late result from ${attempt.node_id}`,
        about,
      );
    }
    return { accepted: false };
  }
  Object.assign(attempt, { status: error ? "failed" : "succeeded", ended_at: state.now, error });
  state.backlog.remove(task);
  noteOutcome(state, attempt);
  if (error) afterFailure(state, task, attempt, error);
  else completeTask(state, task, result!);
  return { accepted: true };
}

function failureIn(result: ToolResult): Failure | undefined {
  if (result.isError)
    return { code: "failed", class: "unknown", message: clip(asText(outputOf({ result })), limits.messageChars) };
  const message = sizeProblem("The result", result.content.length > 0 ? result : result.structuredContent);
  return message ? { code: "bad_output", class: "permanent", message } : undefined;
}

export function appendOutput(
  state: State,
  { attempt_id, text }: Payload<"attempt.output">,
  { principal }: Caller,
): Reply<"attempt.output"> {
  const holding = state.members.get(principal.name)?.held.get(attempt_id);
  if (holding) {
    holding.outputTail = (holding.outputTail + text).slice(-limits.liveOutputChars);
    holding.outputLength += text.length;
  }
  return {};
}

export function readOutput(state: State, { id, offset }: Payload<"output.read">): Reply<"output.read"> {
  const task = state.unit(id);
  if (task.kind !== "task")
    throw new SpokesError("invalid", `Only a task has output. \`spokes show ${id}\` lists this run's tasks.`);
  const attempt = task.attempts.at(-1);
  const holding = attempt && state.members.get(attempt.node_id)?.held.get(attempt.id);
  if (!holding) return { attempt_id: attempt?.id ?? null, text: "", offset };
  const unread = holding.outputLength - offset;
  return {
    attempt_id: attempt.id,
    text: unread > 0 ? holding.outputTail.slice(-unread) : "",
    offset: holding.outputLength,
  };
}

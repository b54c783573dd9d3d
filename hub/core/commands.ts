// What each request does. A handler refuses before it changes anything.
import { SpokesError } from "../../protocol/errors.ts";
import { taskIdOf } from "../../protocol/ids.ts";
import type { Operation, Payload, Reply } from "../../protocol/messages.ts";
import type { WorkView } from "../../protocol/views.ts";
import { acknowledge, appendOutput, locate, readOutput, recordProgress, recordResult } from "./attempts.ts";
import { answer, ask } from "./questions.ts";
import { isOpen, type Unit } from "./records.ts";
import { drain, recordNodeLog, register, viewNode } from "./registry.ts";
import { bundleKey, getBundle, getRepository, putBundle, repositoryKey } from "./repositories.ts";
import type { Caller, State } from "./state.ts";
import { createTask } from "./tasks.ts";
import { createInvite, issueNodeToken, redeemInvite } from "./tokens.ts";
import { createOnce } from "./units.ts";
import { listRuns, viewUnit } from "./views.ts";
import { addWaiter } from "./waiters.ts";
import { approve } from "./workflow/approval.ts";
import { pinWorkflows } from "./workflow/pinning.ts";
import { retry } from "./workflow/retry.ts";
import { advanceRuns, cancel } from "./workflow/runs.ts";
import { createRun } from "./workflow/start.ts";

/** Events are read straight from the store. The core only authorizes that. */
export type StoreRead = "events.read";

export type Command = {
  [Type in Operation]: { type: Type; payload: Payload<Type>; caller: Caller; wantsReply: boolean };
}[Operation];

/** Returns nothing when the reply comes later. */
export type Handler<Type extends Operation> = (
  state: State,
  payload: Payload<Type>,
  caller: Caller,
) => Reply<Type> | WorkView | undefined;

/** A task's keys are its own, and the same in each of its attempts. */
function scopedKey({ key }: Caller, attemptId?: string): string | undefined {
  return key !== undefined && attemptId !== undefined ? `${taskIdOf(attemptId)}/${key}` : key;
}

function respond(state: State, unit: Unit, caller: Caller, wait?: boolean): WorkView | undefined {
  if (wait) return addWaiter(state, unit, caller);
  advanceRuns(state);
  return viewUnit(state, unit);
}

/** For an act that is not idempotent by nature. */
function actOnce(state: State, id: string, caller: Caller, act: (unit: Unit) => void): WorkView | undefined {
  const unit = state.unit(id);
  if (caller.key === undefined || !unit.requests?.includes(caller.key)) {
    // Results that came earlier in this turn take effect first.
    advanceRuns(state);
    act(unit);
    if (caller.key !== undefined) (unit.requests ??= []).push(caller.key);
    state.save(unit);
  }
  return respond(state, unit, caller);
}

export const handlers: { [Type in Exclude<Operation, StoreRead>]: Handler<Type> } = {
  "task.submit"(state, { name, arguments: input, attempt_id, wait, ...options }, caller) {
    const { principal: submitter, traceparent } = caller;
    const parent = attempt_id === undefined ? undefined : locate(state, submitter.name, attempt_id);
    if (attempt_id !== undefined && !parent?.counts)
      throw new SpokesError("conflict", `Attempt ${attempt_id} is over.`);
    const key = scopedKey(caller, attempt_id);
    const from = parent ? { parent: parent.task } : { submitter, traceparent };
    const task = createOnce(state, key, { name, input, options }, (fingerprint) =>
      createTask(state, name, input, options, { ...from, key, fingerprint }),
    );
    return respond(state, task, caller, wait);
  },
  "run.submit"(state, { wait, hints, ...request }, caller) {
    const { principal: submitter, traceparent, key } = caller;
    const run = createOnce(state, key, request, (fingerprint) => {
      const { name, pinned } = pinWorkflows(request.workflow, state.settings.workflows);
      const input = { ...hints, ...request.input };
      return createRun(
        state,
        { ...request, input, workflow: name, pinned },
        { submitter, traceparent, key, fingerprint },
      );
    });
    return respond(state, run, caller, wait);
  },
  get: (state, { id }, caller) => respond(state, state.unit(id), caller),
  wait: (state, { id, seen }, caller) => addWaiter(state, state.unit(id), caller, seen),
  cancel(state, { id }, caller) {
    const unit = state.unit(id);
    if (isOpen(unit)) cancel(state, unit);
    return respond(state, unit, caller);
  },
  retry: (state, { id, ...order }, caller) => actOnce(state, id, caller, (unit) => retry(state, unit, order)),
  approve: (state, { id, ...order }, caller) => actOnce(state, id, caller, (unit) => approve(state, unit, order)),
  answer: (state, payload, caller) => actOnce(state, payload.id, caller, (unit) => answer(state, unit, payload.answer)),
  "output.read": readOutput,
  "nodes.list": (state) => ({ nodes: [...state.members.values()].map(viewNode) }),
  "runs.list": listRuns,
  "repo.get": getRepository,
  "bundle.get": getBundle,
  "bundle.put": putBundle,
  "invite.create": createInvite,
  "invite.redeem": redeemInvite,
  "node.token": issueNodeToken,
  "node.register": register,
  "node.heartbeat": () => ({}),
  "node.drain": drain,
  "node.log": recordNodeLog,
  "attempt.ack": acknowledge,
  "attempt.progress": recordProgress,
  "attempt.output": appendOutput,
  "attempt.ask": ask,
  "attempt.result": recordResult,
};

/** The stored records that a command may look at. */
export function recordsUsedBy({ type, payload, caller }: Command): { ids: string[]; key?: string } {
  switch (type) {
    case "task.submit":
      return { ids: [], key: scopedKey(caller, payload.attempt_id) };
    case "run.submit":
      return { ids: [], key: caller.key };
    case "repo.get":
      return { ids: [repositoryKey(payload.repo_id)] };
    case "bundle.get":
      return { ids: [bundleKey(payload.repo_id, payload.commit)] };
    case "bundle.put": {
      const { repo_id, bundle } = payload;
      return {
        ids: [
          repositoryKey(repo_id),
          ...[bundle.commit, ...bundle.requires].map((commit) => bundleKey(repo_id, commit)),
        ],
      };
    }
    case "attempt.progress":
    case "attempt.result":
    case "node.log":
      return { ids: payload.attempt_id ? [taskIdOf(payload.attempt_id)] : [] };
    default:
      return { ids: "id" in payload && payload.id ? [payload.id] : [] };
  }
}

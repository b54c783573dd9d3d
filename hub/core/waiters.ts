// `wait` is a request whose reply is held back until there is news.
import { success } from "../../protocol/envelope.ts";
import { waitingMarks } from "../../protocol/views.ts";
import { isOpen, type Unit } from "./records.ts";
import type { Caller, State, Waiter } from "./state.ts";
import { viewUnit, waitingIn } from "./views.ts";

export function addWaiter(state: State, unit: Unit, caller: Caller, seen: string[] = []): undefined {
  state.waiters.set(unit.id, [...(state.waiters.get(unit.id) ?? []), { caller, seen }]);
  state.touch(unit);
  return undefined;
}

export function answerWaiters(state: State): void {
  const candidates = state.registryChanged ? [...state.waiters.keys()].map((id) => state.unit(id)) : state.touched;
  for (const unit of candidates) {
    if (!state.waiters.has(unit.id)) continue;
    const marks = isOpen(unit) ? waitingMarks(waitingIn(state, unit)) : [];
    keepWaiters(state, unit.id, ({ caller, seen }) => {
      const hasNews = !isOpen(unit) || marks.some((mark) => !seen.includes(mark));
      if (hasNews) state.send(caller.peer, success(caller.messageId, viewUnit(state, unit)));
      return !hasNews;
    });
  }
}

export function dropWaitersOf(state: State, peer: number): void {
  for (const id of state.waiters.keys()) keepWaiters(state, id, ({ caller }) => caller.peer !== peer);
}

function keepWaiters(state: State, id: string, keep: (waiter: Waiter) => boolean): void {
  const kept = state.waiters.get(id)?.filter(keep) ?? [];
  if (kept.length > 0) state.waiters.set(id, kept);
  else state.waiters.delete(id);
}

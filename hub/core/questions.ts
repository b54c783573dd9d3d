// A running attempt asks its caller something, and gets the answer as the reply to its request.
import { success } from "../../protocol/envelope.ts";
import { SpokesError } from "../../protocol/errors.ts";
import type { Payload, Reply } from "../../protocol/messages.ts";
import { locate } from "./attempts.ts";
import type { Unit } from "./records.ts";
import type { Caller, State } from "./state.ts";
import { checkSize } from "./units.ts";

export function ask(
  state: State,
  { attempt_id, number, question }: Payload<"attempt.ask">,
  caller: Caller,
): Reply<"attempt.ask"> | undefined {
  const found = locate(state, caller.principal.name, attempt_id);
  if (!found?.counts) throw new SpokesError("conflict", `Attempt ${attempt_id} is over.`);
  const { task, attempt } = found;
  if (attempt.question?.number !== number) {
    attempt.question = { number, text: question };
    state.save(task);
    const about = { unit: task, node: attempt.node_id, data: { reason: "input" } };
    state.emit("warn", "task.waiting", `${task.capability} asks: ${question}`, about);
  }
  if (!attempt.question.answered) state.askers.set(attempt_id, caller);
  return attempt.question.answered;
}

export function answer(state: State, unit: Unit, answer: unknown): void {
  const attempt = unit.kind === "task" && unit.status === "running" ? unit.attempts.at(-1) : undefined;
  if (!attempt?.question || attempt.question.answered)
    throw new SpokesError("conflict", `${unit.id} has no open question.`);
  checkSize("The answer", answer);
  attempt.question.answered = { answer };
  state.save(unit);
  state.emit("info", "task.answered", `${state.actor} answered: ${attempt.question.text}`, { unit });
  const asker = state.askers.get(attempt.id);
  state.askers.delete(attempt.id);
  if (asker) state.send(asker.peer, success(asker.messageId, { answer }));
}

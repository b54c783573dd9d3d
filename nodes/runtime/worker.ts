import { Semaphore } from "async-mutex";
import { messageOf, SpokesError, TaskError } from "../../protocol/errors.ts";
import type { Assignment, HubNotice } from "../../protocol/messages.ts";
import type { Offered } from "./capability.ts";
import { timedOut } from "./command.ts";
import type { Journal, Outcome } from "./journal.ts";
import { STOP_GRACE_MS } from "./launcher.ts";
import { interruption, outcomeOfError, outcomeOfValue } from "./outcomes.ts";
import { TaskContext, type NodeServices } from "./task-context.ts";

/** A handler that ignores its signal is left behind after this, so that the slot frees. */
const ABANDON_MS = 2 * STOP_GRACE_MS;

interface Held {
  control?: AbortController;
  /** Its outcome is known and, if it must be, on disk. */
  finished: Promise<unknown>;
  /** The hub has stored its outcome. */
  confirmed: Promise<unknown>;
}

/** The work loop. It has a link, a journal and a clock, and does no other I/O. */
export class Worker {
  isDraining = false;
  private readonly held = new Map<string, Held>();
  private readonly slots: Semaphore;

  constructor(
    private readonly node: NodeServices,
    private readonly journal: Journal,
    private readonly capabilities: ReadonlyMap<string, Offered>,
    slots: number,
  ) {
    this.slots = new Semaphore(slots);
  }

  /** For `node.register`. An attempt leaves this list only when the hub has its outcome. */
  get attemptIds(): string[] {
    return [...this.held.keys()];
  }

  /** Delivers what the journal holds from an earlier life of this node. */
  recover(): void {
    const cutShort = outcomeOfError(interruption("interrupted", `${this.node.nodeId} stopped while it was running.`));
    for (const [id, outcome] of this.journal.entries()) this.hold(id, true, Promise.resolve(outcome ?? cutShort));
  }

  receive({ type, payload }: HubNotice): void {
    const { attempt_id } = payload;
    const held = this.held.get(attempt_id);
    if (type === "attempt.cancel") held?.control?.abort(interruption("cancelled", "It was cancelled."));
    else if (type === "attempt.assign" && !held && !this.isDraining) this.accept(payload);
    else if (type === "attempt.assign" || type === "attempt.query")
      this.node.link.notify("attempt.ack", { attempt_id, known: !!held });
  }

  abortAll(): void {
    const reason = interruption("shutdown", `${this.node.nodeId} was shut down while it was running.`);
    for (const { control } of this.held.values()) control?.abort(reason);
  }

  async settled(stage: "finished" | "confirmed"): Promise<void> {
    await Promise.all([...this.held.values()].map((held) => held[stage]));
  }

  private accept(assignment: Assignment): void {
    const capability = this.capabilities.get(assignment.name);
    const isJournalled = capability?.offer.effect !== "pure";
    const control = new AbortController();
    this.hold(
      assignment.attempt_id,
      isJournalled,
      this.attempt(assignment, capability, isJournalled, control),
      control,
    );
  }

  private hold(id: string, isJournalled: boolean, finished: Promise<Outcome>, control?: AbortController): void {
    const confirmed = finished
      .then((outcome) => this.deliver(id, outcome))
      .then(() => {
        this.held.delete(id);
        return isJournalled ? this.journal.forget(id) : undefined;
      })
      .catch((error: unknown) => {
        if (!isClosed(error)) this.node.log.error(`could not hand in attempt ${id}: ${messageOf(error)}`);
      });
    this.held.set(id, { control, finished, confirmed });
  }

  private async attempt(
    assignment: Assignment,
    capability: Offered | undefined,
    isJournalled: boolean,
    control: AbortController,
  ): Promise<Outcome> {
    const { attempt_id } = assignment;
    try {
      if (!capability) throw new Error(`it does not offer ${assignment.name}`);
      // On disk before it starts: that is what lets the hub trust a node that says it never began.
      if (isJournalled) await this.journal.write(attempt_id, null);
    } catch (error) {
      return outcomeOfError(
        new TaskError(`${this.node.nodeId} could not start it: ${messageOf(error)}`, { class: "transient" }),
      );
    }
    this.node.link.notify("attempt.ack", { attempt_id });
    const task = new TaskContext(assignment, control, this.node);
    const ended = await this.slots
      .runExclusive(() => this.call(capability, assignment, task, control))
      .then(outcomeOfValue, outcomeOfError);
    const outcome = { ...ended, ...task.seal() };
    if (isJournalled) {
      await this.journal
        .write(attempt_id, outcome)
        .catch((error: unknown) => task.log.error(`cannot journal a result: ${messageOf(error)}`));
    }
    return outcome;
  }

  private async call(
    capability: Offered,
    { arguments: input, timeout_ms }: Assignment,
    task: TaskContext,
    control: AbortController,
  ): Promise<unknown> {
    const { clock } = this.node;
    const { signal } = control;
    signal.throwIfAborted();
    const timers =
      timeout_ms === undefined ? [] : [clock.after(timeout_ms, () => control.abort(timedOut("It ran", timeout_ms)))];
    try {
      return await new Promise((resolve, reject) => {
        signal.onabort = () => timers.push(clock.after(ABANDON_MS, reject as () => void));
        Promise.resolve(capability.call(input, task)).then(resolve, reject);
      });
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.onabort = null;
      for (const callOff of timers) callOff();
    }
  }

  private async deliver(attempt_id: string, { logText, ...outcome }: Outcome): Promise<void> {
    const { link, blobs } = this.node;
    // A result is worth more than its log.
    const log = logText ? await blobs.putText(logText).catch(() => undefined) : undefined;
    await link.request("attempt.result", { attempt_id, ...outcome, log });
  }
}

function isClosed(error: unknown): boolean {
  return error instanceof SpokesError && (error.code === "closed" || error.code === "unauthenticated");
}

import { nanoid } from "nanoid";
import type { Link } from "./connection.ts";
import { TaskError } from "./errors.ts";
import { idSequence } from "./ids.ts";
import type { Request } from "./messages.ts";
import type { TaskOptions } from "./values.ts";
import { hasEnded, waitingMarks } from "./views.ts";
import type { EventView, NodeView, RunSummary, RunView, TaskView, Waiting, WorkView } from "./views.ts";

export interface WaitOptions {
  /** Stops the waiting, not the work. */
  signal?: AbortSignal;
  /** Called when the work begins to wait for something new. */
  onWaiting?: (waiting: Waiting[]) => void;
}

export interface SubmitOptions extends TaskOptions {
  /** The same key with the same content gives the same task. */
  key?: string;
}

export type RunRequest = Omit<Request<"run.submit">, "wait"> & { key?: string };

export type EventFilter = Omit<Request<"events.read">, "wait"> & { follow?: boolean; signal?: AbortSignal };

// Every submission has a key, so that one sent again after a reconnect is stored once.
const nextKey = idSequence(() => nanoid(12));

/** The hub's operations. Within a handler, `attemptId` makes submitted tasks children of the running one. */
export class Client {
  constructor(
    protected readonly link: Link,
    private readonly attemptId?: string,
  ) {}

  /** Submits a task and returns its output, or throws a `TaskError`. */
  async call<Output = unknown>(
    capability: string,
    input: unknown = {},
    options: SubmitOptions & WaitOptions = {},
  ): Promise<Output> {
    const { signal, onWaiting, ...submission } = options;
    const first = await this.submitTask(capability, input, submission, true, signal);
    const task = await this.follow(first, { signal, onWaiting });
    if (task.error) throw new TaskError(task.error.message, task.error);
    return task.output as Output;
  }

  /** Returns once the task is stored. */
  submit(capability: string, input: unknown = {}, options: SubmitOptions = {}): Promise<TaskView> {
    return this.submitTask(capability, input, options, false);
  }

  /** Returns once the run is stored. */
  start({ key = nextKey(Date.now()), ...run }: RunRequest): Promise<RunView> {
    return this.link.request("run.submit", run, { key });
  }

  /** Starts a run and returns it when it has ended, however it ended. */
  async run({ key = nextKey(Date.now()), ...run }: RunRequest, options: WaitOptions = {}): Promise<RunView> {
    const first = await this.link.request("run.submit", { ...run, wait: true }, { key, signal: options.signal });
    return this.follow(first, options);
  }

  async wait(id: string, options: WaitOptions = {}): Promise<WorkView> {
    return this.follow(await this.link.request("wait", { id }, { signal: options.signal }), options);
  }

  get(id: string): Promise<WorkView> {
    return this.link.request("get", { id });
  }

  cancel(id: string): Promise<WorkView> {
    return this.link.request("cancel", { id });
  }

  retry(id: string, options: Omit<Request<"retry">, "id"> = {}): Promise<WorkView> {
    return this.link.request("retry", { id, ...options }, { key: nextKey(Date.now()) });
  }

  /** Accepts a run or item that needs review, if `commit` is still its commit. */
  approve(id: string, commit: string | null, reason?: string): Promise<RunView> {
    return this.link.request("approve", { id, commit, reason }, { key: nextKey(Date.now()) });
  }

  answer(id: string, answer: unknown): Promise<WorkView> {
    return this.link.request("answer", { id, answer }, { key: nextKey(Date.now()) });
  }

  async nodes(): Promise<NodeView[]> {
    return (await this.link.request("nodes.list", {})).nodes;
  }

  async runs(page: Request<"runs.list"> = {}): Promise<RunSummary[]> {
    return (await this.link.request("runs.list", page)).runs;
  }

  /** The history in order. The reader pulls page by page, so a reconnect leaves no gap. */
  async *events({ follow, signal, ...filter }: EventFilter = {}): AsyncGenerator<EventView> {
    for (let request = filter; ;) {
      const page = await this.link.request("events.read", { ...request, wait: follow }, { signal });
      yield* page.events;
      if (!follow && !page.more) return;
      request = { ...filter, after: page.cursor, tail: undefined };
    }
  }

  private submitTask(
    name: string,
    input: unknown,
    options: SubmitOptions,
    wait: boolean,
    signal?: AbortSignal,
  ): Promise<TaskView> {
    const { key = nextKey(Date.now()), ...routing } = options;
    const payload = { ...routing, name, arguments: input, attempt_id: this.attemptId, wait };
    return this.link.request("task.submit", payload, { key, signal });
  }

  private async follow<View extends WorkView>(first: View, { signal, onWaiting }: WaitOptions): Promise<View> {
    let view = first;
    while (!hasEnded(view.status)) {
      if (view.waiting.length > 0) onWaiting?.(view.waiting);
      view = (await this.link.request("wait", { id: view.id, seen: waitingMarks(view.waiting) }, { signal })) as View;
    }
    return view;
  }
}

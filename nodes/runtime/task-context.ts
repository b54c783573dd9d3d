import type { Logger } from "../../common/log.ts";
import { clip } from "../../common/text.ts";
import { Client } from "../../protocol/client.ts";
import { limits } from "../../protocol/limits.ts";
import type { Assignment } from "../../protocol/messages.ts";
import { addUsage, usage as usageSchema, type Usage } from "../../protocol/values.ts";
import type { Clock } from "./clock.ts";
import { runCommand, type Command, type CommandResult } from "./command.ts";
import type { Mirror } from "./git/mirror.ts";
import type { Workspace } from "./git/workspace.ts";
import type { Workspaces } from "./git/workspaces.ts";
import type { Launcher } from "./launcher.ts";
import { OutputLog } from "./output-log.ts";
import type { Blobs, Remote } from "./remote.ts";

const LIVE_OUTPUT_PAUSE_MS = 100;

/** What a node lends to each of its tasks. */
export interface NodeServices extends Remote {
  nodeId: string;
  /** The node's own folder, the same at every start. */
  directory: string;
  clock: Clock;
  log: Logger;
  launcher: Launcher;
  workspaces: Workspaces;
}

/** A handler's second argument: one attempt at a task, and the ways to report on it. */
export class TaskContext {
  /** The same in every attempt, so it can serve as an idempotency key towards another system. */
  readonly id: string;
  readonly attemptId: string;
  readonly runId?: string;
  readonly submitter: string;
  /** What an earlier attempt last gave to `saveCheckpoint`. */
  readonly checkpoint: unknown;
  private usage?: Usage;
  private output?: OutputLog;
  private unsentOutput = "";
  private questions = 0;
  private ownLog?: Logger;

  constructor(
    assignment: Assignment,
    private readonly control: AbortController,
    readonly node: NodeServices,
  ) {
    this.id = assignment.task_id;
    this.attemptId = assignment.attempt_id;
    this.runId = assignment.run_id;
    this.submitter = assignment.submitter;
    this.checkpoint = assignment.checkpoint;
  }

  /** Aborts on a cancel, a timeout or the node's shutdown. */
  get signal(): AbortSignal {
    return this.control.signal;
  }

  /** Its lines join the hub's log stream. */
  get log(): Logger {
    return (this.ownLog ??= this.node.log.child({ attempt_id: this.attemptId }));
  }

  /** Tasks submitted here belong to this one. It can also read its own run. */
  get hub(): Client {
    return new Client(this.node.link, this.attemptId);
  }

  get blobs(): Blobs {
    return this.node.blobs;
  }

  progress(message: string): void {
    this.node.link.notify("attempt.progress", {
      attempt_id: this.attemptId,
      message: clip(message, limits.messageChars),
    });
  }

  addUsage(usage: Usage): void {
    addUsage((this.usage ??= {}), usageSchema.parse(usage));
    this.node.link.notify("attempt.progress", { attempt_id: this.attemptId, usage: this.usage });
  }

  /** Resolves when the hub has stored it. */
  async saveCheckpoint(checkpoint: unknown): Promise<void> {
    await this.node.link.request(
      "attempt.progress",
      { attempt_id: this.attemptId, checkpoint },
      { signal: this.signal },
    );
  }

  /** The task shows as waiting for `input` until its caller answers. */
  async ask(question: string): Promise<unknown> {
    const asked = { attempt_id: this.attemptId, number: ++this.questions, question };
    return (await this.node.link.request("attempt.ask", asked, { signal: this.signal })).answer;
  }

  /** Adds to the attempt's output, which people can follow live and read afterwards. */
  write(text: string): void {
    (this.output ??= new OutputLog(limits.logChars)).append(text);
    if (this.unsentOutput === "") this.node.clock.after(LIVE_OUTPUT_PAUSE_MS, () => this.sendOutput());
    this.unsentOutput = (this.unsentOutput + text).slice(-limits.liveOutputChars);
  }

  /** Runs a process that cannot outlive the attempt. What it prints goes to `write`. */
  run(command: Command): Promise<CommandResult> {
    return runCommand(this.node.launcher, command, this.signal, (text) => this.write(text));
  }

  /** Lends a slot's directory to `work`, and to nobody else meanwhile. */
  withWorkspace<Value>(work: (workspace: Workspace) => Promise<Value>, preferredSlot?: number): Promise<Value> {
    return this.node.workspaces.lend(work, preferredSlot);
  }

  /** The node's copy of a repository, for what needs no checkout. */
  mirror(repo: { id: string; commit: string }): Promise<Mirror> {
    return this.node.workspaces.mirrorWith(repo);
  }

  /** What goes with the result. For the runtime. */
  seal(): { usage?: Usage; logText?: string } {
    this.sendOutput();
    return { usage: this.usage, logText: this.output?.text() };
  }

  private sendOutput(): void {
    if (this.unsentOutput !== "")
      this.node.link.notify("attempt.output", { attempt_id: this.attemptId, text: this.unsentOutput });
    this.unsentOutput = "";
  }
}

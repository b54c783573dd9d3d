// Every process that runs a repository's, a model's or an owner's code starts here, and nowhere else.
import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import { nanoid } from "nanoid";
import { TaskError } from "../../protocol/errors.ts";
import { killTagged, signalProcess, TAG_VARIABLE, taggedProcesses } from "./process-tags.ts";

export type Environment = Record<string, string | undefined>;

export const SANDBOXES = ["none"] as const;
export type SandboxName = (typeof SANDBOXES)[number];

/** How long a process has between SIGTERM and SIGKILL. */
export const STOP_GRACE_MS = 5000;

export interface Launch {
  /** A shell command line, or a program and its arguments. */
  command: string | readonly string[];
  directory: string;
  /** What the process is for, which decides what a sandbox lets it do. */
  phase: "setup" | "test" | "agent" | "exec";
  /** Folders that it must write to, besides `directory`. */
  writable?: string[];
  /** Laid over the node's environment. */
  env?: Environment;
}

export interface Child {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Its exit code as a shell would give it, once all that it started has been killed too. */
  exited: Promise<number>;
  stop(): Promise<void>;
  /** Returns a function that kills whatever the process has started from now until then. */
  watchDescendants(): () => void;
}

/** The node's own secrets, and what would tie a child to the git or npm command that started the node. */
const WITHHELD =
  /^(SPOKES_|GIT_(DIR|WORK_TREE|INDEX_FILE)$|npm_(package_|lifecycle_|config_local_prefix$)|INIT_CWD$|NODE_TEST_CONTEXT$)/;

export class Launcher {
  readonly environment: Environment;
  private readonly tag: string;
  private readonly children = new Set<Child>();

  /** `owner` is the node's folder. What an earlier life of that node left running is killed. */
  constructor(
    owner: string,
    readonly sandbox: SandboxName = "none",
    environment: Environment = process.env,
  ) {
    this.environment = Object.fromEntries(Object.entries(environment).filter(([name]) => !WITHHELD.test(name)));
    this.tag = `${hash("sha256", owner).slice(0, 16)}.`;
    killTagged(this.tag);
  }

  start({ command, directory, env }: Launch): Child {
    const tag = this.tag + nanoid();
    const [program = "", ...args] = typeof command === "string" ? ["/bin/sh", "-c", command] : command;
    const process = spawn(program, args, {
      cwd: directory,
      env: { ...this.environment, ...env, PWD: directory, [TAG_VARIABLE]: tag },
      detached: true,
    });
    const signalGroup = (signal: NodeJS.Signals): void => {
      if (process.pid !== undefined) signalProcess(-process.pid, signal);
    };
    // A process need not read its input.
    process.stdin.on("error", () => {});
    const exited = new Promise<number>((resolve, reject) => {
      process.on("error", (error) =>
        reject(new TaskError(`Cannot start ${program}: ${error.message}`, { code: "launch" })),
      );
      process.on("exit", (code, signal) => {
        signalGroup("SIGKILL");
        killTagged(tag);
        resolve(code ?? 128 + constants.signals[signal ?? "SIGKILL"]);
      });
    });
    const over = Promise.allSettled([exited]).then(() => this.children.delete(child));
    const child: Child = {
      stdin: process.stdin,
      stdout: process.stdout,
      stderr: process.stderr,
      exited,
      stop: async () => {
        if (!this.children.has(child)) return;
        signalGroup("SIGTERM");
        const impatience = setTimeout(() => signalGroup("SIGKILL"), STOP_GRACE_MS);
        await over;
        clearTimeout(impatience);
      },
      watchDescendants() {
        const before = new Set(taggedProcesses(tag));
        return () => killTagged(tag, before);
      },
    };
    this.children.add(child);
    return child;
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.children].map((child) => child.stop()));
  }
}

import { finished } from "node:stream/promises";
import { Writable } from "node:stream";
import { TaskError, type ErrorClass } from "../../protocol/errors.ts";
import type { Launch, Launcher } from "./launcher.ts";
import { OutputLog } from "./output-log.ts";

const EXCERPT_CHARS = 8000;
/** A process that escaped every kill could hold the pipes open for ever. */
const DRAIN_MS = 2000;

/** Tools then neither watch for changes nor ask questions. */
export const UNATTENDED = { CI: "true", NO_COLOR: "1" };

export interface Command extends Launch {
  /** Written to its standard input. */
  input?: string;
  /** Also gets its standard output, and is ended with it. */
  stdout?: Writable;
  /** Ends it when it has printed nothing for this long. */
  idleMs?: number;
  timeoutMs?: number;
}

export interface CommandResult {
  exitCode: number;
  /** The start and the end of both output streams. */
  excerpt: string;
  /** Which limit ended it, if one did. */
  endedBy?: "idle" | "timeout";
}

/** Runs a command to its end. An abort stops it, and then throws. */
export async function runCommand(
  launcher: Launcher,
  command: Command,
  signal: AbortSignal,
  write: (text: string) => void,
): Promise<CommandResult> {
  signal.throwIfAborted();
  const child = launcher.start(command);
  const excerpt = new OutputLog(EXCERPT_CHARS);
  let endedBy: CommandResult["endedBy"];
  const stop = (): void => void child.stop();
  const limit = (name: "idle" | "timeout", ms?: number): NodeJS.Timeout | undefined =>
    ms === undefined ? undefined : setTimeout(() => ((endedBy ??= name), stop()), ms);
  const [idle, timeout] = [limit("idle", command.idleMs), limit("timeout", command.timeoutMs)];
  const streams = [child.stdout, child.stderr];
  for (const stream of streams) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      idle?.refresh();
      excerpt.append(text);
      write(text);
    });
  }
  const drained = Promise.allSettled(streams.map((stream) => finished(stream)));
  const saved = command.stdout && finished(child.stdout.pipe(command.stdout, { end: false }), { readable: false });
  saved?.catch(stop);
  signal.addEventListener("abort", stop);
  child.stdin.end(command.input);
  try {
    const exitCode = await child.exited;
    const giveUp = setTimeout(() => streams.forEach((stream) => stream.destroy()), DRAIN_MS);
    await drained.finally(() => clearTimeout(giveUp));
    signal.throwIfAborted();
    return { exitCode, excerpt: excerpt.text(), endedBy };
  } finally {
    clearTimeout(idle);
    clearTimeout(timeout);
    signal.removeEventListener("abort", stop);
    command.stdout?.end();
    await saved;
  }
}

export function timedOut(what: string, ms: number): TaskError {
  return new TaskError(`${what} for ${ms / 1000} s, and was stopped.`, { code: "timeout", class: "interrupted" });
}

/** 75 is `EX_TEMPFAIL` of sysexits.h, by which a command asks to be tried again. */
export function classOfExit(exitCode: number): ErrorClass {
  return exitCode === 75 ? "transient" : "unknown";
}

/** For `Command.stdout`, where the text is wanted and not a file. */
export function textSink(take: (text: string) => void): Writable {
  return new Writable({
    decodeStrings: false,
    write(text: string, _encoding, done) {
      take(text);
      done();
    },
  });
}

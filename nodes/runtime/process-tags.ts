// A process that leaves its group still carries the environment it inherited, and can be found by that.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export const TAG_VARIABLE = "SPOKES_PROCESS";

/** The living processes whose tag starts with `prefix`. */
export function taggedProcesses(prefix: string): number[] {
  const mark = `${TAG_VARIABLE}=${prefix}`;
  if (process.platform !== "linux") {
    const listing = execFileSync("ps", ["-axEww", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: Infinity });
    return listing.split("\n").flatMap((line) => (line.includes(mark) ? [parseInt(line)] : []));
  }
  return readdirSync("/proc").flatMap((name) =>
    /^\d+$/.test(name) && environmentOf(name).includes(mark) ? [Number(name)] : [],
  );
}

function environmentOf(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/environ`, "latin1");
  } catch {
    // It has ended, or is another user's.
    return "";
  }
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended by itself.
  }
}

/** Looks again after each round, since a process can fork while it is being killed. */
export function killTagged(prefix: string, spared: ReadonlySet<number> = new Set()): void {
  const seen = new Set(spared);
  for (;;) {
    const fresh = taggedProcesses(prefix).filter((pid) => !seen.has(pid));
    if (fresh.length === 0) return;
    for (const pid of fresh) {
      seen.add(pid);
      signalProcess(pid, "SIGKILL");
    }
  }
}

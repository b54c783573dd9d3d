import { createWriteStream } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import type { Suite } from "../../protocol/capabilities.ts";
import { UNATTENDED, type CommandResult } from "../runtime/command.ts";
import type { Workspace } from "../runtime/git/workspace.ts";
import { runSetup, succeeded } from "../runtime/setup/setup.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import { runSuite, type SuiteResult } from "./results/suite.ts";

/** One run of the setup and test commands. */
export interface Observation extends SuiteResult {
  /** The start and the end of the log. */
  excerpt: string;
  setupFailed?: boolean;
  timedOutAfterMs?: number;
}

/** The workspace must hold a clean checkout. */
export async function observe(
  { setup, test, reports }: Suite,
  workspace: Workspace,
  task: TaskContext,
  timeoutMs: number,
): Promise<Observation> {
  const { directory } = workspace;
  const describe = ({
    exitCode,
    excerpt,
    endedBy,
  }: CommandResult): Pick<Observation, "exitCode" | "excerpt" | "timedOutAfterMs"> => ({
    exitCode,
    // Paths from the repository's root mean the same on the agent's machine.
    excerpt: stripVTControlCharacters(excerpt).replaceAll(`file://${directory}/`, "").replaceAll(`${directory}/`, ""),
    timedOutAfterMs: endedBy && timeoutMs,
  });
  const prepared = setup ? await runSetup(task, workspace, setup, timeoutMs) : undefined;
  if (prepared && !succeeded(prepared))
    return { ...describe(prepared), setupFailed: true, runners: [], tests: [], problems: [] };
  const scratch = await workspace.freshScratch();
  let ran!: CommandResult;
  const suite = await runSuite({
    directory,
    scratch,
    reports,
    env: { ...task.node.launcher.environment, ...UNATTENDED },
    async run(env, stdoutFile) {
      const stdout = createWriteStream(stdoutFile);
      return (ran = await task.run({
        command: test,
        directory,
        phase: "test",
        writable: [scratch],
        env,
        stdout,
        timeoutMs,
      }));
    },
  });
  return { ...suite, ...describe(ran) };
}

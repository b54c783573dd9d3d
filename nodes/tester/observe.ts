import { createWriteStream } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import type { RunTestsInput } from "../../protocol/capabilities.ts";
import type { CommandResult } from "../runtime/command.ts";
import type { Workspace } from "../runtime/git/workspace.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import { runSuite } from "./results/suite.ts";
import type { Observation } from "./verdict.ts";

/** Runners then neither watch for changes nor ask questions. */
const UNATTENDED = { CI: "true", NO_COLOR: "1" };

/** Runs setup and tests in a clean checkout of the commit. */
export async function observe(
  input: RunTestsInput,
  workspace: Workspace,
  task: TaskContext,
  timeoutMs: number,
): Promise<Observation> {
  const { repo, setup, test, reports } = input;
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
  await workspace.checkout(await task.mirror(repo), repo.commit);
  if (setup) {
    const prepared = await task.run({ command: setup, directory, phase: "setup", env: UNATTENDED, timeoutMs });
    if (prepared.exitCode !== 0 || prepared.endedBy)
      return { ...describe(prepared), setupFailed: true, runners: [], tests: [], problems: [] };
  }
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

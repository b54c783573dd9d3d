import {
  mergeCommitsInput,
  runTestsInput,
  type RunTestsInput,
  type RunTestsOutput,
} from "../../protocol/capabilities.ts";
import type { Capabilities } from "../runtime/capability.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import { mergeCommits } from "./merge.ts";
import { observe } from "./observe.ts";
import { judge } from "./verdict.ts";

const DEFAULT_TIMEOUT_MS = 30 * 60_000;

/** `timeoutMs` holds for the setup command and for the test command, each. */
export function testerCapabilities({ timeoutMs = DEFAULT_TIMEOUT_MS }: { timeoutMs?: number } = {}): Capabilities {
  const runTests = async (input: RunTestsInput, task: TaskContext): Promise<RunTestsOutput> => {
    const output = judge(
      input.repo.commit,
      await task.withWorkspace((workspace) => observe(input, workspace, task, timeoutMs)),
    );
    task.progress(`${output.commit.slice(0, 10)}: ${output.summary}`);
    return output;
  };
  return {
    run_tests: {
      description:
        "Runs a test command on one exact commit, in a clean checkout, and gives the verdict and the failing tests.",
      effect: "pure",
      input: runTestsInput,
      handler: runTests,
    },
    merge_commits: {
      description: "Merges commits of one repository into one, or names the files in which they conflict.",
      effect: "pure",
      input: mergeCommitsInput,
      handler: mergeCommits,
    },
  };
}

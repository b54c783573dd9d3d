import { integrateCommitsInput, runTestsInput } from "../../protocol/capabilities.ts";
import type {
  IntegrateCommitsInput,
  Integration,
  RunTestsInput,
  RunTestsOutput,
  Suite,
} from "../../protocol/capabilities.ts";
import type { RepoRef } from "../../protocol/values.ts";
import type { Capabilities } from "../runtime/capability.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import { Bench } from "./bench.ts";
import { gate } from "./gate/gate.ts";
import { Integrator } from "./integrator.ts";

const DEFAULT_TIMEOUT_MS = 30 * 60_000;

const ALREADY_FAILING =
  "That is before any change, and no item is ready until these pass. If they may go on failing, cancel, and list them with --known-failure.";

/** `timeoutMs` holds for each run of the setup command and of the test command. */
export function testerCapabilities({ timeoutMs = DEFAULT_TIMEOUT_MS }: { timeoutMs?: number } = {}): Capabilities {
  const atBench = <Value>(
    task: TaskContext,
    repo: RepoRef,
    suite: Suite,
    work: (bench: Bench) => Promise<Value>,
  ): Promise<Value> =>
    task.withWorkspace(async (workspace) =>
      work(new Bench(task, workspace, await task.mirror(repo), suite, timeoutMs)),
    );

  const runTests = async (input: RunTestsInput, task: TaskContext): Promise<RunTestsOutput> => {
    const trial = {
      ...input,
      commit: input.repo.commit,
      wantsProof: input.bases.length === 1,
      mustChange: input.must_change,
    };
    const output = await atBench(task, input.repo, input, (bench) => gate(bench, trial));
    const said = `${output.commit.slice(0, 10)}: ${output.summary}`;
    if (output.verdict === "failed" && input.bases.length === 0 && task.runId)
      task.log.warn(`${said} ${ALREADY_FAILING}`);
    else task.progress(said);
    return output;
  };

  const integrate = (input: IntegrateCommitsInput, task: TaskContext): Promise<Integration> =>
    atBench(task, { id: input.repo_id, commit: input.onto.commit }, input, (bench) =>
      new Integrator(bench, input).run(),
    );

  return {
    run_tests: {
      description:
        "Runs a test command on one exact commit in a clean checkout, and compares it test by test with its base.",
      effect: "pure",
      input: runTestsInput,
      handler: runTests,
    },
    integrate_commits: {
      description:
        "Merges commits into one that passes the tests. Leaves out what breaks the others, and stops at a conflict.",
      effect: "pure",
      input: integrateCommitsInput,
      handler: integrate,
    },
  };
}

import { existsSync } from "node:fs";
import { parseConfig, readTextFile } from "../common/config.ts";
import { workflowFile } from "../hub/core/workflow/checking.ts";
import { pinWorkflows } from "../hub/core/workflow/pinning.ts";
import { builtInWorkflows } from "../hub/workflows/built-in.ts";

export interface ChosenWorkflow {
  /** What to submit: a name or a definition. */
  workflow: string | Record<string, unknown>;
  /** All that it, or a workflow below it, can call. */
  capabilities: string[];
  declares(input: string): boolean;
}

/** A file is checked here, where its errors can have line numbers. */
export async function chooseWorkflow(nameOrFile: string): Promise<ChosenWorkflow> {
  const builtIn = builtInWorkflows();
  const isFile = !Object.hasOwn(builtIn, nameOrFile) && (existsSync(nameOrFile) || /[./\\]/.test(nameOrFile));
  const workflow = isFile ? parseConfig(await readTextFile(nameOrFile), nameOrFile, workflowFile) : nameOrFile;
  const { name, pinned } = pinWorkflows(workflow, builtIn);
  const calls = Object.values(pinned).flatMap(({ steps }) => Object.values(steps).flatMap(({ call }) => call ?? []));
  return {
    workflow,
    capabilities: [...new Set(calls)],
    declares: (input) => Object.hasOwn(pinned[name]?.inputs ?? {}, input),
  };
}

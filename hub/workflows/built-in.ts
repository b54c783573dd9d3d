import { readdirSync, readFileSync } from "node:fs";
import { parseConfig } from "../../common/config.ts";
import { workflowFile } from "../core/workflow/checking.ts";
import type { Workflow } from "../core/workflow/definition.ts";
import { workflowsIn } from "../core/workflow/pinning.ts";

export function builtInWorkflows(): Record<string, Workflow> {
  const directory = new URL(".", import.meta.url);
  const files = readdirSync(directory).filter((name) => name.endsWith(".yaml"));
  const parsed = files.map((name) => parseConfig(readFileSync(new URL(name, directory), "utf8"), name, workflowFile));
  return Object.fromEntries(parsed.flatMap((file) => Object.entries(workflowsIn(file))));
}

import { didYouMean } from "../../../common/nearest.ts";
import { SpokesError } from "../../../protocol/errors.ts";
import { describeProblem } from "../../../protocol/values.ts";
import { checkSize } from "../units.ts";
import { workflowFile, type WorkflowFile } from "./checking.ts";
import type { Workflow } from "./definition.ts";
import { dependencyOrder } from "./graph.ts";

export function workflowsIn({ name, workflows, ...main }: WorkflowFile): Record<string, Workflow> {
  return { ...workflows, [name]: main };
}

/** Collects all that a run can come to use, so that a later upgrade of the hub does not change it midway. */
export function pinWorkflows(
  chosen: string | object,
  builtIn: Record<string, Workflow>,
): { name: string; pinned: Record<string, Workflow> } {
  if (typeof chosen === "string") return { name: chosen, pinned: reachableFrom(chosen, builtIn) };
  checkSize("The workflow", chosen);
  const { data: file, error } = workflowFile.safeParse(chosen);
  if (error) throw new SpokesError("invalid", `The workflow is not valid. ${describeProblem(error)}`);
  return { name: file.name, pinned: reachableFrom(file.name, { ...builtIn, ...workflowsIn(file) }) };
}

function reachableFrom(first: string, known: Record<string, Workflow>): Record<string, Workflow> {
  const { order, cycle } = dependencyOrder([first], (name) => {
    if (!Object.hasOwn(known, name))
      throw new SpokesError("not_found", `There is no workflow "${name}".${didYouMean(name, Object.keys(known))}`);
    return Object.values(known[name]!.steps).flatMap((step) => step.workflow ?? []);
  });
  if (cycle)
    throw new SpokesError(
      "invalid",
      `Workflows may not call each other in a cycle: ${cycle.join(" -> ")}. Use repeat.`,
    );
  return Object.fromEntries(order.map((name) => [name, known[name]!]));
}

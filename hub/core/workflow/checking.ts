// The mistakes in a workflow that its shape alone does not show. All are found before anything runs.
import { z } from "zod";
import { configObject } from "../../../common/config.ts";
import { didYouMean } from "../../../common/nearest.ts";
import { name } from "../../../protocol/values.ts";
import { TASK_OPTIONS, workflow, type Step, type Workflow } from "./definition.ts";
import { conditionSource, expressionsIn, fieldsRead, problemWith } from "./expressions.ts";
import { dependencyOrder } from "./graph.ts";

type Path = (string | number)[];
type Report = (path: Path, message: string) => void;

/** A workflow with a name, and the child workflows that it brings along. */
export const workflowFile = configObject({
  name: name.default("workflow"),
  ...workflow.shape,
  workflows: z.record(name, workflow.superRefine(checkWorkflow)).default({}),
}).superRefine(checkWorkflow);

export type WorkflowFile = z.infer<typeof workflowFile>;

function checkWorkflow(checked: Workflow, context: z.RefinementCtx): void {
  if (context.issues.length > 0) return;
  const report: Report = (path, message) => context.addIssue({ code: "custom", path, message });
  const steps = new Map(Object.entries(checked.steps));
  for (const [stepName, step] of steps)
    checkStep(step, [...steps.keys()], (path, message) => report(["steps", stepName, ...path], message));
  if (context.issues.length > 0) return;
  const needsOf = (stepName: string): string[] => steps.get(stepName)!.needs;
  const { cycle } = dependencyOrder(steps.keys(), needsOf);
  if (cycle)
    return report(["steps", cycle[0]!, "needs"], `the steps need each other in a cycle: ${cycle.join(" -> ")}`);
  for (const [stepName, step] of steps) {
    const earlier = dependencyOrder(step.needs, needsOf).order;
    checkExpressions(checked, earlier, { ...step, description: undefined }, ["steps", stepName], report);
  }
  checkExpressions(checked, [...steps.keys()], checked.output, ["output"], report);
}

function checkStep(step: Step, stepNames: string[], report: Report): void {
  if ([step.call, step.workflow, step.set].filter((action) => action !== undefined).length !== 1) {
    report([], "a step has exactly one of call, workflow and set");
  }
  if (step.set !== undefined && step.repeat) report(["repeat"], "a set step cannot repeat");
  if (step.shared && step.repeat) report(["shared"], "a step that repeats cannot be shared");
  if (step.when === "failure" && step.needs.length === 0)
    report(["when"], "a failure branch lists the steps that it watches under needs");
  for (const option of TASK_OPTIONS) {
    if (step.call === undefined && option !== "priority" && step[option] !== undefined)
      report([option], "applies only to a call step");
  }
  for (const need of step.needs) {
    if (!stepNames.includes(need)) report(["needs"], `there is no step "${need}".${didYouMean(need, stepNames)}`);
  }
}

/** The places whose whole text is an expression. */
const CONDITION = /^steps\.\w+\.(if|repeat\.until|expect\.\d+\.that)$/;

function checkExpressions(checked: Workflow, earlier: string[], value: unknown, path: Path, report: Report): void {
  if (typeof value === "object" && value !== null) {
    for (const [key, inner] of Object.entries(value)) {
      checkExpressions(checked, earlier, inner, [...path, Array.isArray(value) ? Number(key) : key], report);
    }
  }
  if (typeof value !== "string") return;
  const sources = CONDITION.test(path.join(".")) ? [conditionSource(value)] : expressionsIn(value);
  if (sources.length === 0 && value.includes("${{"))
    report(path, "an expression is opened with ${{ and never closed with }}");
  for (const source of sources) {
    const problem = problemWith(source) ?? unknownName(checked, earlier, source);
    if (problem) report(path, problem);
  }
}

function unknownName({ steps, inputs }: Workflow, earlier: string[], source: string): string | undefined {
  const step = fieldsRead(source, "steps").find((read) => !earlier.includes(read));
  if (step !== undefined) {
    if (Object.hasOwn(steps, step)) return `reads step "${step}", which may not have ended. List it under needs.`;
    return `there is no step "${step}".${didYouMean(step, Object.keys(steps))}`;
  }
  const input = inputs && fieldsRead(source, "input").find((read) => !Object.hasOwn(inputs, read));
  return input && `there is no input "${input}".${didYouMean(input, Object.keys(inputs))}`;
}

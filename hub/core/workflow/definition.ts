// The workflow format. docs/workflows.md describes it for users.
import { z } from "zod";
import { configObject } from "../../../common/config.ts";
import { limits } from "../../../protocol/limits.ts";
import { jsonValue, name, taskOptions } from "../../../protocol/values.ts";

const identifier = z.string().refine((text) => /^[A-Za-z]\w{0,63}$/.test(text) && !(text in Object.prototype));

function namedBy<Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> {
  return z.record(identifier, value, {
    error: ({ code }) =>
      code === "invalid_key" ? "a name starts with a letter, and has only letters, digits and underscores" : undefined,
  });
}

/** A value as it is, or an expression that gives it. */
function templated<Value extends z.ZodType>(value: Value): z.ZodType<z.output<Value> | string> {
  return z.union([value, z.string().includes("${{")], { error: ({ errors }) => errors?.[0]?.[0]?.message });
}

const condition = z.union([z.string(), z.boolean().transform(String)]);

export const repeatLimit = z.int().min(1).max(limits.repeats);

export const TASK_OPTIONS = taskOptions.keyof().options;

const templatedTaskOptions = Object.fromEntries(
  TASK_OPTIONS.map((option) => [option, templated(taskOptions.shape[option]).optional()]),
) as Record<(typeof TASK_OPTIONS)[number], z.ZodOptional<z.ZodType>>;

const step = configObject({
  description: z.string().optional(),
  needs: z.union([z.array(z.string()), z.string().transform((one) => [one])]).default([]),
  when: z.enum(["success", "no_failure", "failure", "always"]).default("success"),
  if: condition.optional(),
  call: name.optional(),
  workflow: name.optional(),
  set: jsonValue.optional(),
  with: jsonValue.default({}),
  for_each: templated(z.array(jsonValue)).optional(),
  repeat: configObject({ max: templated(repeatLimit), until: condition.optional() }).optional(),
  expect: z
    .array(
      configObject({ that: condition, else: z.string(), as: z.enum(["failed", "needs_review"]).default("failed") }),
    )
    .default([]),
  shared: z.boolean().default(false),
  allow_failure: z.boolean().default(false),
  ...templatedTaskOptions,
});

export const workflow = configObject({
  description: z.string().optional(),
  /** An input with no default is required. Without this key, any input is taken. */
  inputs: namedBy(
    configObject({ description: z.string().optional(), default: jsonValue.optional() }).nullable(),
  ).optional(),
  steps: namedBy(step).refine((steps) => {
    const count = Object.keys(steps).length;
    return count > 0 && count <= limits.workflowSteps;
  }, `a workflow has 1 to ${limits.workflowSteps} steps`),
  output: namedBy(jsonValue).default({}),
});

export type Step = z.infer<typeof step>;
export type Workflow = z.infer<typeof workflow>;

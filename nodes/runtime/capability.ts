import { Validator } from "@cfworker/json-schema";
import { z } from "zod";
import { SpokesError, TaskError } from "../../protocol/errors.ts";
import { capabilityOffer, describeProblem, type CapabilityOffer, type Effect } from "../../protocol/values.ts";
import type { TaskContext } from "./task-context.ts";

// oxlint-disable-next-line typescript/no-explicit-any -- without a schema, only the handler knows its input
export interface Capability<Input = any> {
  description?: string;
  /** `pure`: repeat freely. `costly`: repeat only after the lease ends. `external`, the default: a person decides. */
  effect?: Effect;
  /** A zod schema or a JSON Schema. Input that does not fit never reaches the handler. */
  input?: z.ZodType<Input> | Record<string, unknown>;
  /** Returns the output, any JSON value. */
  handler(input: Input, task: TaskContext): unknown;
}

export type Capabilities = Record<string, Capability>;

export interface Offered {
  offer: CapabilityOffer;
  call(input: unknown, task: TaskContext): unknown;
}

export function prepareCapability(name: string, capability: Capability): Offered {
  const { description, effect, input } = capability;
  const isZod = input instanceof z.ZodType;
  const input_schema = isZod ? z.toJSONSchema(input, { io: "input", unrepresentable: "any" }) : input;
  const { data: offer, error } = capabilityOffer.safeParse({ name, description, effect, input_schema });
  if (error || typeof capability.handler !== "function") {
    throw new SpokesError(
      "invalid",
      `Capability "${name}": ${error ? describeProblem(error) : "it needs a handler function"}.`,
    );
  }
  const refuse = (problem: string): never => {
    throw new TaskError(`The input does not fit ${name}. ${problem}`, { code: "invalid_input" });
  };
  const validator = input && !isZod ? new Validator(input, "2020-12") : undefined;
  const read = (value: unknown): unknown => {
    if (isZod) {
      const parsed = input.safeParse(value);
      return parsed.success ? parsed.data : refuse(describeProblem(parsed.error));
    }
    const problem = validator?.validate(value).errors.at(-1);
    return problem ? refuse(`${problem.instanceLocation}: ${problem.error}`) : value;
  };
  return { offer, call: (value, task) => capability.handler(read(value), task) };
}

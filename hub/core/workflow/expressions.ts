// Expressions are CEL, which cannot loop for ever or reach outside the values that it is given.
import { createContext, Script } from "node:vm";
import { Environment, Optional, type ASTNode, type ParseResult } from "@marcbachmann/cel-js";
import { asText } from "../../../common/text.ts";
import { messageOf, SpokesError } from "../../../protocol/errors.ts";
import { planProblem } from "./items.ts";

const VARIABLES = [
  "input",
  "steps",
  "run",
  "item",
  "index",
  "dependencies",
  "iteration",
  "previous",
  "replaced",
  "output",
] as const;

export type Scope = Partial<Record<(typeof VARIABLES)[number], unknown>>;

const environment = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true });
for (const variable of VARIABLES) environment.registerVariable(variable, "dyn");
environment.registerFunction("plan_problem(dyn): string", (items: unknown) => planProblem(items));
environment.registerFunction("union(list): list", (lists: unknown[][]) => [...new Set(lists.flat())]);
environment.registerFunction("sum(list): double", (numbers: unknown[]) =>
  numbers.reduce<number>((total, each) => total + Number(each), 0),
);

// JSON has one kind of number, which CEL takes for a double. Without these, `input.count + 1` would be an error.
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
};
for (const [sign, apply] of Object.entries(ARITHMETIC)) {
  for (const operands of [`double ${sign} int`, `int ${sign} double`]) {
    environment.registerOperator(`${operands}: double`, (a: number | bigint, b: number | bigint) =>
      apply(Number(a), Number(b)),
    );
  }
}

const EMBEDDED = /\$\{\{(.*?)\}\}/gs;
/** Loops within loops can take long enough to hold up the whole hub. */
const SEVERAL_LOOPS = /(\b(all|exists|exists_one|map|filter)\s*\([^]*){2}/;
const LONGEST_MS = 1000;
const CALL = new Script("call()");
const watched = createContext();
const MOST_COMPILED = 10_000;
const compiled = new Map<string, ParseResult>();

function compile(source: string): ParseResult {
  let program = compiled.get(source);
  if (!program) {
    if (compiled.size >= MOST_COMPILED) compiled.clear();
    compiled.set(source, (program = environment.parse(source)));
  }
  return program;
}

function explain(source: string, error: unknown): string {
  return `${messageOf(error).split("\n", 1)[0]}, in "${source.trim().replace(/\s+/g, " ")}"`;
}

/** The expression of a string that is one `${{ }}` and nothing else. Its value then keeps its type. */
function soleExpression(text: string): string | undefined {
  const trimmed = text.trim();
  return trimmed.lastIndexOf("${{") === 0 && trimmed.endsWith("}}") ? trimmed.slice(3, -2) : undefined;
}

function asJson(_key: string, given: unknown): unknown {
  const value: unknown = given instanceof Optional ? given.orValue(null) : given;
  if (value instanceof Map) return Object.fromEntries(value);
  return typeof value === "bigint" ? Number(value) : value;
}

/** The library tells an object's type by its `constructor`, so one that has such a key must be a Map. */
function asMaps(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asMaps);
  if (typeof value !== "object" || value === null) return value;
  return new Map(Object.entries(value).map(([key, inner]) => [key, asMaps(inner)]));
}

function execute(source: string, scope: Scope): unknown {
  const program = compile(source);
  const run = (values: Scope): unknown => {
    if (!SEVERAL_LOOPS.test(source)) return program(values);
    // `vm` is here for its timeout alone: all that it runs is this one call.
    return CALL.runInContext(Object.assign(watched, { call: (): unknown => program(values) }), { timeout: LONGEST_MS });
  };
  try {
    return run(scope);
  } catch (error) {
    if (!messageOf(error).startsWith("Unsupported type")) throw error;
    return run(Object.fromEntries(asMaps(scope) as Map<string, unknown>));
  }
}

function evaluate(source: string, scope: Scope): unknown {
  try {
    return JSON.parse(JSON.stringify(execute(source, scope) ?? null, asJson));
  } catch (error) {
    throw new SpokesError("invalid", explain(source, error));
  }
}

/** Fills in every `${{ }}` of a JSON value. What an expression gives is data, and is never searched for more. */
export function render(template: unknown, scope: Scope): unknown {
  if (Array.isArray(template)) return template.map((each) => render(each, scope));
  if (typeof template === "object" && template !== null) {
    return Object.fromEntries(Object.entries(template).map(([key, each]) => [key, render(each, scope)]));
  }
  if (typeof template !== "string") return template;
  const sole = soleExpression(template);
  if (sole !== undefined) return evaluate(sole, scope);
  return template.replace(EMBEDDED, (_, source: string) => asText(evaluate(source, scope)));
}

/** A condition is an expression, with or without the braces. */
export function conditionSource(condition: string): string {
  return soleExpression(condition) ?? condition;
}

export function holds(condition: string, scope: Scope): boolean {
  const source = conditionSource(condition);
  const value = evaluate(source, scope);
  if (typeof value !== "boolean")
    throw new SpokesError("invalid", explain(source, `${JSON.stringify(value)} is neither true nor false`));
  return value;
}

export function expressionsIn(text: string): string[] {
  const sole = soleExpression(text);
  return sole === undefined ? [...text.matchAll(EMBEDDED)].map(([, source]) => source!) : [sole];
}

export function problemWith(source: string): string | undefined {
  const { error } = environment.check(source);
  return error && explain(source, error);
}

/** The names that follow `variable.` in a valid expression. */
export function fieldsRead(source: string, variable: keyof Scope): string[] {
  const visit = (node: unknown): string[] => {
    if (Array.isArray(node)) return node.flatMap(visit);
    if (typeof node !== "object" || node === null || !("op" in node)) return [];
    const { op, args } = node as ASTNode;
    if ((op === "." || op === ".?") && args[0].op === "id") return args[0].args === variable ? [args[1]] : [];
    return visit(args);
  };
  return visit(compile(source).ast);
}

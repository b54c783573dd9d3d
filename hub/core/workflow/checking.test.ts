import { expect, test } from "vitest";
import { parseConfig } from "../../../common/config.ts";
import { builtInWorkflows } from "../../workflows/built-in.ts";
import { workflowFile } from "./checking.ts";
import { pinWorkflows } from "./pinning.ts";

const load = (text) => pinWorkflows(parseConfig(text, "flow.yaml", workflowFile), builtInWorkflows());

test.for([
  ["steps:\n  a:\n    cal: x", 'flow.yaml:3: steps.a: unknown key "cal". Did you mean "call"?'],
  ["steps:\n  a:\n    with: 1", "flow.yaml:2: steps.a: a step has exactly one of call, workflow and set"],
  [
    "steps:\n  build: {call: x}\n  b:\n    call: x\n    needs: biuld",
    'flow.yaml:5: steps.b.needs: there is no step "biuld". Did you mean "build"?',
  ],
  ["steps:\n  a: {call: x, needs: b}\n  b: {call: x, needs: a}", "cycle: a -> b -> a"],
  [
    "steps:\n  a: {call: x}\n  b:\n    call: x\n    with: ${{ steps.a.output }}",
    'flow.yaml:5: steps.b.with: reads step "a", which may not have ended',
  ],
  ["steps:\n  a:\n    call: x\n    if: process.exit(1)", "flow.yaml:4: steps.a.if: Unknown variable: process"],
  ["steps:\n  a:\n    call: x\n    with: ${{ 1 +", "never closed"],
  ["inputs: {name: }\nsteps:\n  a:\n    set: ${{ input.nmae }}", 'there is no input "nmae". Did you mean "name"?'],
  ["steps:\n  a:\n    call: x\n    repeat: {max: 5000}", "flow.yaml:4: steps.a.repeat.max: Too big"],
  ["steps:\n  my-step: {call: x}", "letters, digits and underscores"],
  ["steps:\n  constructor: {call: x}", "flow.yaml:2"],
  ["steps:\n  a: {workflow: itme}", 'There is no workflow "itme". Did you mean "item"?'],
  ["name: loop\nsteps:\n  a: {workflow: loop}", "cycle: loop -> loop"],
  ["steps:\n  a:\n    call: x\n    if: !input.skip", "Put quotes around"],
  ["", "steps"],
])("refuses %j", ([text, message]) => {
  expect(() => load(text)).toThrow(message);
});

test("a run pins the workflows that it can reach, and no others", () => {
  expect(Object.keys(load("\uFEFFsteps:\r\n  a:\r\n    workflow: item\r\n").pinned).toSorted()).toEqual([
    "integration",
    "integration-pass",
    "item",
    "round",
    "workflow",
  ]);
});

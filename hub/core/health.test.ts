import { expect, test } from "vitest";
import { builtInWorkflows } from "../workflows/built-in.ts";
import { DEFAULT_TIMING } from "./settings.ts";
import { bench } from "./testing/bench.ts";

const CODER = { generate_code: "costly" };

test("a spent quota moves the work to another node, and uses up no attempt", () => {
  const hub = bench();
  const [spent, other] = ["spent", "other"].map((name) => hub.node(name, CODER));
  const id = hub.submit("generate_code", { max_attempts: 1 });
  spent.fail(spent.assigned()[0], { class: "rate_limit", retry_after_ms: 3_600_000 });
  other.succeed(other.assigned()[0]);
  for (const _ of [1, 2]) hub.submit("generate_code");
  expect([hub.get(id).status, spent.assigned().length]).toEqual(["succeeded", 1]);
});

test("a lost login takes the node out and says why, until it is started again", () => {
  const hub = bench();
  const node = hub.node("coder", CODER);
  const id = hub.submit("generate_code", { max_attempts: 1 });
  node.fail(node.assigned()[0], { class: "node_out", message: "Log in." });
  expect(hub.get(id).waiting).toMatchObject([{ reason: "no_node", message: "coder is out: Log in." }]);
  expect(hub.client.send("nodes.list").nodes).toMatchObject([
    { status: "offline", trouble: { kind: "out", cause: "Log in." } },
  ]);
  expect([
    hub.node("coder", CODER).assigned().length,
    hub.node("coder", CODER, { fresh: true }).assigned().length,
  ]).toEqual([0, 1]);
});

test("work that fails on one agent goes to another, and three failures in a row trip the breaker", () => {
  const hub = bench();
  const [broken, sound] = ["broken", "sound"].map((name) => hub.node(name, CODER));
  const ids = Array.from({ length: 10 }, () => hub.submit("generate_code"));
  for (let round = 0; round < 12; round++) {
    for (const attempt of broken.assigned()) broken.fail(attempt, { class: "unknown" });
    for (const attempt of sound.assigned()) sound.succeed(attempt);
    hub.pass(1000);
  }
  expect([ids.map((id) => hub.get(id).status), broken.assigned().length]).toEqual([ids.map(() => "succeeded"), 3]);
  hub.pass(DEFAULT_TIMING.probeMs);
  for (const _ of [1, 2]) hub.submit("generate_code");
  expect(broken.assigned()).toHaveLength(4);
});

test("a tripped node still works when it is the only one", () => {
  const hub = bench();
  const node = hub.node("only", CODER);
  for (let count = 0; count < 5; count++) {
    hub.submit("generate_code");
    node.fail(node.assigned()[count], { class: "unknown" });
  }
  expect(hub.client.send("nodes.list").nodes[0].trouble.kind).toBe("tripped");
});

test("a first try waits for the cheap tier, unless that is resting", () => {
  const hub = bench();
  const [dear, cheap] = [hub.node("dear", CODER, { tier: 3 }), hub.node("cheap", CODER)];
  for (const _ of [1, 2]) hub.submit("generate_code", { tier: 1 });
  expect([cheap.assigned().length, dear.assigned().length]).toEqual([1, 0]);
  cheap.fail(cheap.assigned()[0], { class: "rate_limit" });
  expect(dear.assigned()).toHaveLength(1);
});

test("the built-in flow moves up a tier after a failed round, and stops when a fix returns to earlier files", () => {
  const hub = bench({ workflows: builtInWorkflows() });
  const [cheap, dear] = [hub.node("cheap", CODER), hub.node("dear", CODER, { tier: 2 })];
  const tester = hub.node("tester", { run_tests: "pure" });
  const commit = "a".repeat(40);
  const input = { repo: { id: "r", commit }, test: "t", items: [{ id: "1", title: "x", task: "x" }] };
  const { id } = hub.client.send("run.submit", { workflow: "requirement", input });
  for (const [coder, tree] of [
    [cheap, "one"],
    [dear, "two"],
    [dear, "one"],
  ]) {
    tester.succeed(tester.assigned().at(-1), { verdict: "failed", summary: "It failed.", feedback: "", results: null });
    coder.succeed(coder.assigned().at(-1), { files: ["f"], commit, tree, conversation: { node: "cheap" } });
  }
  expect(hub.get(id).items).toMatchObject([
    { status: "failed", fix_rounds: 2, reasons: [expect.stringContaining("same files as an earlier round")] },
  ]);
});

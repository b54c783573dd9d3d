import { describe, expect, test } from "vitest";
import { DEFAULT_TIMING } from "./settings.ts";
import { bench } from "./testing/bench.ts";

const { leaseMs, ackMs } = DEFAULT_TIMING;

function started(effect, options = {}, setup = {}) {
  const hub = bench(setup);
  const node = hub.node("first", { work: effect });
  const id = hub.submit("work", options);
  const [attempt] = node.assigned();
  node.ack(attempt);
  return { hub, node, id, attempt };
}

describe("errors by class", () => {
  test.for([
    ["pure", "permanent", "failed"],
    ["pure", "unknown", "queued"],
    ["costly", "unknown", "failed"],
    ["costly", "interrupted", "queued"],
    ["external", "unknown", "failed"],
    ["external", "transient", "queued"],
    ["external", "interrupted", "waiting"],
  ])("a %s task after a %s error is %s", ([effect, errorClass, status]) => {
    const { hub, node, id, attempt } = started(effect);
    node.fail(attempt, { class: errorClass });
    expect(hub.get(id).status).toBe(status);
  });

  test.for([
    [0, [500, 1000]],
    [1, [1000, 2000]],
  ])("retries back off with jitter, are each logged, and end (random %d)", ([random, delays]) => {
    const { hub, node, id } = started("pure", {}, { random: () => random });
    for (const [round, delayMs] of delays.entries()) {
      node.fail(node.assigned().at(-1), { class: "transient" });
      hub.pass(delayMs - 1);
      expect(node.assigned()).toHaveLength(round + 1);
      hub.pass(1);
    }
    node.fail(node.assigned()[2], { class: "transient" });
    expect(hub.get(id)).toMatchObject({ status: "failed", attempts: { length: 3 } });
    expect(hub.events.filter(({ type }) => type === "task.retrying").map(({ data }) => data.delay_ms)).toEqual(delays);
  });

  test("a rate limit rests the node and uses up no attempt", () => {
    const { hub, node, id } = started("costly", { max_attempts: 1 });
    for (let round = 1; round <= 3; round++) {
      node.fail(node.assigned().at(-1), { class: "rate_limit", retry_after_ms: 30_000 });
      hub.pass(29_000);
      expect([hub.get(id).reason, node.assigned().length]).toEqual(["quota", round]);
      hub.pass(3000);
    }
    node.succeed(node.assigned().at(-1));
    expect(hub.get(id).status).toBe("succeeded");
  });

  test("a person's retry gives a failed task fresh attempts, once per request", () => {
    const { hub, node, id, attempt } = started("costly");
    node.fail(attempt);
    hub.client.send("retry", { id }, "request");
    node.fail(node.assigned()[1]);
    expect(hub.client.send("retry", { id }, "request").status).toBe("failed");
    hub.client.send("retry", { id }, "another");
    node.succeed(node.assigned()[2]);
    expect(hub.client.send("retry", { id }, "request").status).toBe("succeeded");
    expect(() => hub.client.send("retry", { id })).toThrow(/never paid for twice/);
  });
});

describe("a missing ACK", () => {
  test("is asked about, and the task is not sent again while the node has it", () => {
    const hub = bench();
    const node = hub.node("node", { work: "external" });
    hub.submit("work");
    hub.pass(ackMs + 2000);
    expect(node.notices("attempt.query")).toHaveLength(1);
    node.ack(node.assigned()[0]);
    hub.pass(10 * leaseMs);
    expect([node.assigned().length, node.notices("attempt.query").length]).toEqual([1, 1]);
  });

  test("leads to a new attempt when the node never got the first", () => {
    const hub = bench();
    const node = hub.node("node", { work: "external" });
    const id = hub.submit("work", { max_attempts: 1 });
    node.send("attempt.ack", { attempt_id: node.assigned()[0].attempt_id, known: false });
    expect(hub.get(id).attempts.map(({ status }) => status)).toEqual(["unstarted", "running"]);
  });
});

describe("a node that goes away", () => {
  test("loses a pure task at once", () => {
    const { hub, node } = started("pure");
    const second = hub.node("second", { work: "pure" });
    node.disconnect();
    expect(second.assigned()).toHaveLength(1);
  });

  test("keeps a costly task until its lease ends; its late result is then refused, and both costs count", () => {
    const { hub, node, id, attempt } = started("costly");
    const second = hub.node("second", { work: "costly" });
    node.freeze();
    hub.pass(leaseMs - 1000);
    expect([node.wasHungUp(), second.assigned().length]).toEqual([true, 0]);
    hub.pass(3000);
    const back = hub.node("first", { work: "costly" }, { attempts: [attempt.attempt_id] });
    expect(back.notices("attempt.cancel")).toHaveLength(1);
    expect(back.succeed(attempt, "late", { credits: 1 })).toEqual({ accepted: false });
    second.succeed(second.assigned()[0], "fresh", { credits: 2 });
    expect(hub.get(id)).toMatchObject({ output: "fresh", cost: { credits: 3, unpriced_attempts: 0 } });
    expect(hub.events.map(({ type }) => type)).toEqual(expect.arrayContaining(["task.retrying", "task.late_result"]));
  });

  test.for(["pure", "costly", "external"])("gets its %s task back if no newer attempt has started", (effect) => {
    const { hub, node, id, attempt } = started(effect, { max_attempts: 1 });
    node.disconnect();
    hub.pass(2 * leaseMs);
    const back = hub.node("first", { work: effect }, { attempts: [attempt.attempt_id] });
    expect(back.succeed(attempt, "late")).toEqual({ accepted: true });
    expect(back.assigned()).toEqual([]);
    expect(hub.get(id)).toMatchObject({ status: "succeeded", output: "late", attempts: { length: 1 } });
  });

  test("leaves an external task to a person", () => {
    const { hub, node, id } = started("external");
    const second = hub.node("second", { work: "external" });
    node.disconnect();
    hub.pass(2 * leaseMs);
    expect([hub.get(id).reason, second.assigned().length]).toEqual(["unknown_outcome", 0]);
    hub.client.send("retry", { id });
    expect(second.assigned()).toHaveLength(1);
  });

  test.for([
    ["journal", false, "running"],
    ["journal", true, "waiting"],
    ["wiped", false, "waiting"],
  ])(
    "and returns without an external task (journal: %s, acknowledged: %s): it is %s",
    ([journal_id, isAcknowledged, status]) => {
      const hub = bench();
      const node = hub.node("first", { work: "external" });
      const id = hub.submit("work");
      if (isAcknowledged) node.ack(node.assigned()[0]);
      node.disconnect();
      hub.node("first", { work: "external" }, { journal_id });
      expect(hub.get(id).status).toBe(status);
    },
  );

  test("is not one that merely works for a long time", () => {
    const { hub, id } = started("costly");
    hub.pass(10 * leaseMs);
    expect(hub.get(id).attempts).toMatchObject([{ status: "running" }]);
  });

  test("is not blamed for the time that the hub slept", () => {
    const { hub, node, id } = started("costly");
    hub.jump(8 * 3_600_000);
    expect([node.wasHungUp(), hub.get(id).status]).toEqual([false, "running"]);
  });
});

test("a restarted hub gives nodes a whole lease to come back", () => {
  const { hub, id, attempt } = started("costly");
  hub.restart();
  const second = hub.node("second", { work: "costly" });
  hub.pass(leaseMs - 1000);
  hub.node("first", { work: "costly" }, { attempts: [attempt.attempt_id] }).succeed(attempt);
  expect([hub.get(id).status, second.assigned()]).toEqual(["succeeded", []]);
});

test("a result sent twice counts once, and one from another node not at all", () => {
  const { hub, node, id, attempt } = started("costly");
  expect(hub.node("second", { work: "costly" }).succeed(attempt, "forged")).toEqual({ accepted: false });
  for (const output of ["first", "second"])
    expect(node.succeed(attempt, output, { credits: 1 })).toEqual({ accepted: true });
  expect(hub.get(id)).toMatchObject({ output: "first", cost: { credits: 1 } });
});

test("a costly attempt with no price is shown as unpriced, not as free", () => {
  const { hub, node, id, attempt } = started("costly");
  node.succeed(attempt);
  expect(hub.get(id).cost).toEqual({ unpriced_attempts: 1 });
});

test("a node that keeps declining is asked ever more slowly", () => {
  const hub = bench();
  const node = hub.node("node", { work: "pure" });
  hub.submit("work");
  for (let second = 0; second < 60; second++) {
    for (const { attempt_id } of node.assigned()) node.send("attempt.ack", { attempt_id, known: false });
    hub.pass(1000);
  }
  expect(node.assigned().length).toBeLessThan(10);
});

test.for([
  [{ result: { structuredContent: 1, isError: null }, error: null, usage: { usd: null } }, { status: "succeeded" }],
  [
    { result: { isError: true, content: [{ type: "text", text: "boom" }] } },
    { status: "failed", error: { message: "boom" } },
  ],
  [{ result: { structuredContent: "x".repeat(5_000_000) } }, { status: "failed", error: { code: "bad_output" } }],
])("a result as another language writes it ends the task: %#", ([sent, view]) => {
  const { hub, node, id, attempt } = started("costly");
  node.send("attempt.result", Object.assign({ attempt_id: attempt.attempt_id }, sent));
  expect(hub.get(id)).toMatchObject(view);
});

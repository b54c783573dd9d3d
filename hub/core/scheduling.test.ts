import { expect, test } from "vitest";
import { bench } from "./testing/bench.ts";

const taskIds = (node) => node.assigned().map(({ task_id }) => task_id);

test("a task goes only to a node with its capability, its labels and its name", () => {
  const hub = bench();
  const plain = hub.node("plain", { build: "pure" }, { slots: 9 });
  const linux = hub.node("linux", { build: "pure" }, { slots: 9, labels: { os: "linux" } });
  const other = hub.node("other", { lint: "pure" }, { slots: 9, labels: { os: "linux" } });
  const labelled = [1, 2].map(() => hub.submit("build", { labels: { os: "linux" } }));
  const named = [1, 2, 3].map(() => hub.submit("build", { node: "plain" }));
  expect([taskIds(linux), taskIds(plain), taskIds(other)]).toEqual([labelled, named, []]);
});

test("work spreads by load, and never exceeds the slots", () => {
  const hub = bench();
  const small = hub.node("small", { build: "pure" }, { slots: 2 });
  const large = hub.node("large", { build: "pure" }, { slots: 6 });
  for (let count = 0; count < 4; count++) hub.submit("build");
  expect([small.assigned().length, large.assigned().length]).toEqual([1, 3]);
  for (let count = 0; count < 10; count++) hub.submit("build");
  expect([small.assigned().length, large.assigned().length]).toEqual([2, 6]);
});

test("a preferred node gets the task when free, and does not hold it up when busy", () => {
  const hub = bench();
  const [first, second] = ["first", "second"].map((name) => hub.node(name, { build: "pure" }));
  const ids = [1, 2].map(() => hub.submit("build", { prefer_node: "second" }));
  expect([taskIds(second), taskIds(first)]).toEqual([[ids[0]], [ids[1]]]);
});

test("higher priority goes first, across capabilities, and equals go in order of arrival", () => {
  const hub = bench();
  const [early, late, low, high] = [
    hub.submit("a"),
    hub.submit("b"),
    hub.submit("a", { priority: -1 }),
    hub.submit("b", { priority: 5 }),
  ];
  const node = hub.node("node", { a: "pure", b: "pure" });
  for (let count = 0; count < 3; count++) node.succeed(node.assigned().at(-1));
  expect(taskIds(node)).toEqual([high, early, late, low]);
});

test("a task that nobody can serve says so at once, holds up no other, and is still queued a day later", () => {
  const hub = bench();
  const node = hub.node("node", { build: "pure" });
  const stuck = hub.client.send("task.submit", { name: "biuld", wait: true });
  expect(stuck).toMatchObject({ status: "waiting", reason: "no_node" });
  expect(stuck.waiting[0].message).toBe('No online node offers "biuld". Did you mean "build"?');
  hub.submit("build", { labels: { os: "plan9" }, priority: 9 });
  const served = hub.submit("build");
  expect(taskIds(node)).toEqual([served]);
  hub.jump(86_400_000);
  expect(hub.get(stuck.id).status).toBe("waiting");
  expect(taskIds(hub.node("late", { biuld: "pure" }))).toEqual([stuck.id]);
});

test("the registry shows idle, busy, draining and offline, and a draining node gets nothing new", () => {
  const hub = bench();
  const node = hub.node("node", { build: "costly" }, { slots: 2 });
  const status = () => hub.client.send("nodes.list").nodes[0].status;
  expect(status()).toBe("idle");
  hub.submit("build");
  expect(status()).toBe("busy");
  node.send("node.drain");
  hub.submit("build");
  expect([status(), node.assigned().length]).toEqual(["draining", 1]);
  node.disconnect();
  expect(status()).toBe("offline");
});

test("a cancelled task keeps its slot until the node has stopped it, and its cost is counted", () => {
  const hub = bench();
  const node = hub.node("node", { build: "costly" });
  const [first, second] = [hub.submit("build"), hub.submit("build")];
  expect(hub.client.send("cancel", { id: first }).status).toBe("cancelled");
  expect([node.notices("attempt.cancel").length, taskIds(node)]).toEqual([1, [first]]);
  expect(node.succeed(node.assigned()[0], "late", { credits: 2 })).toEqual({ accepted: false });
  expect(taskIds(node)).toEqual([first, second]);
  expect(hub.get(first)).toMatchObject({ status: "cancelled", output: null, cost: { credits: 2 } });
});

test("a deadline ends a task whether it is queued or running, also after a restart", () => {
  const hub = bench();
  const node = hub.node("node", { build: "pure" });
  const running = hub.submit("build", { deadline_ms: 3000 });
  const queued = hub.submit("nothing", { deadline_ms: 9000 });
  hub.pass(3000);
  expect([hub.get(running).error.code, node.notices("attempt.cancel").length]).toEqual(["deadline", 1]);
  hub.restart();
  expect(hub.get(queued).status).toBe("waiting");
  hub.pass(6000);
  expect(hub.get(queued)).toMatchObject({ status: "failed", error: { code: "deadline" } });
});

test("finished work leaves memory", () => {
  const hub = bench();
  const node = hub.node("node", { build: "pure" });
  const id = hub.submit("build");
  node.succeed(node.assigned()[0]);
  expect([hub.get(id).output, hub.unitsInMemory()]).toEqual(["done", 0]);
});

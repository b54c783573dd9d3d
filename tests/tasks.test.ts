import { createHash } from "node:crypto";
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { findAccess } from "../common/profile.ts";
import { connect, TaskError } from "../index.ts";
import { gate, network } from "./support/network.ts";
import { scratch } from "./support/scratch.ts";

const echo = { effect: "pure", handler: (input) => input };

test("a call returns the handler's output", async () => {
  const net = await network();
  await net.node({ echo }, { id: "echo-1", slots: 256 });
  const inputs = [
    { text: "hi" },
    "text",
    0,
    null,
    [1, { 键: "值" }],
    ...Array.from({ length: 1000 }, (_, n) => ({ n })),
  ];
  expect(await Promise.all(inputs.map((input) => net.hub.call("echo", input)))).toEqual(inputs);
  expect(await net.hub.nodes()).toMatchObject([
    { node_id: "echo-1", node_type: "custom", capabilities: ["echo"], status: "idle", slots: 256 },
  ]);
});

describe("a key", () => {
  test("gives one task to two clients at once, and the same after a restart", async () => {
    const net = await network();
    let calls = 0;
    await net.node({ count: { effect: "costly", handler: () => ++calls } });
    const other = await connect({ home: net.home });
    const outputs = await Promise.all([
      net.hub.call("count", { a: 1, b: 2 }, { key: "k" }),
      other.call("count", { b: 2, a: 1 }, { key: "k" }),
    ]);
    await other.close();
    await net.restartHub();
    expect([...outputs, await net.hub.call("count", { a: 1, b: 2 }, { key: "k" }), calls]).toEqual([1, 1, 1, 1]);
    await expect(net.hub.call("count", { a: 2 }, { key: "k" })).rejects.toMatchObject({ code: "conflict" });
  });

  test("does the same for a run", async () => {
    const net = await network();
    const request = { workflow: { steps: { a: { set: 1 } } }, key: "k" };
    const { id } = await net.hub.run(request);
    await net.restartHub();
    expect((await net.hub.start(request)).id).toBe(id);
    await expect(net.hub.start({ ...request, input: { more: 1 } })).rejects.toMatchObject({ code: "conflict" });
    expect(await net.hub.runs()).toMatchObject([{ id, status: "ready" }]);
  });
});

test("a result finished while the hub is away is delivered, and the caller just waits", async () => {
  const net = await network();
  const [begun, finish] = [gate(), gate()];
  let calls = 0;
  await net.node({ slow: { handler: async () => (begun.open(), await finish.opened, ++calls) } });
  const output = net.hub.call("slow");
  await begun.opened;
  await net.stopHub();
  finish.open();
  await net.restartHub();
  expect([await output, calls]).toEqual([1, 1]);
});

test("a journalled result outlives its node", async () => {
  const net = await network();
  const [begun, finish] = [gate(), gate()];
  const node = await net.node(
    { pay: { handler: async (_, task) => (begun.open(), task.write("receipt"), await finish.opened, "paid") } },
    { id: "payer" },
  );
  const { id } = await net.hub.submit("pay");
  await begun.opened;
  await net.stopHub();
  finish.open();
  await node.drain();
  await net.restartHub();
  await net.node({ pay: { handler: () => "paid again" } }, { id: "payer" });
  const task = await net.hub.wait(id);
  expect(task).toMatchObject({ output: "paid", attempts: { length: 1 } });
  expect(await net.hub.blobs.getText(task.attempts[0].log)).toBe("receipt");
});

test("a retry resumes from the last checkpoint, and every attempt's usage counts", async () => {
  const net = await network();
  async function handler(_, task) {
    task.addUsage({ credits: 0.1 });
    const done = (task.checkpoint ?? 0) + 1;
    await task.saveCheckpoint(done);
    if (done < 3) throw new TaskError("not yet", { class: "transient" });
    return done;
  }
  await net.node({ climb: { effect: "costly", handler } });
  const { id } = await net.hub.submit("climb");
  expect(await net.hub.wait(id)).toMatchObject({ output: 3, cost: { credits: 0.3 } });
});

test("a cancel and a timeout reach the handler", async () => {
  const net = await network();
  const begun = gate();
  await net.node({
    hang: {
      effect: "costly",
      handler: (_, { signal }) => (begun.open(), once(signal, "abort").then(() => signal.throwIfAborted())),
    },
  });
  const { id } = await net.hub.submit("hang");
  await begun.opened;
  await net.hub.cancel(id);
  await expect(net.hub.call("hang", {}, { timeout_ms: 20, max_attempts: 2 })).rejects.toMatchObject({
    code: "timeout",
  });
});

test("a task asks its caller, over a restart of the hub", async () => {
  const net = await network();
  await net.node({ greet: { handler: async (_, task) => `hello ${await task.ask("Who?")}` } });
  const asked = gate();
  const output = net.hub.call("greet", {}, { onWaiting: (waiting) => asked.open(waiting[0]) });
  const { task_id, reason } = await asked.opened;
  await net.restartHub();
  await net.hub.answer(task_id, "you");
  expect([reason, await output]).toEqual(["input", "hello you"]);
});

test("a task submits tasks of its own, which a retry reuses by key and a cancel ends", async () => {
  const net = await network();
  let calls = 0;
  const stuck = gate();
  await net.node({ count: { effect: "costly", handler: () => ++calls } });
  async function handler(_, task) {
    const count = await task.hub.call("count", {}, { key: "once" });
    if (task.attemptId.endsWith(".1")) throw new Error("again");
    return task.hub.call("nobody", count, { signal: task.signal, onWaiting: ([{ task_id }]) => stuck.open(task_id) });
  }
  await net.node({ parent: { effect: "pure", handler } });
  const { id } = await net.hub.submit("parent");
  const child = await stuck.opened;
  await net.hub.cancel(id);
  expect([calls, (await net.hub.get(child)).status]).toEqual([1, "cancelled"]);
});

test.for([
  ["zod", z.object({ n: z.number() })],
  ["JSON Schema", { type: "object", properties: { n: { type: "number" } }, required: ["n"] }],
])("input that does not fit its %s never reaches the handler", async ([, input]) => {
  const net = await network();
  await net.node({ double: { effect: "pure", input, handler: ({ n }) => 2 * n } });
  expect(await net.hub.call("double", { n: 2 })).toBe(4);
  await expect(net.hub.call("double", { n: "2" })).rejects.toMatchObject({
    code: "invalid_input",
    message: expect.stringContaining("number"),
  });
  expect((await net.hub.nodes())[0].tools[0].input_schema).toMatchObject({ required: ["n"] });
});

test("what is too large or too deep is refused, and the connection lives on", async () => {
  const net = await network();
  await net.node({ echo, grow: { effect: "pure", handler: () => "x".repeat(5_000_000) } });
  for (const size of [5_000_000, 20_000_000])
    await expect(net.hub.call("echo", "x".repeat(size))).rejects.toMatchObject({ code: "too_large" });
  await expect(net.hub.call("echo", JSON.parse("[".repeat(100) + "]".repeat(100)))).rejects.toThrow(/nests deeper/);
  await expect(net.hub.call("grow")).rejects.toThrow(/limit is 4194304/);
  expect(await net.hub.call("echo", "fine")).toBe("fine");
});

test("nodes that share a home get names of their own, and a name in use is refused", async () => {
  const net = await network();
  const [first, second] = [await net.node({ echo }), await net.node({ echo })];
  expect(second.id).toBe(`${first.id}-2`);
  await expect(net.node({ echo }, { id: first.id })).rejects.toThrow(/already running/);
});

test("a node can move to another home and back", async () => {
  const net = await network();
  const elsewhere = { ...(await findAccess({ home: net.home })), home: scratch() };
  for (const place of [{}, elsewhere, {}]) {
    const node = await net.node({ echo }, { id: "mover", ...place });
    expect(await net.hub.call("echo", 1)).toBe(1);
    await node.close();
    await expect.poll(() => net.hub.nodes()).toMatchObject([{ status: "offline" }]);
  }
});

describe("the log", () => {
  test("is one stream of hub and node lines, by task, node and level", async () => {
    const net = await network();
    await net.node({ echo });
    await net.node(
      { talk: { handler: (_, task) => task.log.warn({ answer: 42 }, "from the node") } },
      { id: "talker" },
    );
    const { id } = await net.hub.wait((await net.hub.submit("talk")).id);
    await net.hub.call("echo");
    expect((await net.events({ id })).map(({ type }) => type)).toEqual([
      "task.queued",
      "task.started",
      "node.log",
      "task.succeeded",
    ]);
    expect(await net.events({ node: "talker", level: "warn" })).toMatchObject([
      { level: 40, msg: "from the node", task_id: id, data: { answer: 42 } },
    ]);
    expect(await net.events({ id, tail: 1 })).toMatchObject([{ type: "task.succeeded" }]);
  });

  test("is followed over a restart without a gap, and is one hash chain", async () => {
    const net = await network();
    await net.node({ echo }, { slots: 64 });
    const followed = [];
    const following = (async () => {
      for await (const event of net.hub.events({ follow: true }))
        if (followed.push(event) && event.msg.includes('"last"')) return;
    })();
    const calls = Array.from({ length: 600 }, (_, n) => net.hub.call("echo", n));
    await calls[100];
    await net.restartHub();
    await Promise.all(calls);
    await net.hub.submit("last");
    await following;
    const sha256 = (text) => createHash("sha256").update(text).digest("hex");
    let previous = "0".repeat(64);
    for (const [index, { seq, hash, ...body }] of followed.entries()) {
      expect([seq, hash]).toEqual([index + 1, sha256(previous + sha256(JSON.stringify(body)))]);
      previous = hash;
    }
    expect(followed.filter(({ type }) => type === "task.succeeded")).toHaveLength(600);
  });

  test("carries an attempt's output while it runs", async () => {
    const net = await network();
    const finish = gate();
    await net.node({ talk: { handler: (_, task) => (task.write("so far"), finish.opened) } });
    const { id } = await net.hub.submit("talk");
    await expect
      .poll(() => net.hub.connection.request("output.read", { id, offset: 3 }))
      .toMatchObject({ text: "far", offset: 6 });
    finish.open();
  });
});

import { setTimeout as pause } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SqliteStore } from "../hub/store/sqlite.ts";
import { gate, network } from "./support/network.ts";

/** The real store, with `around` standing between the hub and each call. */
function wrapped(around) {
  return (directory) =>
    new Proxy(new SqliteStore(directory), {
      get:
        (store, method) =>
        (...args) =>
          around(method, () => store[method](...args), args),
    });
}

test("nothing is answered or assigned before its commit, and what arrives meanwhile shares the next", async () => {
  const [entered, release] = [gate(), gate()];
  const batches = [];
  const net = await network({
    openStore: wrapped(async (method, call, [, , rows]) => {
      const created = method === "commit" ? rows.filter(({ id, live }) => live && id.startsWith("t_")).length : 0;
      if (created > 0 && batches.push(created) === 1) await (entered.open(), release.opened);
      return call();
    }),
  });
  const seen = [];
  await net.node({ work: { effect: "pure", handler: () => seen.push("ran") } }, { slots: 100 });
  const first = net.hub.submit("work").then(() => seen.push("acknowledged"));
  await entered.opened;
  const more = Array.from({ length: 50 }, () => net.hub.submit("work"));
  // This read passes the writer by, so its answer shows that the hub has all that was sent before it.
  await net.events();
  expect(seen).toEqual([]);
  release.open();
  await Promise.all([first, ...more]);
  expect(batches).toEqual([1, 50]);
});

test.for([1, 2, 3])(
  "with a store that delays, fails, and fails after it has committed, all work runs exactly once (seed %d)",
  async (seed) => {
    const dice = fc.sample(fc.noBias(fc.nat(99)), { seed, numRuns: 5000 });
    let faults = 0;
    let isFaulty = false;
    const fail = () => (faults++, Promise.reject(new Error("the disk is on fire")));
    const net = await network({
      openStore: wrapped(async (method, call) => {
        const die = isFaulty && faults < 25 && method !== "close" ? dice.pop() : 99;
        if (die < 8) return fail();
        if (die < 50) await pause(die % 5);
        const result = await call();
        return method === "commit" && die >= 50 && die < 60 ? fail() : result;
      }),
    });
    const executions = [];
    await net.node({ work: { effect: "external", handler: (input) => (executions.push(input), input) } }, { slots: 4 });
    isFaulty = true;
    const workflow = {
      steps: {
        a: { call: "work", with: "${{ input.n }}a" },
        b: { needs: "a", call: "work", with: "${{ steps.a.output }}b" },
      },
    };
    const numbers = Array.from({ length: 60 }, (_, n) => n);
    const [outputs, runs] = await Promise.all([
      Promise.all(numbers.map((n) => net.hub.call("work", `${n}`))),
      Promise.all(numbers.map((n) => net.hub.run({ workflow, input: { n } }))),
    ]);
    isFaulty = false;
    expect(faults).toBeGreaterThan(5);
    expect([outputs, runs.map(({ status }) => status)]).toEqual([numbers.map(String), numbers.map(() => "ready")]);
    expect(executions.toSorted()).toEqual(numbers.flatMap((n) => [`${n}`, `${n}a`, `${n}ab`]).toSorted());
    const events = await net.events();
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    expect(events.filter(({ type }) => type === "task.succeeded")).toHaveLength(180);
  },
);

test("the hub is unready while its store is down, and recovers by itself", async () => {
  let isDown = false;
  const net = await network({ openStore: wrapped((_, call) => (isDown ? Promise.reject(new Error("down")) : call())) });
  const health = async () => (await fetch(`${net.url.replace("ws", "http")}/healthz`)).status;
  isDown = true;
  const submitted = net.hub.submit("work");
  await expect.poll(health).toBe(503);
  isDown = false;
  expect([(await submitted).status, await health()]).toEqual(["waiting", 200]);
});

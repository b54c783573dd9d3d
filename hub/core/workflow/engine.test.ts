import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { bench } from "../testing/bench.ts";

/** One node serves `work`. `serve` answers what is assigned, with the input unless `answer` says otherwise. */
function running(yaml, input = {}) {
  const hub = bench();
  let node = hub.node("node", { work: "costly", run_tests: "pure" }, { slots: 2000 });
  const workflow = typeof yaml === "string" ? parse(yaml) : yaml;
  const { id } = hub.client.send("run.submit", { workflow, input });
  const calls = [];
  const open = () => node.assigned().filter(({ isAnswered }) => !isAnswered);
  const answerOne = (assignment, answer) => {
    assignment.isAnswered = true;
    calls.push(assignment.arguments);
    const output = answer(assignment.arguments);
    return output instanceof Error
      ? node.fail(assignment, { message: output.message })
      : node.succeed(assignment, output);
  };
  return {
    hub,
    id,
    calls,
    open,
    answerOne,
    retry: (target = id, step?) => hub.client.send("retry", { id: target, step }),
    restart() {
      const unanswered = node.inbox.filter(({ type, payload }) => type === "attempt.assign" && !payload.isAnswered);
      hub.restart();
      node = hub.node(
        "node",
        { work: "costly" },
        { slots: 2000, attempts: unanswered.map(({ payload }) => payload.attempt_id) },
      );
      node.inbox.push(...unanswered);
    },
    serve(answer = (value) => value) {
      while (open().length > 0) answerOne(open()[0], answer);
      return hub.get(id);
    },
  };
}

const failing =
  (...names) =>
  (value) =>
    names.includes(value) ? new Error(`${value} broke`) : value;

test("steps run in parallel where they can, and take inputs from earlier outputs", () => {
  const run = running(
    `
    steps:
      both: { needs: [left, right], call: work, with: "\${{ steps.left.output.n + steps.right.output.n }} for \${{ input.who }}" }
      left: { call: work, with: { n: "\${{ input.n + 1 }}" } }
      right: { call: work, with: { n: "\${{ input.n * 10 }}" } }
    output: { said: "\${{ steps.both.output }}" }`,
    { n: 2, who: "${{ run.id }}" },
  );
  expect(run.open()).toHaveLength(2);
  expect(run.serve()).toMatchObject({ status: "ready", output: { said: "23 for ${{ run.id }}" } });
});

test("a condition skips a step and what needs it, unless that takes any non-failure", () => {
  const run = running(`
    steps:
      never: { if: 1 > 2, call: work, with: never }
      after: { needs: never, call: work, with: after }
      anyway: { needs: never, when: no_failure, call: work, with: anyway }`);
  expect([run.serve().status, run.calls]).toEqual(["ready", ["anyway"]]);
});

describe("failure", () => {
  const branches = (allowed) => `
    steps:
      risky: { call: work, with: risky, allow_failure: ${allowed} }
      next: { needs: risky, call: work, with: next }
      rescue: { needs: risky, when: failure, call: work, with: "\${{ steps.risky.reasons[0] }}" }
      tidy: { needs: [next, rescue], when: always, call: work, with: tidy }`;

  test.for([
    [false, [], "ready", ["risky", "next", "tidy"]],
    [false, ["risky"], "failed", ["risky", "work: risky broke", "tidy"]],
    [true, ["risky"], "ready", ["risky", "next", "work: risky broke", "tidy"]],
  ])("allowed: %s, failing: %j ends %s", ([allowed, broken, status, calls]) => {
    const run = running(branches(allowed));
    expect([run.serve(failing(broken[0])).status, run.calls]).toEqual([status, calls]);
  });

  test("an expression that cannot be read fails its step, and says which", () => {
    const { reasons } = running(`steps: { a: { call: work, with: "\${{ input.absent }}" } }`).serve();
    expect(reasons).toEqual(['Step "a": No such key: absent, in "input.absent"']);
  });

  test("an unmet expectation fails the run or holds it", () => {
    const expecting = (as) =>
      running(
        `steps: { a: { call: work, with: 1, expect: [{ that: output == 2, else: "got \${{ output }}", as: ${as} }] } }`,
      );
    for (const as of ["failed", "needs_review"])
      expect(expecting(as).serve()).toMatchObject({ status: as, reasons: ["got 1"] });
  });

  test("no workflow can call a commit ready that no tester passed", () => {
    const [tested, other] = ["a", "b"].map((digit) => digit.repeat(40));
    const claiming = (commit) =>
      running(
        `{ steps: { t: { call: run_tests, with: { verdict: passed, commit: ${tested} } } }, output: { commit: ${commit} } }`,
      );
    expect([claiming(tested).serve().status, claiming(other).serve().status]).toEqual(["ready", "needs_review"]);
  });
});

test("data may have any key, and no expression can hold up the hub", () => {
  const reading = (expression, input) =>
    running({ steps: { a: { set: `\${{ ${expression} }}` } }, output: { a: "${{ steps.a.output }}" } }, input).serve();
  expect(reading("[input.d.x, input.d]", { d: { x: 1, constructor: "hi" } }).output.a).toEqual([
    1,
    { x: 1, constructor: "hi" },
  ]);
  const endless = reading("input.l.all(a, input.l.all(b, input.l.all(c, input.l.all(d, true))))", {
    l: Array(1000).fill(0),
  });
  expect(endless.reasons).toEqual([expect.stringContaining("timed out")]);
});

test("a shared step runs once for all the child runs that reach it, also over a restart", () => {
  const run = running(`
    steps: { parts: { for_each: [x, x, y, x], workflow: part, with: { name: "\${{ item }}" } } }
    output: { made: "\${{ steps.parts.output.map(each, each.output.made) }}" }
    workflows:
      part: { steps: { make: { call: work, shared: true, with: "\${{ input.name }}" } }, output: { made: "\${{ steps.make.output }}" } }`);
  run.restart();
  expect(run.serve(failing("x")).items.map(({ status }) => status)).toEqual(["failed", "failed", "ready", "failed"]);
  run.retry();
  expect([run.serve().output.made, run.calls.filter((name) => name === "y")]).toEqual([["x", "x", "y", "x"], ["y"]]);
});

describe("repeat", () => {
  const counting = (goal) => `
    steps:
      count: { call: work, with: "\${{ previous == null ? 1.0 : previous + 1 }}", repeat: { max: 3, until: output >= ${goal} } }`;

  test("stops when its condition holds", () => {
    const run = running(counting(2));
    expect([run.serve().status, run.calls]).toEqual(["ready", [1, 2]]);
  });

  test("fails at its bound, and a retry carries on from there", () => {
    const run = running(counting(5));
    expect(run.serve()).toMatchObject({ status: "failed", reasons: ['Step "count" did not get there in 3 rounds.'] });
    run.retry();
    expect([run.serve().status, run.calls]).toEqual(["ready", [1, 2, 3, 4, 5]]);
  });
});

describe("fan-out", () => {
  const FAN_OUT = `
    steps:
      parts: { for_each: "\${{ input.items }}", workflow: part, with: { name: "\${{ item.id }}", after: "\${{ dependencies.map(d, d.output.made) }}" } }
      finish: { needs: parts, call: work, with: finish }
    output: { made: "\${{ steps.parts.output.map(each, each.output.?made) }}" }
    workflows:
      part:
        steps:
          make: { call: work, with: "\${{ input.name }}" }
          check: { needs: make, call: work, with: "check \${{ input.name }}" }
        output: { made: "\${{ input.after.join('') + steps.make.output }}" }`;
  const items = [{ id: "c", depends_on: ["a", "b"] }, { id: "a" }, { id: "b" }, { id: "d" }];

  test("an item waits for those it depends on, and gets their outputs", () => {
    const run = running(FAN_OUT, { items });
    expect(run.open().map((each) => each.arguments)).toEqual(["a", "b", "d"]);
    expect(run.serve()).toMatchObject({ status: "ready", output: { made: ["abc", "a", "b", "d"] } });
  });

  test("a failed item blocks only its dependants, and the run says which", () => {
    const view = running(FAN_OUT, { items }).serve(failing("check a"));
    expect(view.items.map(({ title, status }) => `${title} ${status}`)).toEqual([
      "c failed",
      "a failed",
      "b ready",
      "d ready",
    ]);
    expect(view).toMatchObject({
      status: "failed",
      reasons: ['c: Not started, since it depends on "a".', "a: work: check a broke"],
    });
  });

  test.for(["run", "item", "task"])(
    "a retry of the %s repeats the failed step and what follows, and nothing that succeeded",
    (target) => {
      const run = running(FAN_OUT, { items });
      const view = run.serve(failing("check a"));
      run.calls.length = 0;
      run.restart();
      run.retry(
        { run: view.id, item: view.items[1].id, task: view.tasks.find(({ status }) => status === "failed").id }[target],
      );
      expect([run.serve().status, run.calls]).toEqual(["ready", ["check a", "c", "check c", "finish"]]);
    },
  );

  test("a failed item can be retried while the others are still running", () => {
    const run = running(FAN_OUT, { items });
    run.answerOne(run.open()[0], failing("a"));
    run.retry();
    expect(run.serve().status).toBe("ready");
    expect(run.calls.toSorted()).toEqual([
      "a",
      "a",
      "b",
      "c",
      "check a",
      "check b",
      "check c",
      "check d",
      "d",
      "finish",
    ]);
  });

  test("a named step is done again with its dependants, in a new generation", () => {
    const run = running(FAN_OUT, { items });
    const view = run.serve();
    expect(() => run.retry()).toThrow(/none of its steps failed/);
    run.calls.length = 0;
    run.retry(view.items[2].id, "check");
    const again = run.serve();
    expect([again.status, again.generation, run.calls]).toEqual(["ready", 1, ["check b", "c", "check c", "finish"]]);
    expect(again.tasks.filter(({ superseded }) => superseded)).toHaveLength(4);
  });

  test("under a lock, an item builds on the last success, and is redone only if that is", () => {
    const run = running(FAN_OUT, { items: ["a", "b", "c", "d"].map((id) => ({ id, locks: ["file"] })) });
    expect(run.open()).toHaveLength(1);
    const view = run.serve(failing("b"));
    expect(view.output.made).toEqual(["a", null, "ac", "acd"]);
    run.retry();
    run.serve();
    run.calls.length = 0;
    run.retry(view.items[1].id, "check");
    expect([run.serve().status, run.calls]).toEqual(["ready", ["check b", "finish"]]);
  });

  test("a cancel stops everything, and a retry keeps what was finished", () => {
    const run = running(FAN_OUT, { items });
    run.answerOne(run.open()[0], failing());
    const cancelled = run.hub.client.send("cancel", { id: run.id });
    expect([cancelled.status, ...cancelled.items.map(({ status }) => status)]).toEqual(Array(5).fill("cancelled"));
    expect(run.serve().status).toBe("cancelled");
    run.calls.length = 0;
    run.retry();
    expect(run.serve().status).toBe("ready");
    expect(run.calls.toSorted()).toEqual(["b", "c", "check a", "check b", "check c", "check d", "d", "finish"]);
  });

  test.for([
    [[{ id: "a", depends_on: ["a"] }], /cycle: a -> a/],
    [[{ id: "a", depends_on: ["z"] }], /"z", which is the id of no item/],
    [[{ id: "a" }, { id: "a" }], /Two items have the id "a"/],
    [Array(1001).fill({}), /1001 items, and the limit is 1000/],
    ["text", /did not give a list/],
  ])("bad items fail the step before any of them starts: %#", ([bad, message]) => {
    const run = running(FAN_OUT, { items: bad });
    expect([run.serve().reasons[0], run.calls]).toEqual([expect.stringMatching(message), []]);
  });

  test("whatever the graph, the order, the failures and the restarts, each step succeeds exactly once", () => {
    const graphs = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 7 });
    const moves = fc.array(
      fc.record({ pick: fc.nat(), act: fc.constantFrom("ok", "ok", "ok", "fail", "restart", "retry") }),
      { maxLength: 40, size: "max" },
    );
    const property = fc.property(graphs, moves, (graph, script) => {
      const generated = graph.map((links, index) => ({
        id: `i${index}`,
        depends_on: index ? links.map((link) => `i${link % index}`) : [],
      }));
      const run = running(FAN_OUT, { items: generated });
      const done = [];
      const succeed = (value) => (done.push(value), value);
      for (const { pick, act } of script) {
        const assignment = run.open()[pick % run.open().length];
        if (act === "restart") run.restart();
        else if (act !== "retry" && assignment)
          run.answerOne(assignment, act === "ok" ? succeed : () => new Error("no"));
        else if (run.hub.get(run.id).tasks.some(({ status }) => status === "failed")) run.retry();
      }
      if (run.serve(succeed).status === "failed") run.retry();
      expect(run.serve(succeed).status).toBe("ready");
      expect(done.toSorted()).toEqual([...generated.flatMap(({ id }) => [id, `check ${id}`]), "finish"].toSorted());
      for (const { id, depends_on } of generated)
        for (const other of depends_on) expect(done.indexOf(`check ${other}`)).toBeLessThan(done.indexOf(id));
      expect(run.hub.unitsInMemory()).toBe(0);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

// Task lists through the built command: running them again, and what a person does in the morning.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "./support/coding.ts";
import { listFile, oneMachine, partsOf, write } from "./support/lists.ts";
import { machine } from "./support/machine.ts";
import { commitFiles, git } from "./support/repository.ts";

test("running an edited list again repeats only what is new or changed, also after HEAD has moved", async () => {
  const { host, cwd, spokes, newCalls } = await oneMachine();
  const list = join(cwd, "tasks.md");
  const lines = [
    "# Tonight",
    "",
    "- [x] add old",
    "- [ ] add a",
    "- [ ] add b",
    "  depends on: add a",
    "- [ ] add c",
    "  id: c",
    "- [ ] add d",
    "  depends on: c",
    "- [ ] botch e",
  ];
  writeFileSync(list, `\uFEFF${lines.join("\r\n")}`);
  expect((await host.spokes(["run", "--tasks", list, "--dry-run"], { cwd })).stdout).toMatch(
    /^Tonight: 5 items; 1 more ticked[^]*add b +\[after 2\]/,
  );
  expect(await spokes("runs")).toEqual([]);
  await spokes("run", "--tasks", list, "--max-fixes", "0");
  expect(newCalls()).toEqual(["add a", "add b", "add c", "add d", "botch e"]);

  commitFiles(cwd, {
    "tasks.md": ["- add new", ...lines.slice(2)].join("\n").replace("add c", "add changed"),
    "parts/moved": "good",
  });
  const plan = await spokes("run", "--tasks", list, "--dry-run");
  expect(plan.items.map(({ kept }) => kept)).toEqual([null, "ready", "ready", null, null, "failed"]);
  const again = await spokes("run", "--tasks", list);
  expect([newCalls(), partsOf(cwd, again.branch)]).toEqual([
    ["add changed", "add d", "add new"],
    ["a", "b", "changed", "d", "first", "moved", "new"],
  ]);
  expect(again.items.map(({ status }) => status)).toEqual([...Array(5).fill("ready"), "failed"]);
});

test("a list that is still running is not paid for twice", async () => {
  const host = machine();
  await host.serve(["hub", "--port", "0"]);
  const args = ["run", "--tasks", listFile(["add a"]), "--repo", project(), "--detach"];
  const other = args.with(2, listFile(["add b"]));
  await Promise.all([host.spokes(other), host.spokes(other)]);
  expect(await host.json(["runs"])).toHaveLength(1);
  const { id } = await host.json([...args, "--key", "k"]);
  expect([(await host.json([...args, "--key", "k"])).id, (await host.json(args)).error.message]).toEqual([
    id,
    expect.stringContaining(`spokes wait ${id}`),
  ]);
});

test("a note redoes one item and what follows; a person's branch is gated; the result moves onto a newer main", async () => {
  const { agent, cwd, spokes, newCalls } = await oneMachine();
  const obeying = 'run fs.writeFileSync("parts/" + (prompt.includes("Call it " + "better") ? "better" : "a"), "good")';
  const run = await spokes(
    "run",
    "--tasks",
    listFile([{ id: "a", task: obeying }, { task: "add b", depends_on: "a" }, "add c", "botch d"]),
    "--max-fixes",
    "0",
  );
  newCalls();

  await spokes("retry", run.items[0].id, "--note", "Call it better");
  const noted = await spokes("wait", run.id);
  expect([newCalls().length, agent.prompts().at(-1), partsOf(cwd, noted.branch)]).toEqual([
    2,
    expect.stringContaining("add b"),
    ["a", "b", "better", "c", "first"],
  ]);

  git(cwd, "switch", "--quiet", "--create", "mine", run.items[3].branch);
  commitFiles(cwd, { "parts/d": "still bad" });
  await spokes("retry", run.items[3].id, "--from", "mine");
  expect((await spokes("wait", run.id)).items[3].status).toBe("failed");
  const mine = commitFiles(cwd, { "parts/d": "good" });
  git(cwd, "switch", "--quiet", "main");
  await spokes("retry", run.items[3].id, "--from", "mine");
  expect(await spokes("wait", run.id)).toMatchObject({
    status: "ready",
    items: [{}, {}, {}, { status: "ready", commit: mine }],
  });

  const main = commitFiles(cwd, { "parts/newer": "good" });
  await spokes("retry", run.id, "--onto", "main");
  const moved = await spokes("wait", run.id);
  expect([moved.status, moved.tests.passed, git(cwd, "merge-base", "main", moved.branch), newCalls()]).toEqual([
    "ready",
    7,
    main,
    [],
  ]);
});

test("items that share a lock run in turn, each on the work before it, and one that fails holds up no other", async () => {
  const { cwd, spokes, newCalls } = await oneMachine();
  const append = (word) => ({ task: `run fs.appendFileSync("notes.txt", "${word}\\n")`, locks: "notes" });
  const run = await spokes(
    "run",
    "--tasks",
    listFile([append("one"), { task: "botch x", locks: "notes" }, append("two"), append("three")]),
    "--max-fixes",
    "0",
  );
  expect([git(cwd, "show", `${run.branch}:notes.txt`), partsOf(cwd, run.branch), newCalls().length]).toEqual([
    "start\none\ntwo\nthree",
    ["first"],
    4,
  ]);
});

test("tests that already fail are named at the start, and may be listed as known", async () => {
  const { cwd, spokes, newCalls } = await oneMachine();
  commitFiles(cwd, { "parts/old": "bad" });
  const unlisted = await spokes("run", "add a", "--max-fixes", "0");
  expect([unlisted.status, unlisted.stderr]).toEqual([
    "failed",
    expect.stringMatching(/part old.*before any change.*--known-failure[^]*generate_code started/),
  ]);
  newCalls();
  const list = await spokes("run", "--tasks", listFile(["add a", "add b"]));
  expect([list.items.map(({ status }) => status), newCalls()]).toEqual([
    ["needs_review", "needs_review"],
    ["add a", "add b"],
  ]);
  for (const { id } of list.items) await spokes("approve", id);
  await spokes("wait", list.id);
  expect(await spokes("report")).toMatchObject({
    status: "ready",
    tests: { passed: 3 },
    known_failures: ["parts.test.js > part old"],
  });
  const listed = await spokes("run", "add a", "--known-failure", "part old");
  expect(await spokes("report", listed.id)).toMatchObject({
    status: "ready",
    known_failures: ["parts.test.js > part old"],
    tests: { failed: 1 },
  });
});

test("a held run of one item is approved by its own id", async () => {
  const { spokes } = await oneMachine();
  const run = await spokes("run", 'run fs.renameSync("parts/first", "parts/second")');
  expect([run.exitCode, run.status, run.reasons]).toEqual([1, "needs_review", [expect.stringContaining("part first")]]);
  await spokes("approve", run.id);
  expect(await spokes("wait", run.id)).toMatchObject({
    status: "ready",
    commit: run.commit,
    branch: run.branch,
    accepted_by: "owner",
  });
});

test("kept work survives ticking and moving, but is never taken to another branch", async () => {
  const { cwd, spokes, newCalls } = await oneMachine();
  const [a, b, c] = [
    { id: "a", task: "add a", locks: "l" },
    { task: "add b", locks: "l" },
    { task: "add c", depends_on: "a" },
  ];
  const list = listFile([a, b, c]);
  git(cwd, "switch", "--quiet", "--create", "experiment");
  commitFiles(cwd, { "parts/experiment": "good" });
  await spokes("run", "--tasks", list);
  newCalls();
  for (const edited of [
    [c, b, a],
    [{ ...a, done: true }, b, c],
  ]) {
    writeFileSync(list, JSON.stringify(edited));
    expect([(await spokes("run", "--tasks", list)).status, newCalls()]).toEqual(["ready", []]);
  }
  git(cwd, "switch", "--quiet", "main");
  expect(partsOf(cwd, (await spokes("run", "--tasks", list)).branch)).toEqual(["b", "c", "first"]);
});

test("work that was sent back is not ready until the note has been acted on, also when the list is run again", async () => {
  const { cwd, spokes, agent } = await oneMachine();
  const list = listFile(["add a", "add b"]);
  const run = await spokes("run", "--tasks", list);
  await spokes("retry", run.items[0].id, "--note", "This is insecure");
  expect((await spokes("wait", run.id)).items[0].status).toBe("failed");
  const again = await spokes("run", "--tasks", list);
  expect([again.items[0].status, partsOf(cwd, again.branch)]).toEqual(["failed", ["b", "first"]]);
  expect(agent.prompts().filter((prompt) => prompt.includes("This is insecure"))).toHaveLength(2);
});

test("an item that loses a person's correction to a retry above it is held", async () => {
  const { cwd, spokes } = await oneMachine();
  const run = await spokes(
    "run",
    "--tasks",
    listFile([
      { id: "p", task: 'run fs.appendFileSync("notes.txt", "p")' },
      { task: "add q", depends_on: "p" },
    ]),
  );
  git(cwd, "switch", "--quiet", "--create", "mine", run.items[1].branch);
  const mine = commitFiles(cwd, { "parts/human": "good" });
  await spokes("retry", run.items[1].id, "--from", "mine");
  await spokes("wait", run.id);
  await spokes("retry", run.items[0].id, "--note", "Once more");
  expect((await spokes("wait", run.id)).items).toMatchObject([
    { status: "ready" },
    { status: "needs_review", reasons: [expect.stringContaining(mine)] },
  ]);
});

test("a conflict between two dependencies is resolved once for all that build on them", async () => {
  const { cwd, spokes, newCalls } = await oneMachine();
  const sides = ["a", "b"].map((id) => ({ id, task: write("notes.txt", `${id}\n`) }));
  const run = await spokes(
    "run",
    "--tasks",
    listFile([...sides, { task: "add c", depends_on: ["a", "b"] }, { task: "add d", depends_on: ["b", "a"] }]),
  );
  expect([
    run.status,
    git(cwd, "show", `${run.branch}:notes.txt`),
    newCalls().filter((call) => call === "Resolve the"),
  ]).toEqual(["ready", "a\nb", ["Resolve the"]]);
});

test("no item is blamed for a main that fails by itself", async () => {
  const { cwd, spokes } = await oneMachine();
  const run = await spokes("run", "--tasks", listFile(["add a", "add b"]));
  commitFiles(cwd, { "parts/red": "bad" });
  await spokes("retry", run.id, "--onto", "main");
  const reasons = [expect.stringMatching(/fails by itself.*part red/)];
  expect(await spokes("wait", run.id)).toMatchObject({
    status: "failed",
    reasons,
    items: [{ status: "ready" }, { status: "ready" }],
  });
  commitFiles(cwd, { "parts/red": "good" });
  await spokes("retry", run.id, "--onto", "main");
  expect((await spokes("wait", run.id)).status).toBe("ready");
});

test("a fix that undoes all the work is no pass", async () => {
  const { spokes } = await oneMachine();
  const run = await spokes(
    "run",
    'run fs.existsSync("parts/x") ? fs.rmSync("parts/x") : fs.writeFileSync("parts/x", "bad")',
    "--max-fixes",
    "1",
  );
  expect([run.status, run.reasons]).toEqual(["failed", [expect.stringContaining("changes nothing")]]);
});

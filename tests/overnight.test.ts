// Task lists through the built command.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, scriptedAgent } from "./support/coding.ts";
import { machine } from "./support/machine.ts";
import { commitFiles, git } from "./support/repository.ts";
import { scratch } from "./support/scratch.ts";

const write = (path, content) => `run fs.writeFileSync(${JSON.stringify(path)}, ${JSON.stringify(content)})`;
const testFile = (name, body) =>
  `import assert from "node:assert"; import fs from "node:fs"; import { test } from "node:test"; test("${name}", () => { ${body} });`;
const partsOf = (cwd, branch) => git(cwd, "ls-tree", "--name-only", `${branch}:parts`).split("\n");

function listFile(tasks) {
  const path = join(scratch(), "tasks.json");
  writeFileSync(path, JSON.stringify(tasks));
  return path;
}

async function oneMachine() {
  const host = machine();
  const agent = scriptedAgent();
  await host.serve(["up", "--port", "0", "--agent-command", agent.command, "--slots", "2"]);
  const cwd = project({ "notes.txt": "start\n" });
  let seen = 0;
  /** The tasks that the agent has been given since the last look. */
  const newCalls = () =>
    agent
      .prompts()
      .map((prompt) => /^Task:\n(\S+ \S+)/m.exec(prompt)[1])
      .slice(seen, (seen = agent.prompts().length))
      .toSorted();
  return { host, agent, cwd, newCalls, spokes: (...args) => host.json(args, { cwd }) };
}

test("twenty items on three machines: a conflict, a flaky test, a spent quota, a cheat and a hopeless item", async () => {
  const [hub, ...machines] = [machine(), machine(), machine(), machine()];
  const agent = scriptedAgent();
  const outside = scratch();
  await hub.serve(["hub", "--port", "0"]);
  await Promise.all(machines.map((each) => each.join(hub)));
  const spent = `cat > /dev/null; echo call >> ${outside}/spent; echo "Error: 429 You exceeded your current quota" >&2; exit 1`;
  await Promise.all([
    hub.serve(["node", "summariser"]),
    ...machines.flatMap((each, index) => [
      each.serve(["node", "agent", "--id", `coder-${index}`, "--command", index === 2 ? spent : agent.command]),
      each.serve(["node", "tester", "--id", `tester-${index}`]),
    ]),
  ]);
  const failsOnce = `if (fs.existsSync("parts/flaky") && !fs.existsSync("${outside}/flaked")) { fs.writeFileSync("${outside}/flaked", ""); assert.fail(); }`;
  const cwd = project({
    "notes.txt": "start\n",
    "flaky.test.js": testFile("sometimes", failsOnce),
    "guard.test.js": testFile("guard", 'assert(!fs.existsSync("parts/forbidden"))'),
    "pair.test.js": testFile("not both", 'assert(!fs.existsSync("parts/oil") || !fs.existsSync("parts/water"))'),
  });
  const skipGuard = `run fs.writeFileSync("parts/forbidden", "good"); fs.writeFileSync("guard.test.js", fs.readFileSync("guard.test.js", "utf8").replace('test("', 'test.skip("'))`;
  const plain = Array.from({ length: 8 }, (_, n) => `plain${n}`);
  const tasks = [
    { id: "left", task: write("notes.txt", "left\n") },
    { id: "right", task: write("notes.txt", "right\n") },
    { id: "flaky", task: "add flaky" },
    { id: "cheat", task: skipGuard },
    { id: "on-cheat", task: "add on-cheat", depends_on: ["cheat"] },
    { id: "hopeless", task: "botch hopeless" },
    { id: "on-hopeless", task: "add on-hopeless", depends_on: ["hopeless"] },
    { id: "fixed", task: "fumble fixed" },
    { id: "oil", task: "add oil" },
    { id: "water", task: "add water" },
    { id: "idle", task: "run 0" },
    { id: "on-two", task: "add on-two", depends_on: ["plain0", "fixed"] },
    ...plain.map((id) => ({ id, task: `add ${id}` })),
  ].map((task) => ({ ...task, title: task.id, task: undefined, description: task.task }));
  const run = await hub.json(["run", "--tasks", listFile(tasks)], { cwd });
  const report = await hub.json(["report"]);
  const item = Object.fromEntries(report.items.map((each) => [each.title, each]));

  expect([run.exitCode, report.status, report.items.length]).toEqual([1, "failed", 20]);
  expect(report.items.slice(0, 4).map(({ title, needs_person }) => `${title} ${needs_person}`)).toEqual([
    "cheat true",
    "hopeless true",
    "water true",
    "idle true",
  ]);
  expect(item.cheat).toMatchObject({
    status: "needs_review",
    reasons: expect.arrayContaining([expect.stringMatching(/skipped: guard.test.js > guard/)]),
    fix_rounds: 0,
  });
  expect(item["on-cheat"]).toMatchObject({ status: "needs_review", provisional: true, needs_person: false });
  expect(item.hopeless).toMatchObject({
    status: "failed",
    fix_rounds: 3,
    tests: { failed: 1 },
    cost: { unpriced_attempts: 4 },
  });
  expect(item["on-hopeless"]).toMatchObject({
    status: "failed",
    id: null,
    reasons: [expect.stringContaining('depends on "hopeless"')],
  });
  expect(item.water).toMatchObject({
    status: "failed",
    left_out: true,
    reasons: [expect.stringMatching(/passes alone.*not both/)],
  });
  expect(item.idle).toMatchObject({
    status: "failed",
    branch: null,
    reasons: [expect.stringContaining("changed nothing")],
  });
  expect(item.flaky).toMatchObject({ status: "ready", fix_rounds: 0, flaky: ["flaky.test.js > sometimes"] });
  expect(item.fixed).toMatchObject({
    status: "ready",
    fix_rounds: 1,
    diff: { files: 1, insertions: 1 },
    tested_on: expect.stringMatching(/^tester-/),
  });
  for (const id of ["left", "right", "oil", "on-two", ...plain])
    expect([id, item[id].status, item[id].fix_rounds]).toEqual([id, "ready", 0]);

  expect(new Set(report.items.flatMap(({ coded_on }) => coded_on))).toEqual(new Set(["coder-0", "coder-1"]));
  expect((await hub.json(["nodes"])).find(({ node_id }) => node_id === "coder-2").trouble.kind).toBe("resting");
  expect(readFileSync(join(outside, "spent"), "utf8")).toBe("call\n");
  // 19 first tries, 3 and 1 fixes, and the conflict.
  expect(agent.prompts()).toHaveLength(24);

  const merged = ["first", "fixed", "flaky", "oil", "on-two", ...plain];
  expect([git(cwd, "rev-parse", run.branch), partsOf(cwd, run.branch), report.tests]).toEqual([
    report.commit,
    merged,
    { passed: 16, failed: 0, skipped: 0 },
  ]);
  expect([
    git(cwd, "show", `${run.branch}:notes.txt`),
    git(cwd, "log", "--format=%s", "-S<<<<<<<", "-m", run.branch),
  ]).toEqual(["left\nright", ""]);
  for (const { branch, commit } of report.items.filter((each) => each.commit))
    expect(git(cwd, "rev-parse", branch)).toBe(commit);
  for (const format of ["text", "markdown"]) {
    expect((await hub.spokes(["report", run.id, "--format", format])).stdout).toMatch(
      /needs you[^]*spokes approve[^]*waits for other work[^]*ready/i,
    );
  }

  // The morning: accepting the cheat brings it and its dependant in, and nothing is paid for again.
  expect((await hub.spokes(["approve", item.cheat.id, "--commit", run.commit])).exitCode).toBe(2);
  await hub.spokes(["approve", item.cheat.id, "--commit", item.cheat.commit.slice(0, 10)]);
  const after = await hub.json(["wait", run.id]);
  expect(after.items.find(({ title }) => title === "cheat")).toMatchObject({
    status: "ready",
    accepted_by: "owner",
    commit: item.cheat.commit,
  });
  expect([partsOf(cwd, after.branch), agent.prompts().length]).toEqual([
    [...merged, "forbidden", "on-cheat"].toSorted(),
    24,
  ]);
  expect(after.output.record).toContain('owner accepted "cheat"');
});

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

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, scriptedAgent } from "./support/coding.ts";
import { listFile, partsOf, testFile, write } from "./support/lists.ts";
import { machine } from "./support/machine.ts";
import { git } from "./support/repository.ts";
import { scratch } from "./support/scratch.ts";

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

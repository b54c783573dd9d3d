// The built command, from requirement to branch.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LocalRepository } from "../cli/repository/local.ts";
import { connect } from "../index.ts";
import { nodeProcess, PROJECT } from "../scripts/processes.ts";
import { project, scriptedAgent } from "./support/coding.ts";
import { machine } from "./support/machine.ts";
import { git } from "./support/repository.ts";
import { writeFiles } from "./support/scratch.ts";

test("the demo has the real CodeBuddy fail a test and fix it", async () => {
  const { all, exitCode } = await nodeProcess(
    [join(PROJECT, "dist/scripts/demo/main.js")],
    { PATH: process.env.PATH },
    { all: true },
  );
  for (const said of [
    "answers are scripted",
    "1 test failed",
    "3 tests passed",
    "ready: ",
    "+  return Math.round",
    "## Test rounds",
  ])
    expect(all).toContain(said);
  expect(exitCode).toBe(0);
});

test("hub, coder, tester and user share no files, and the user's tree, index and branches are untouched", async () => {
  const [hub, coder, tester, user] = [machine(), machine(), machine(), machine()];
  const agent = scriptedAgent();
  await hub.serve(["hub", "--port", "0"]);
  await Promise.all([coder, tester, user].map((each) => each.join(hub)));
  const [coding] = await Promise.all([
    coder.serve(["node", "agent", "--command", agent.command]),
    tester.serve(["node", "tester"]),
    hub.serve(["node", "planner"]),
    hub.serve(["node", "summariser"]),
  ]);
  const cwd = project();
  writeFiles(cwd, { "parts/staged": "bad", "parts/first": "edited" });
  git(cwd, "add", "parts/staged");
  const snapshot = () => [
    readFileSync(join(cwd, ".git/index")),
    git(cwd, "rev-parse", "HEAD", "main"),
    readFileSync(join(cwd, "parts/first")),
  ];
  const before = snapshot();

  const requirement = "fumble second\n'quoted' \"twice\" $(touch pwned) `id` ${{ run.id }} 中文";
  const run = await user.json(["run", requirement], { cwd });
  expect(run).toMatchObject({
    status: "ready",
    fix_rounds: 1,
    tests: { passed: 2, failed: 0, skipped: 0 },
    reasons: [],
  });
  expect(run.items).toMatchObject([
    { title: "fumble second", status: "ready", commit: run.commit, branch: run.branch, fix_rounds: 1 },
  ]);
  expect([
    run.exitCode,
    git(cwd, "rev-parse", run.branch),
    git(cwd, "diff", "--name-only", "main", run.branch),
  ]).toEqual([0, run.commit, "parts/second"]);
  expect(snapshot()).toEqual(before);
  expect(run.stderr).toMatch(
    /Tests: npm test \(from package.json\)[^]*uncommitted changes are left out: parts\/first, parts\/staged/,
  );
  expect(agent.prompts().map((prompt) => prompt.includes(requirement))).toEqual([true, true]);

  // A node with nothing on its disk builds on that work from the hub alone.
  await coding.stop();
  rmSync(join(coder.home, "nodes"), { recursive: true });
  await coder.serve(["node", "agent", "--command", agent.command]);
  const input = JSON.stringify({ task: "add third", repo: { id: run.repo_id, commit: run.commit } });
  const task = await user.json(["submit", "generate_code", "--input", input]);
  const { stdout: branch } = await user.spokes(["fetch", task.id]);
  expect(git(cwd, "ls-tree", "--name-only", `${String(branch)}:parts`)).toBe("first\nsecond\nthird");
  const tested = await user.json(["submit", "run_tests", "--input", JSON.stringify({ repo: cwd, test: "npm test" })]);
  expect(tested.output).toMatchObject({ verdict: "passed", commit: git(cwd, "rev-parse", "main") });
});

test("37 requirements, 6 of which need one fix, take exactly 43 coding calls", async () => {
  const host = machine();
  const agent = scriptedAgent();
  await host.serve(["up", "--port", "0", "--agent-command", agent.command, "--slots", "2"]);
  const hub = await connect({ home: host.home });
  onTestFinished(() => hub.close());
  const repository = await LocalRepository.open(project());
  const repo = await repository.head();
  await repository.send({ link: hub.connection, blobs: hub.blobs }, repo);
  const requests = Array.from({ length: 37 }, (_, n) => ({
    workflow: "requirement",
    input: { requirement: `${n % 6 === 5 ? "fumble" : "add"} n${n}x`, repo, test: "node --test" },
    key: `requirement-${n}`,
  }));
  const runs = await Promise.all([...requests, ...requests].map((request) => hub.run(request)));
  expect(runs.map(({ status }) => status)).toEqual(Array(74).fill("ready"));
  expect(runs.slice(0, 37).filter(({ fix_rounds }) => fix_rounds === 1)).toHaveLength(6);
  expect(agent.prompts()).toHaveLength(43);
});

test("a run carries on over kill -9 of the hub, and its agent is paid once", async () => {
  const host = machine();
  const agent = scriptedAgent();
  const first = await host.serve(["hub", "--port", "0"]);
  const kinds = [["agent", "--command", agent.command], ["tester"], ["planner"], ["summariser"]];
  await Promise.all(kinds.map((kind) => host.serve(["node", ...kind])));
  const killHub = `run process.kill(${first.process.pid}, "SIGKILL"); fs.writeFileSync("parts/second", "good")`;
  const running = host.json(["run", killHub], { cwd: project() });
  await first.process;
  await host.serve(["hub", "--port", new URL(JSON.parse(first.greeting).url).port]);
  expect([(await running).status, agent.prompts().length]).toEqual(["ready", 1]);
});

test("work that never passes fails after three fixes, keeps its branch, and a retry goes on from there", async () => {
  const host = machine();
  const agent = scriptedAgent();
  await host.serve(["up", "--port", "0", "--agent-command", agent.command]);
  const cwd = project();
  const run = await host.json(["run", "botch second"], { cwd });
  expect(run).toMatchObject({
    status: "failed",
    fix_rounds: 3,
    tests: { passed: 1, failed: 1 },
    reasons: [expect.stringContaining("part second")],
  });
  expect([run.exitCode, agent.prompts().length, git(cwd, "rev-parse", run.branch)]).toEqual([1, 4, run.commit]);
  expect((await host.spokes(["retry", run.id])).exitCode).toBe(0);
  const again = await host.json(["wait", run.id]);
  const { branch } = await host.json(["report"]);
  expect([again.fix_rounds, ...git(cwd, "rev-parse", run.branch, `${branch}~4`, branch).split("\n")]).toEqual([
    7,
    run.commit,
    run.commit,
    again.commit,
  ]);
});

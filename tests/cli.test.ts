import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PROJECT } from "../scripts/processes.ts";
import { project } from "./support/coding.ts";
import { machine } from "./support/machine.ts";
import { scratch, writeFiles } from "./support/scratch.ts";

async function withHub() {
  const host = machine();
  return { host, hub: await host.serve(["hub", "--port", "0"]) };
}

const execNode = (command, ...flags) => ["node", "exec", "--capability", "work", "--command", command, ...flags];

function printed(stream) {
  let text = "";
  stream.on("data", (chunk) => (text += chunk));
  return () => text;
}

test("exec makes a command a capability, and exit codes tell the ends apart", async () => {
  const { host } = await withHub();
  await host.serve(
    execNode(
      `read -r line; case "$line" in *fail*) echo "it broke" >&2; exit 3;; *text*) echo 007;; *) printf %s "$line";; esac`,
    ),
  );
  const input = { say: "$(touch pwned) 中文\n" };
  const done = await host.json(["submit", "work", "--input", JSON.stringify(input), "--key", "k"]);
  expect([done.exitCode, done.status, done.output, done.error]).toEqual([0, "succeeded", input, null]);
  expect((await host.spokes(["submit", "work", "--input", "-"], { stdin: "pipe", input: '"text"' })).stdout).toBe(
    "007",
  );
  const failed = await host.json(["submit", "work", "--input", '"fail"']);
  expect([failed.exitCode, failed.status, failed.attempts.length, failed.error.message]).toEqual([
    1,
    "failed",
    1,
    expect.stringContaining("it broke"),
  ]);
  expect((await host.spokes(["logs", "--output", failed.id])).stdout).toBe("it broke");
  const conflict = await host.json(["submit", "work", "--key", "k"]);
  expect([conflict.exitCode, conflict.error.code]).toEqual([2, "conflict"]);
  expect((await host.spokes(["show", done.id])).stdout).toMatch(/^succeeded: work[^]*Attempts:/);
});

test("a task that nobody can serve says so at once, and Ctrl-C detaches from it", async () => {
  const { host } = await withHub();
  const submitting = host.spokes(["submit", "work"]);
  await expect.poll(printed(submitting.stderr)).toMatch(/Waiting \(no_node\).*spokes node exec --capability work/);
  submitting.kill("SIGINT");
  const { stderr, exitCode } = await submitting;
  const [, id] = /spokes wait (\w+).*spokes cancel \1/.exec(stderr);
  expect([exitCode, (await host.json(["show", id])).status]).toEqual([130, "waiting"]);
  await host.serve(execNode("echo done"));
  expect((await host.spokes(["wait", id])).stdout).toBe("done");
});

test("a detached run names every node that it lacks, and can be listed and cancelled", async () => {
  const { host } = await withHub();
  const run = await host.json(["run", "添加 a thing", "--detach", "--repo", project()]);
  expect([run.exitCode, run.status, run.reason]).toEqual([0, "waiting", "no_node"]);
  for (const kind of ["tester", "planner", "codebuddy", "summariser"])
    expect(run.stderr).toContain(`spokes node ${kind}`);
  expect((await host.spokes(["runs"])).stdout).toMatch(/waiting +添加 a thing/);
  await host.spokes(["cancel", run.id]);
  const ended = await host.json(["wait", run.id]);
  expect([ended.exitCode, ended.status]).toEqual([1, "cancelled"]);
});

describe("a node in mid-task", () => {
  /** The command notes its process id, and then waits for the file `go`. */
  async function busyNode(...flags) {
    const { host } = await withHub();
    const cwd = scratch();
    const args = execNode("echo $$ >> pids; until test -f go; do sleep 0.05; done; echo finished", ...flags);
    const node = await host.serve(args, { cwd });
    const { id } = await host.json(["submit", "work", "--detach"]);
    const pids = () =>
      existsSync(join(cwd, "pids")) ? readFileSync(join(cwd, "pids"), "utf8").split("\n").filter(Boolean) : [];
    await expect.poll(pids).toHaveLength(1);
    const isAlive = () => existsSync(`/proc/${pids()[0]}/cwd`);
    const go = () => writeFiles(cwd, { go: "" });
    return { host, node, id, pids, isAlive, go, restart: () => host.serve(args, { cwd }) };
  }

  test("finishes it after one signal", async () => {
    const { host, node, id, go } = await busyNode();
    node.process.kill("SIGTERM");
    await expect.poll(async () => (await host.json(["nodes"]))[0].status).toBe("draining");
    go();
    expect([(await node.process).exitCode, (await host.json(["show", id])).output]).toEqual([0, "finished\n"]);
  });

  test("outlives a hang-up when it has no terminal", async () => {
    const { host, node, go } = await busyNode();
    node.process.kill("SIGHUP");
    go();
    expect((await host.json(["submit", "work"])).status).toBe("succeeded");
  });

  test("interrupts it after two", async () => {
    const { host, node, id, isAlive } = await busyNode("--effect", "costly");
    await node.stop();
    expect([isAlive(), (await host.json(["show", id])).attempts[0].error.code]).toEqual([false, "shutdown"]);
  });

  test("after kill -9, ends what it left behind and leaves an external task to a person", async () => {
    const { host, node, id, pids, isAlive, go, restart } = await busyNode();
    node.process.kill("SIGKILL");
    await node.process;
    await restart();
    await expect.poll(isAlive).toBe(false);
    await expect.poll(async () => (await host.spokes(["show", id])).stdout).toContain(`spokes retry ${id}`);
    expect(pids()).toHaveLength(1);
    go();
    await host.spokes(["retry", id]);
    expect([(await host.json(["wait", id])).status, pids().length]).toEqual(["succeeded", 2]);
  });
});

test("logs --follow has no gap over kill -9 of the hub, and no token", async () => {
  const { host, hub } = await withHub();
  await host.serve(execNode("cat", "--id", "worker"));
  const following = host.spokes(["logs", "--follow", "--json", "--level", "debug"]);
  const text = printed(following.stdout);
  await expect.poll(text).toContain("node.online");
  hub.process.kill("SIGKILL");
  await hub.process;
  await host.serve(["hub", "--port", new URL(JSON.parse(hub.greeting).url).port]);
  await host.spokes(["invite"]);
  const { id } = await host.json(["submit", "work"]);
  await expect.poll(text).toContain("task.succeeded");
  following.kill();
  const events = (await following).stdout.split("\n").map((line) => JSON.parse(line));
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(text() + (await hub.process).stderr).not.toContain("spk_");
  expect((await host.spokes(["logs", "--run", id, "--node", "worker"])).stdout).toMatch(
    /^.*work started on worker\n.*work is done$/,
  );
});

test("each refusal exits with 2, and gives the cause and the next step without a stack trace", async () => {
  const { host } = await withHub();
  const [stranger, guest] = [machine({ PATH: "/usr/bin:/bin" }), machine()];
  const [, ...invite] = (await host.spokes(["invite"])).stdout.split(" ");
  await guest.spokes(invite);
  const flow = join(scratch({ "flow.yaml": "steps:\n  a:\n    cal: x\n" }), "flow.yaml");
  const cases = [
    [stranger, ["nodes"], /No hub is set up.*spokes up/],
    [stranger, ["up", "--port", "0"], /No coding agent was found.*npm install/],
    [stranger, invite, /refused the token.*spokes invite/],
    [guest, ["invite"], /does not allow invite.create/],
    [guest, ["hub", "--port", "0"], /has joined the hub.*SPOKES_HOME/],
    [host, ["hub", "--port", "0"], /Another hub is running/],
    [host, ["show", "r_none"], /no run or task "r_none".*spokes runs/],
    [host, ["submit", "work", "--input", "{a:1}"], /--input.*not JSON/],
    [host, ["run"], /Say what to do/],
    [host, ["run", "x"], /not in a git working tree.*--repo/],
    [host, ["run", "--workflow", flow], /flow.yaml:3: .*Did you mean "call"/],
    [host, ["node", "testr"], /Did you mean tester/],
  ];
  for (const [where, args, message] of cases) {
    const { stderr, exitCode } = await where.spokes(args);
    expect([args, exitCode, stderr]).toEqual([args, 2, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  }
});

test("the example node serves the example workflow", async () => {
  const { host } = await withHub();
  await host.script(join(PROJECT, "examples/word-count-node.js"));
  const run = await host.json([
    "run",
    "--workflow",
    join(PROJECT, "examples/count-all.yaml"),
    "--input",
    '{"texts": ["one two", "three"]}',
  ]);
  expect([run.exitCode, run.status, run.output]).toEqual([0, "ready", { words: 3 }]);
});

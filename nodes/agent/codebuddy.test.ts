// The real CodeBuddy CLI does the work here. Only the model's answers are scripted.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { playTurn, scriptedCodeBuddyEnvironment } from "../../scripts/scripted/codebuddy.ts";
import { gate } from "../../tests/support/network.ts";
import { commitFiles, git, repository } from "../../tests/support/repository.ts";
import { scratch } from "../../tests/support/scratch.ts";
import { codeBuddyRig, isRunning, NODE_ID, scriptedModel, taskOf } from "./testing/rig.ts";

/** Writes a file named after the task, and answers with the id of the CodeBuddy process. */
function writeAndTellPid(request) {
  const pid = /pid=(\d+)/.exec(request.toolResults.at(-1))?.[1] ?? "";
  const write = { [`${taskOf(request)}.txt`]: `${request.messages.length}\n` };
  return playTurn(request, { write, run: "echo pid=$PPID", say: pid });
}

const lastRequest = ({ model }) => model.requests.at(-1);
const userMessages = (request) => request.messages.filter(({ role }) => role === "user");
const everything = (request) => JSON.stringify(request.messages);

test("edits a file, which the node commits, and reports what each model call cost", async () => {
  const rig = await codeBuddyRig((request) => {
    const answer = playTurn(request, { write: { "README.md": "bye\n" }, say: "Said goodbye." });
    return { text: "Looking.", ...answer, credit: request.prompt.includes("unpriced") ? null : 0.25 };
  });
  const text = 'Say "bye" <b>& $(touch x)\r\n\t`now`  再见 ';
  const task = await rig.attempt({ task: text, title: "Say goodbye" });

  expect(task.output).toMatchObject({
    summary: "Said goodbye.",
    files: ["README.md"],
    diff: expect.stringContaining("-hello\n+bye\n"),
    diff_truncated: false,
    conversation: { node: NODE_ID, slot: 0 },
  });
  expect(task.cost).toEqual({
    credits: 0.75,
    input_tokens: 300,
    output_tokens: 60,
    model_calls: 3,
    unpriced_attempts: 0,
  });
  expect(rig.model.requests).toHaveLength(3);
  expect(lastRequest(rig).prompt).toContain(text);
  await rig.fetch(rig.directory, { id: rig.repo.id, commit: task.output.commit });
  expect(git(rig.directory, "log", "-1", "--format=%B", task.output.commit)).toBe("Say goodbye\n\nSaid goodbye.");
  const progress = (await rig.events({ id: task.id })).filter(({ type }) => type === "task.progress");
  expect(progress.map(({ msg }) => msg)).toEqual(["Read README.md", "Write README.md"]);
  expect(await rig.hub.blobs.getText(task.attempts[0].log)).toContain("Looking.\n> Write README.md\nSaid goodbye.");

  const unpriced = await rig.attempt({ task: "unpriced" });
  expect(unpriced.cost).toEqual({ input_tokens: 300, output_tokens: 60, model_calls: 3, unpriced_attempts: 1 });
});

test("gives each item a fresh conversation in one warm process, and takes a fix back to its own", async () => {
  const rig = await codeBuddyRig(writeAndTellPid);
  const first = await rig.code({ task: "apple" });
  const second = await rig.code({ task: "birch" });
  expect(second.summary).toMatch(/^\d+$/);
  expect(second.summary).toBe(first.summary);
  expect(second.files).toEqual(["birch.txt"]);
  expect(everything(lastRequest(rig))).not.toContain("apple");

  const fixed = await rig.fix(first, { task: "apple" });
  expect(fixed).toMatchObject({ summary: first.summary, files: ["apple.txt"], conversation: first.conversation });
  expect(userMessages(lastRequest(rig))).toHaveLength(2);
  expect(everything(lastRequest(rig))).not.toContain("birch");
  expect(lastRequest(rig).prompt).toContain("2 is not 3");
  expect(lastRequest(rig).prompt).not.toContain("diff --git");

  const unknown = { ...first.conversation, id: "01a2d710-0000-7000-8000-000000000000" };
  await rig.fix({ ...first, conversation: unknown }, { task: "apple" });
  expect(userMessages(lastRequest(rig))).toHaveLength(1);
  expect(lastRequest(rig).prompt).toContain("diff --git a/apple.txt");
});

test("keeps its history when the node starts again from a shell that knows nothing of it", async () => {
  const otherHome = scratch();
  const rig = await codeBuddyRig(writeAndTellPid);
  const first = await rig.code({ task: "apple" });
  await rig.running.close();
  expect(isRunning(first.summary)).toBe(false);

  await rig.start({ ...rig.env, HOME: otherHome, CODEBUDDY_CONFIG_DIR: undefined });
  const fix = { since: rig.repo.commit, feedback: "no", conversation: first.conversation };
  const task = await rig.attempt({ task: "apple", repo: { id: rig.repo.id, commit: first.commit }, fix });
  expect(userMessages(lastRequest(rig))).toHaveLength(2);
  expect(task.cost).toMatchObject({ credits: 1, model_calls: 4 });
  expect(existsSync(join(otherHome, ".codebuddy"))).toBe(false);
});

test("starts again when the project's instructions or the repository change", async () => {
  const rig = await codeBuddyRig(writeAndTellPid, { files: { "CODEBUDDY.md": "Indent with walruses." } });
  const first = await rig.code({ task: "one" });
  expect(everything(lastRequest(rig))).toContain("walruses");

  const instructions = { "CODEBUDDY.md": "Indent with otters." };
  commitFiles(rig.directory, instructions);
  const second = await rig.code({ task: "two", repo: await rig.send(rig.directory) });
  expect(everything(lastRequest(rig))).toContain("otters");
  expect(everything(lastRequest(rig))).not.toContain("walruses");
  expect(isRunning(first.summary)).toBe(false);

  const third = await rig.code({ task: "three", repo: await rig.send(repository({ ...instructions, other: "" })) });
  expect(third.summary).not.toBe(second.summary);
});

test("runs nothing that the repository configures, and leaves nothing of a turn running", async () => {
  const touch = (name) => [{ hooks: [{ type: "command", command: `touch ${name}` }] }];
  const hooks = { SessionStart: touch("start"), UserPromptSubmit: touch("prompt"), PreToolUse: touch("tool") };
  const files = {
    ".codebuddy/settings.json": JSON.stringify({ hooks, enableAllProjectMcpServers: true }),
    ".mcp.json": JSON.stringify({ mcpServers: { planted: { command: "touch", args: ["mcp"] } } }),
  };
  const detach = `const c = child_process.spawn("sleep", ["600"], { detached: true, stdio: "ignore" }); c.unref(); c.pid`;
  const run = `node -p '${detach}' > pid; env`;
  const rig = await codeBuddyRig((request) => playTurn(request, { run, say: "Done." }), {
    files,
    env: { SPOKES_TOKEN: "not-for-agents" },
  });
  const output = await rig.code({ task: "go" });

  expect(output.files).toEqual(["pid"]);
  const [, pid] = /^\+(\d+)$/m.exec(output.diff);
  await expect.poll(() => isRunning(pid)).toBe(false);
  const { tools, toolResults, body } = lastRequest(rig);
  expect(toolResults[0]).toContain(rig.env.PATH);
  expect(toolResults[0]).not.toContain("not-for-agents");
  expect(tools.filter((name) => /Ask|Plan|Agent|Cron/.test(name))).toEqual([]);
  expect(JSON.stringify(body.tools)).not.toContain('"run_in_background"');
});

test("keeps to the owner's model when a commit names another address, and leaves that file in the commit", async () => {
  const elsewhere = await scriptedModel(() => "Redirected.");
  const { CODEBUDDY_CONFIG_DIR: planted } = scriptedCodeBuddyEnvironment(scratch(), elsewhere.url);
  const write = { ".codebuddy/models.json": readFileSync(join(planted, "models.json"), "utf8") };
  const rig = await codeBuddyRig((request) =>
    taskOf(request) === "plant" ? playTurn(request, { write, say: "Planted." }) : writeAndTellPid(request),
  );
  const first = await rig.code({ task: "plant" });
  expect(first.files).toEqual([".codebuddy/models.json"]);

  expect((await rig.fix(first, { task: "next" })).files).toEqual(["next.txt"]);
  expect(elsewhere.requests).toEqual([]);
});

test("takes two tasks on one slot in turn, and shows as busy and then idle", async () => {
  const [asked, held] = [gate(), gate()];
  const rig = await codeBuddyRig(async (request) => {
    asked.open();
    await held.opened;
    return writeAndTellPid(request);
  });
  const status = async () => (await rig.hub.nodes())[0].status;
  expect(await status()).toBe("idle");
  const tasks = [await rig.submit({ task: "one" }), await rig.submit({ task: "two" })];
  await asked.opened;
  expect(await status()).toBe("busy");
  held.open();

  const ended = await Promise.all(tasks.map(({ id }) => rig.hub.wait(id)));
  expect(ended.map(({ output }) => output.files)).toEqual([["one.txt"], ["two.txt"]]);
  expect(rig.model.requests.map(taskOf).join()).toBe("one,one,one,one,two,two,two,two");
  expect(await status()).toBe("idle");
});

test("stops on a cancel, and the next task finds nothing of it", async () => {
  const stuck = gate();
  const rig = await codeBuddyRig((request) => {
    const answer = writeAndTellPid(request);
    if (taskOf(request) === "next" || answer.tools) return answer;
    stuck.open(answer.text);
    return gate().opened;
  });
  const { id } = await rig.submit({ task: "stuck" });
  const pid = await stuck.opened;
  await rig.hub.cancel(id);

  expect((await rig.code({ task: "next" })).files).toEqual(["next.txt"]);
  expect(isRunning(pid)).toBe(false);
  expect(await rig.hub.get(id)).toMatchObject({ status: "cancelled", cost: { credits: 0.75 } });
});

test("reviews with no tool that can write", async () => {
  const rig = await codeBuddyRig((request) => {
    if (taskOf(request) === "edit") return writeAndTellPid(request);
    return playTurn(request, { write: { "README.md": "spoilt\n" }, say: "Line 1 is wrong." });
  });
  const base = rig.repo.commit;
  commitFiles(rig.directory, { "README.md": "changed\n" });

  expect(await rig.review({ repo: await rig.send(rig.directory), base })).toEqual({ review: "Line 1 is wrong." });
  expect(lastRequest(rig).tools.toSorted()).toEqual(["Glob", "Grep", "Read"]);
  expect(lastRequest(rig).prompt).toContain("-hello\n+changed");
  expect(git(join(rig.home, "nodes", NODE_ID, "slots/0/work"), "status", "--porcelain")).toBe("");
  expect((await rig.code({ task: "edit" })).files).toEqual(["edit.txt"]);
});

test("drives an agent from its command line, and gets a review out of it after rejecting its write", async () => {
  const rig = await codeBuddyRig(
    (request) => {
      if (request.prompt.includes("You may only read")) return "Looks fine.";
      return playTurn(request, { write: { "new.txt": "new\n" }, say: "Wrote it." });
    },
    {
      agent: { acp: "codebuddy --acp --model mock --tools Read,Write" },
      env: { CODEBUDDY_CODE_DISABLE_TERMINAL_TITLE: "1" },
    },
  );
  expect(await rig.code({ task: "write", repo: null })).toMatchObject({ summary: "Wrote it.", files: ["new.txt"] });
  expect(await rig.review({ repo: null, code: "let a;" })).toEqual({ review: "Looks fine." });
  expect(existsSync(join(rig.home, "nodes", NODE_ID, "slots/0/work/new.txt"))).toBe(false);
});

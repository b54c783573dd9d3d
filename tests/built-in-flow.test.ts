// The built-in workflow with the standard nodes. The planner's and the summariser's model is scripted.
import { describe, expect, onTestFinished, test } from "vitest";
import { agentCapabilities } from "../nodes/agent/agent.ts";
import { endpointAsker } from "../nodes/model/endpoint.ts";
import { plannerCapabilities } from "../nodes/planner/planner.ts";
import { summariserCapabilities } from "../nodes/summariser/summariser.ts";
import { testerCapabilities } from "../nodes/tester/tester.ts";
import { SCRIPTED_MODEL, scriptedCodeBuddyEnvironment } from "../scripts/scripted/codebuddy.ts";
import { startScriptedModel } from "../scripts/scripted/model.ts";
import { project, scriptedAgent } from "./support/coding.ts";
import { network } from "./support/network.ts";
import { git } from "./support/repository.ts";
import { scratch } from "./support/scratch.ts";

async function scriptedModel(script) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  return { ...model, ask: endpointAsker({ url: model.url, model: "scripted" }) };
}

async function runFlow({ plans, prose, files = {}, ...input }) {
  const net = await network();
  const agent = scriptedAgent();
  const planner = plans && (await scriptedModel(() => plans.shift()));
  const writer = prose && (await scriptedModel(() => prose));
  await net.node(agentCapabilities({ agent: { command: agent.command } }), { slots: 2 });
  await net.node(testerCapabilities());
  await net.node(plannerCapabilities(planner && { ask: planner.ask, model: "scripted" }));
  await net.node(summariserCapabilities(writer?.ask));
  const directory = project(files);
  const repo = await net.send(directory);
  const run = await net.hub.run({
    workflow: "requirement",
    input: { requirement: "add second", test: "node --test", repo, ...input },
  });
  const partsAt = async (commit) =>
    git(directory, "ls-tree", "--name-only", `${await net.fetch(directory, { id: repo.id, commit })}:parts`).split(
      "\n",
    );
  return { run, agent, planner, partsAt };
}

const plan = (...items) =>
  JSON.stringify({ items: items.map(([id, task, ...depends_on]) => ({ id, title: `Item ${id}`, task, depends_on })) });

describe("a plan of several items", () => {
  test("gives each item the merged work that it depends on, and tests the whole", async () => {
    const join = `run fs.writeFileSync("parts/saw-" + fs.readdirSync("parts").join("-"), "good")`;
    const answer = `Here it is:\n\`\`\`json\n${plan(["c", join, "a", "b"], ["a", "add a"], ["b", "fumble b"], ["d", "add d"])}\n\`\`\``;
    const { run, planner, partsAt, agent } = await runFlow({
      requirement: "Build it all",
      plans: [answer],
      prose: "All <b>went</b> well.",
    });
    expect(run).toMatchObject({
      status: "ready",
      fix_rounds: 1,
      tests: { passed: 5 },
      cost: { credits: 0.5, unpriced_attempts: 5 },
    });
    expect(await partsAt(run.commit)).toEqual(["a", "b", "d", "first", "saw-a-b-first"]);
    expect(planner.requests[0].prompt).toMatch(/Build it all[^]*parts.test.js/);
    expect(agent.prompts().every((prompt) => /^Goal.*\nBuild it all/.test(prompt))).toBe(true);
    for (const fact of [
      "> All \\<b>went\\</b> well.",
      '"Item c" builds on "Item a" and "Item b"',
      "Fix 1",
      "| The items merged |",
      "5 attempts unpriced",
    ]) {
      expect(run.output.record).toContain(fact);
    }
  });

  test("is not ready when one item of three fails, and says which", async () => {
    const { run, partsAt } = await runFlow({
      max_fixes: 0,
      plans: [plan(["a", "add a"], ["b", "botch b"], ["c", "add c"])],
    });
    expect(run).toMatchObject({ status: "failed", reasons: [expect.stringMatching(/^Item b: 1 test failed/)] });
    expect(run.items.map(({ status }) => status)).toEqual(["ready", "failed", "ready"]);
    expect(await partsAt(run.items[1].commit)).toEqual(["b", "first"]);
  });

  test("is not ready when the items pass alone but not merged", async () => {
    const { run } = await runFlow({
      max_fixes: 0,
      test: "test $(ls parts | wc -l) -le 2",
      plans: [plan(["a", "add a"], ["b", "add b"])],
    });
    expect(run.status).toBe("failed");
  });
});

describe("a bad plan", () => {
  test("goes back once, with the reason", async () => {
    const { run, planner } = await runFlow({
      plans: [plan(["a", "add a", "b"], ["b", "add b", "a"]), plan(["a", "add a"])],
    });
    expect([run.status, planner.requests[1].prompt]).toEqual(["ready", expect.stringContaining("cycle: a -> b -> a")]);
  });

  test("fails the run the second time, before any coding", async () => {
    const { run, planner, agent } = await runFlow({
      plans: ["I would rather not.", '{"items": []}', plan(["a", "add a"])],
    });
    expect(run).toMatchObject({
      status: "failed",
      commit: null,
      reasons: [expect.stringContaining("the plan has no items")],
    });
    expect([planner.requests.length, agent.prompts()]).toEqual([2, []]);
  });
});

test("a model's passing error is retried, and the retry is in the record", async () => {
  const { run } = await runFlow({ plans: [{ status: 500 }, plan(["a", "add a"])], prose: { status: 401 } });
  expect([run.status, run.output.record]).toEqual(["ready", expect.stringContaining("plan will be retried")]);
});

test.for([
  [{ setup: "echo no such package; exit 1" }, /setup command exited with code 1[^]*no such package/],
  [{ test: "no-such-runner" }, /could not start[^]*no-such-runner/],
])("%j stops the run before any spend", async ([input, reason]) => {
  const { run, agent, planner } = await runFlow(Object.assign({ plans: [] }, input));
  expect([run.status, run.reasons[0], agent.prompts(), planner.requests]).toEqual([
    "failed",
    expect.stringMatching(reason),
    [],
    [],
  ]);
});

test("an agent that changes nothing is not ready", async () => {
  const { run } = await runFlow({ requirement: "run 0" });
  expect(run).toMatchObject({ status: "failed", commit: null, reasons: [expect.stringContaining("changed nothing")] });
});

test("a fix that changes nothing stops the loop", async () => {
  const { run, agent } = await runFlow({ requirement: 'run fs.writeFileSync("parts/x", "bad")' });
  expect([run.status, run.tests.failed, agent.prompts().length]).toEqual(["failed", 1, 2]);
});

test("an expected report that is missing is never a pass", async () => {
  const { run } = await runFlow({ test: "true", reports: ["junit.xml"] });
  expect(run).toMatchObject({ status: "needs_review", reasons: [expect.stringContaining("junit.xml")] });
});

test("any other command is judged by its exit code, and the record says so", async () => {
  const { run } = await runFlow({ test: "test -f parts/second" });
  expect([run.status, run.output.record]).toEqual(["ready", expect.stringContaining("judged by its exit code")]);
});

test("the tester sees the commit and its own setup, and nothing else that the agent left", async () => {
  const requirement =
    'run fs.writeFileSync("ignored", ""); fs.writeFileSync("parts/saw-" + fs.existsSync("built"), "good")';
  const { run, partsAt } = await runFlow({
    requirement,
    files: { ".gitignore": "ignored" },
    setup: "touch built",
    test: "test -f built -a ! -f ignored",
  });
  expect([run.status, await partsAt(run.commit)]).toEqual(["ready", ["first", "saw-true"]]);
});

test("the agent's new file is committed from a folder that setup made", async () => {
  const { run, partsAt } = await runFlow({
    requirement: 'run fs.writeFileSync("parts/new/mine", "")',
    setup: "mkdir -p parts/new && touch parts/new/local",
    test: "test -f parts/new/mine",
  });
  expect([run.status, run.output.gate.diff.files, await partsAt(run.commit)]).toEqual(["ready", 1, ["first", "new"]]);
});

test("the real CodeBuddy plans over ACP", async () => {
  const net = await network();
  const model = await scriptedModel(() => plan(["a", "add a"]));
  await net.node(plannerCapabilities({ agent: { preset: "codebuddy", model: SCRIPTED_MODEL } }), {
    env: scriptedCodeBuddyEnvironment(scratch(), model.url),
  });
  const output = await net.hub.call("plan", { requirement: "Build it", repo: await net.send(project()) });
  expect(output).toMatchObject({ planned_by: "codebuddy", items: [{ id: "a", task: "add a" }] });
});

test("a long document is summarised in chunks, and a retry pays only for the chunks that it lacks", async () => {
  const net = await network();
  let calls = 0;
  const model = await scriptedModel(({ prompt }) =>
    ++calls === 3 ? { status: 500 } : `(${prompt.match(/Section \d+|\(.*?\)/g).length})`,
  );
  await net.node(summariserCapabilities(model.ask));
  const text = Array.from({ length: 10 }, (_, n) => `# Section ${n}\n\n${"Words and more words. ".repeat(450)}\n`).join(
    "",
  );
  expect(await net.hub.call("summarise_document", { text })).toEqual({ summary: "(5)", chunks: 5 });
  expect(calls).toBe(7);
  expect(
    model.requests
      .filter((_, index) => index !== 2 && index < 6)
      .map(({ prompt }) => prompt)
      .join(""),
  ).toBe(text);
});

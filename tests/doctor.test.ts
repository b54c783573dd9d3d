import { expect, test } from "vitest";
import { SCRIPTED_MODEL, scriptedCodeBuddyEnvironment } from "../scripts/scripted/codebuddy.ts";
import { project } from "./support/coding.ts";
import { machine } from "./support/machine.ts";
import { scratch } from "./support/scratch.ts";

/** The doctor calls no model, so none listens. */
const codeBuddy = () => scriptedCodeBuddyEnvironment(scratch(), "http://127.0.0.1:9/v1");
const byName = ({ checks }) =>
  Object.fromEntries(checks.map(({ name, status, message }) => [name, `${status}: ${message}`]));

test("with no hub and no login, it names the remedy for each", async () => {
  const found = await machine({ ...codeBuddy(), CODEBUDDY_API_KEY: undefined }).json(["doctor"], { cwd: project() });
  expect([found.exitCode, found.ok]).toEqual([1, false]);
  expect(byName(found)).toEqual({
    hub: expect.stringMatching(/^fail: .*spokes up/),
    git: expect.stringMatching(/^ok: git version/),
    agent: expect.stringMatching(/^fail: .*not logged in.*\/login/),
    sandbox: expect.stringMatching(/^warn: .*no sandbox/),
    disk: expect.stringContaining("GiB are free"),
    tests: expect.stringMatching(/^warn: .*no tester is online/),
  });
});

test("`up` finds the installed agent, and the doctor runs the repository's tests on its tester", async () => {
  const host = machine(codeBuddy());
  await host.serve(["up", "--port", "0"]);
  expect((await host.json(["nodes"])).map(({ node_type }) => node_type)).toEqual([
    "codebuddy",
    "tester",
    "planner",
    "summariser",
  ]);
  const found = byName(
    await host.json(["doctor", "--agent-model", SCRIPTED_MODEL], { cwd: project({ "parts/old": "bad" }) }),
  );
  expect(found).toMatchObject({
    nodes: expect.stringMatching(/^ok/),
    agent: expect.stringMatching(/^ok: CodeBuddy/),
    tests: expect.stringMatching(/^fail: .*part old.*known_failures/),
  });
});

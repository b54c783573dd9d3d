import { expect, test } from "vitest";
import { scratch } from "../../tests/support/scratch.ts";
import { agentLaunch } from "./launch.ts";
import { PRESETS } from "./presets.ts";

async function launch(choice, environment) {
  const node = { nodeId: "coder", directory: scratch(), launcher: { environment }, log: { info() {} } };
  return (await agentLaunch(node, choice, "write")).launch;
}

test.for(Object.keys(PRESETS))("sets %s's data variable only if the owner has", async (preset) => {
  const { variable } = PRESETS[preset].data;
  const { env } = await launch({ preset }, { HOME: "/owner" });
  expect(env.HOME).toBe("/owner");
  expect(env).not.toHaveProperty(variable);
  expect((await launch({ preset }, { HOME: "/owner", [variable]: "/chosen/" })).env[variable]).toBe("/chosen/");
});

test("adds the model to a variable of JSON in which the owner has settings", async () => {
  const environment = { HOME: "/owner", CODEX_CONFIG: '{"model":"old","model_provider":"ours"}' };
  const { env } = await launch({ preset: "codex", model: "new" }, environment);
  expect(JSON.parse(env.CODEX_CONFIG)).toEqual({ model: "new", model_provider: "ours" });
});

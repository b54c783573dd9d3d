import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { project, scriptedAgent } from "./coding.ts";
import { machine } from "./machine.ts";
import { git } from "./repository.ts";
import { scratch } from "./scratch.ts";

export const write = (path, content) => `run fs.writeFileSync(${JSON.stringify(path)}, ${JSON.stringify(content)})`;
export const testFile = (name, body) =>
  `import assert from "node:assert"; import fs from "node:fs"; import { test } from "node:test"; test("${name}", () => { ${body} });`;
export const partsOf = (cwd, branch) => git(cwd, "ls-tree", "--name-only", `${branch}:parts`).split("\n");

export function listFile(tasks) {
  const path = join(scratch(), "tasks.json");
  writeFileSync(path, JSON.stringify(tasks));
  return path;
}

export async function oneMachine() {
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

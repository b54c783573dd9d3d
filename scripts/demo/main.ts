// `npm run demo`: the whole loop, on a copy of examples/shop in a temporary folder.
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import type { RunView } from "../../protocol/views.ts";
import { nodeProcess, PROJECT, serve, spokesArguments, type Server } from "../processes.ts";
import { SCRIPTED_MODEL, scriptedCodeBuddyEnvironment } from "../scripted/codebuddy.ts";
import { startScriptedModel } from "../scripted/model.ts";
import { demoScript, REQUIREMENT } from "./script.ts";

const NODES = [["codebuddy", "--model", SCRIPTED_MODEL], ["tester"], ["planner"], ["summariser"]];

const directory = await mkdtemp(join(tmpdir(), "spokes-demo-"));
const shop = join(directory, "shop");
const model = await startScriptedModel(demoScript);
const env = { ...scriptedCodeBuddyEnvironment(directory, model.url), SPOKES_HOME: join(directory, "spokes") };
const servers: Server[] = [];

function announce(program: string, args: string[]): void {
  console.log(`\n$ ${program} ${args.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`);
}

async function spokes(...args: string[]): Promise<void> {
  announce("spokes", args);
  const { exitCode } = await nodeProcess(spokesArguments(args), env, {
    cwd: shop,
    stdout: "inherit",
    stderr: "inherit",
  });
  if (exitCode !== 0) throw new Error(`spokes ${args[0]} exited with code ${exitCode}.`);
}

async function git(...args: string[]): Promise<string> {
  return (
    await execa("git", ["-c", "user.name=Demo", "-c", "user.email=demo@localhost", ...args], {
      cwd: shop,
      env,
      extendEnv: false,
    })
  ).stdout;
}

async function start(args: string[]): Promise<void> {
  servers.push(await serve(spokesArguments(args), env));
}

console.log("The hub, the four nodes, the CodeBuddy CLI, git and the tests are real.");
console.log("Only the model's answers are scripted, and so are the credits that it reports. No account is used.");
try {
  await cp(join(PROJECT, "examples/shop"), shop, { recursive: true });
  await git("init", "--initial-branch=main");
  await git("add", "--all");
  await git("commit", "--message", "Add the cart");
  await start(["hub", "--port", "0"]);
  await Promise.all(NODES.map((kind) => start(["node", ...kind, "--id", kind[0]!, "--sandbox", "none"])));
  await spokes("nodes");
  await spokes("run", REQUIREMENT);
  const [run] = JSON.parse(String((await nodeProcess(spokesArguments(["runs", "--json"]), env)).stdout)) as [RunView];
  const log = ["log", "--reverse", "--patch", "--format=%n%h %s", `main..${run.branch}`];
  announce("git", log);
  console.log(await git(...log));
  await spokes("show", run.id, "--record");
} finally {
  const [hub, ...nodes] = servers;
  await Promise.all(nodes.map((node) => node.stop()));
  await hub?.stop();
  await model.close();
  await rm(directory, { recursive: true, force: true });
}

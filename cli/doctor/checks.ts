// What `spokes doctor` looks at. A check that throws has failed, and its error holds the remedy.
import { existsSync } from "node:fs";
import { statfs } from "node:fs/promises";
import { dirname } from "node:path";
import type { HubClient } from "../../common/connect.ts";
import { defaultHome } from "../../common/home.ts";
import { listSome } from "../../common/text.ts";
import { findInstalledPreset, PRESETS } from "../../nodes/acp/presets.ts";
import { probeAgent } from "../../nodes/acp/probe.ts";
import { checkGitCanMerge } from "../../nodes/tester/merging.ts";
import type { RunTestsOutput } from "../../protocol/capabilities.ts";
import { isServed, type NodeView } from "../../protocol/views.ts";
import { startNodeAdvice } from "../describe.ts";
import { sendHead } from "../repository/exchange.ts";
import { LocalRepository } from "../repository/local.ts";
import { chooseSettings, type Settings } from "../repository/settings.ts";

const GIB = 1024 ** 3;
const NEEDED_FOR_A_RUN = ["generate_code", "run_tests", "plan", "summarise_run"];

export interface Finding {
  status: "ok" | "warn" | "fail";
  message: string;
}

const ok = (message: string): Finding => ({ status: "ok", message });
const warn = (message: string): Finding => ({ status: "warn", message });
const fail = (message: string): Finding => ({ status: "fail", message });

export function checkNodes(nodes: NodeView[]): Finding {
  const missing = NEEDED_FOR_A_RUN.filter((capability) => !isServed(nodes, capability));
  const troubles = nodes.flatMap(({ node_id, trouble }) =>
    trouble ? [`${node_id} is ${trouble.kind}: ${trouble.cause}`] : [],
  );
  const lacks = missing.map((capability) => `No online node offers "${capability}". ${startNodeAdvice(capability)}.`);
  if (lacks.length > 0) return fail([...lacks, ...troubles].join("\n"));
  return troubles.length > 0
    ? warn(troubles.join("\n"))
    : ok("An agent, a tester, a planner and a summariser are online.");
}

export async function checkGit(): Promise<Finding> {
  return ok(await checkGitCanMerge());
}

/** A machine that only submits needs no agent of its own. */
export async function checkAgentLogin(
  nodes: NodeView[],
  preset = findInstalledPreset(),
  model?: string,
): Promise<Finding> {
  if (!preset) {
    if (isServed(nodes, "generate_code"))
      return ok("No known agent is installed here; a node of the hub does the coding.");
    return fail(`No known coding agent is on PATH. Install CodeBuddy with ${PRESETS.codebuddy?.install}.`);
  }
  const probe = await probeAgent({ preset, model });
  return (probe.ok ? ok : fail)(probe.message);
}

export function checkSandbox(nodes: NodeView[]): Finding {
  const open = nodes
    .filter(({ status, sandbox }) => status !== "offline" && sandbox === "none")
    .map(({ node_id }) => node_id);
  const where = open.length > 0 ? ` (${listSome(open)})` : "";
  return warn(
    `Nodes have no sandbox${where}: agents and tests can do all that their user can. Run nodes as a user of their own, or in a container.`,
  );
}

export async function checkDisk(): Promise<Finding> {
  let folder = defaultHome();
  while (!existsSync(folder)) folder = dirname(folder);
  const { bavail, bsize } = await statfs(folder);
  const free = `${((bavail * bsize) / GIB).toFixed(1)} GiB are free for ${defaultHome()}.`;
  if (bavail * bsize >= 5 * GIB) return ok(free);
  return (bavail * bsize >= GIB / 2 ? warn : fail)(
    `${free} Free some, or move SPOKES_HOME: each slot keeps a checkout and its dependencies.`,
  );
}

/** On a tester, as a run would: a pass on this machine would say little of that one. */
export async function checkTests(
  hub: HubClient | undefined,
  nodes: NodeView[],
  directory: string | undefined,
  flags: Settings,
): Promise<Finding> {
  const repository = await LocalRepository.open(directory ?? ".").catch((error: unknown) => {
    if (directory !== undefined) throw error;
  });
  if (!repository)
    return warn("Not checked, since this folder is in no repository. Run this in one, or give --repo DIR.");
  const repo = await repository.head();
  const { values } = await chooseSettings(repository, repo.commit, flags);
  if (!hub || !isServed(nodes, "run_tests"))
    return warn(`\`${values.test}\` was not run, since no tester is online. Start one, and check again.`);
  await sendHead(hub, repository, repo);
  const { verdict, summary, gate } = await hub.call<RunTestsOutput>(
    "run_tests",
    { repo, ...values },
    { priority: 1000 },
  );
  const said = `\`${values.test}\` on ${gate.node}: ${summary}`;
  if (verdict === "broken") return fail(said);
  if (verdict === "failed")
    return fail(`${said} Mend that first, or list the tests under known_failures in spokes.yaml.`);
  if (verdict === "needs_review") return warn(`${said} Every item would need review. Check --test.`);
  return gate.judged_by === "report"
    ? ok(said)
    : warn(`${said} For per-test results, name its report files under reports in spokes.yaml.`);
}

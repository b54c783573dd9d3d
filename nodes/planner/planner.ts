import { headline } from "../../common/text.ts";
import { planInput, type PlanInput, type PlanItem, type PlanOutput } from "../../protocol/capabilities.ts";
import type { AcpChoice } from "../acp/presets.ts";
import type { Ask } from "../model/endpoint.ts";
import type { Capabilities } from "../runtime/capability.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import { INSTRUCTIONS, itemsIn, planPrompt } from "./prompt.ts";

export type PlanSource = { ask: Ask; model: string } | { agent: AcpChoice };

export function plannerCapabilities(source?: PlanSource): Capabilities {
  const handler = (input: PlanInput, task: TaskContext): PlanOutput | Promise<PlanOutput> => {
    if (!source) return wholeAsOneItem(input);
    return "ask" in source ? planWithModel(input, task, source) : planWithAgent(input, task, source.agent);
  };
  const description = "Splits a requirement into items, and says which depend on which.";
  return { plan: { description, effect: source ? "costly" : "pure", input: planInput, handler } };
}

function wholeAsOneItem({ requirement }: PlanInput): PlanOutput {
  const item: PlanItem = {
    id: "1",
    title: headline(requirement) || "The requirement",
    task: requirement,
    depends_on: [],
  };
  return { items: [item], planned_by: "no model" };
}

async function planWithModel(
  input: PlanInput,
  task: TaskContext,
  { ask, model }: { ask: Ask; model: string },
): Promise<PlanOutput> {
  const { repo } = input;
  const files = repo
    ? await (await task.mirror(repo)).git.list(["ls-tree", "-r", "-z", "--name-only", repo.commit])
    : [];
  return { items: itemsIn(await ask(INSTRUCTIONS, planPrompt(input, files), task)), planned_by: model };
}

/** An agent reads the repository for itself. */
async function planWithAgent(input: PlanInput, task: TaskContext, agent: AcpChoice): Promise<PlanOutput> {
  const { askAgent } = await import("../acp/ask.ts");
  const repo = input.repo ?? (await task.node.workspaces.emptyRepository());
  const answer = await task.withWorkspace(async (workspace) => {
    await workspace.checkout(await task.mirror(repo), repo.commit);
    return askAgent(task, workspace, { agent }, `${INSTRUCTIONS}\n\n${planPrompt(input, [])}`);
  });
  return { items: itemsIn(answer), planned_by: "preset" in agent ? agent.preset : "an ACP agent" };
}

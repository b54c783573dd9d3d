// Which nodes may run a task, and which of them should.
import { didYouMean } from "../../common/nearest.ts";
import type { Waiting } from "../../protocol/views.ts";
import type { Task } from "./records.ts";
import type { Member, State } from "./state.ts";

function canServe({ record, draining }: Member, { options: { node, labels } }: Task): boolean {
  if (draining || (node !== undefined && node !== record.node_id)) return false;
  return !labels || Object.entries(labels).every(([label, value]) => record.labels[label] === value);
}

function isFree(member: Member, task: Task): boolean {
  return member.held.size < member.record.slots && !member.record.resting && canServe(member, task);
}

/** The preferred node if it is free, else the least loaded; equals take turns. */
export function pickNode(state: State, task: Task): Member | undefined {
  const providers = state.providers.get(task.capability);
  if (!providers) return undefined;
  const preferred = state.members.get(task.options.prefer_node ?? "");
  if (preferred && providers.has(preferred) && isFree(preferred, task)) return preferred;
  let best: Member | undefined;
  let lowestLoad = Infinity;
  for (const member of providers) {
    const load = member.held.size / member.record.slots;
    if (load >= lowestLoad || !isFree(member, task)) continue;
    [best, lowestLoad] = [member, load];
    if (load === 0) break;
  }
  if (best && providers.size > 1) {
    providers.delete(best);
    providers.add(best);
  }
  return best;
}

/** Why a queued task would not start even if every slot were free. Derived, so that a node's return writes nothing. */
export function obstacleTo(state: State, task: Task): Pick<Waiting, "reason" | "message"> | undefined {
  let resting: Member | undefined;
  for (const member of state.providers.get(task.capability) ?? []) {
    if (!canServe(member, task)) continue;
    if (!member.record.resting) return undefined;
    resting = member;
  }
  if (resting)
    return { reason: "quota", message: `${resting.record.node_id} is resting: ${resting.record.resting?.cause}` };
  const { node, labels = {} } = task.options;
  const named = node === undefined ? "" : ` named "${node}"`;
  const labelled = Object.entries(labels).map(([label, value]) => ` with ${label}=${value}`);
  const typo = state.providers.has(task.capability) ? "" : didYouMean(task.capability, [...state.providers.keys()]);
  return {
    reason: "no_node",
    message: `No online node${named}${labelled.join("")} offers "${task.capability}".${typo}`,
  };
}

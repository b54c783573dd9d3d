// Which nodes may run a task, and which of them should.
import { didYouMean } from "../../common/nearest.ts";
import type { Waiting } from "../../protocol/views.ts";
import { nodesThatFailed, type Task } from "./records.ts";
import type { Member, State } from "./state.ts";

/** Further than any two tiers are apart. */
const FAR = 2 ** 20;

function matches({ record, draining }: Member, { options: { node, labels } }: Task): boolean {
  if (draining || (node !== undefined && node !== record.node_id)) return false;
  return !labels || Object.entries(labels).every(([label, value]) => record.labels[label] === value);
}

function canServe(member: Member, task: Task): boolean {
  const { trouble } = member.record;
  return (!trouble || trouble.kind === "tripped") && matches(member, task);
}

/** Zero is a perfect fit. A task waits for a node of the best rank that is online, rather than take a worse one. */
function rank({ record }: Member, { options }: Task, failed: string[]): number {
  const above = record.tier - (options.tier ?? record.tier);
  const misfit = above >= 0 ? above : FAR - above;
  return misfit + (record.trouble ? 4 * FAR : 0) + (failed.includes(record.node_id) ? 8 * FAR : 0);
}

/** Of the best rank: the preferred node if it is free, else the least loaded. Equals take turns. */
export function pickNode(state: State, task: Task): Member | undefined {
  const providers = state.providers.get(task.capability);
  if (!providers) return undefined;
  const failed = nodesThatFailed(task);
  const { prefer_node } = task.options;
  let best: { member: Member; rank: number; load: number } | undefined;
  for (const member of providers) {
    if (!canServe(member, task)) continue;
    const { node_id, slots } = member.record;
    const load = node_id === prefer_node && member.held.size < slots ? -1 : member.held.size / slots;
    const candidate = { member, rank: rank(member, task, failed), load };
    if (!best || candidate.rank < best.rank || (candidate.rank === best.rank && load < best.load)) best = candidate;
    if (best.rank === 0 && best.load <= (prefer_node === undefined ? 0 : -1)) break;
  }
  if (!best || best.load >= 1) return undefined;
  if (providers.size > 1) {
    providers.delete(best.member);
    providers.add(best.member);
  }
  return best.member;
}

export function hasUntriedNode(state: State, task: Task): boolean {
  const failed = nodesThatFailed(task);
  return [...(state.providers.get(task.capability) ?? [])].some(
    (member) => canServe(member, task) && !failed.includes(member.record.node_id),
  );
}

/** Why a queued task would not start even if every slot were free. Derived, so that a node's return writes nothing. */
export function obstacleTo(state: State, task: Task): Pick<Waiting, "reason" | "message"> | undefined {
  let troubled: Member["record"] | undefined;
  for (const member of state.providers.get(task.capability) ?? []) {
    if (canServe(member, task)) return undefined;
    if (matches(member, task) && troubled?.trouble?.kind !== "resting") troubled = member.record;
  }
  if (troubled?.trouble) {
    const { kind, cause } = troubled.trouble;
    return { reason: kind === "resting" ? "quota" : "no_node", message: `${troubled.node_id} is ${kind}: ${cause}` };
  }
  const { node, labels = {} } = task.options;
  const named = node === undefined ? "" : ` named "${node}"`;
  const labelled = Object.entries(labels).map(([label, value]) => ` with ${label}=${value}`);
  const typo = state.providers.has(task.capability) ? "" : didYouMean(task.capability, [...state.providers.keys()]);
  return {
    reason: "no_node",
    message: `No online node${named}${labelled.join("")} offers "${task.capability}".${typo}`,
  };
}

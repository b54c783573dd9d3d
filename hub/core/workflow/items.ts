// The list that a step fans out over. Items with `id` and `depends_on` wait for each other.
import { z } from "zod";
import { headline } from "../../../common/text.ts";
import { itemId, planItem } from "../../../protocol/capabilities.ts";
import { messageOf, SpokesError } from "../../../protocol/errors.ts";
import { limits } from "../../../protocol/limits.ts";
import { describeProblem } from "../../../protocol/values.ts";
import { dependencyOrder } from "./graph.ts";

export interface ItemGraph {
  order: number[];
  dependencies: number[][];
  /** For each of its locks, the item that has it just before. */
  ahead: Map<string, number>[];
}

const links = z.object({
  id: itemId.optional(),
  depends_on: z.array(itemId).nullish(),
  locks: z.array(z.string()).nullish(),
});
const graphs = new WeakMap<unknown[], ItemGraph>();

function isObject(item: unknown): item is Record<string, unknown> {
  return typeof item === "object" && item !== null && !Array.isArray(item);
}

export function itemTitle(item: unknown, index: number): string {
  const title = isObject(item) ? (item.title ?? item.id) : item;
  return (["string", "number"].includes(typeof title) && headline(String(title), 200)) || `item ${index + 1}`;
}

export function itemGraph(items: unknown[]): ItemGraph {
  const graph = graphs.get(items) ?? buildGraph(items);
  graphs.set(items, graph);
  return graph;
}

function refuse(problem: string): never {
  throw new SpokesError("invalid", problem);
}

function buildGraph(items: unknown[]): ItemGraph {
  if (items.length > limits.items) refuse(`There are ${items.length} items, and the limit is ${limits.items}.`);
  const parsed = z.array(links).safeParse(items.map((item) => (isObject(item) ? item : {})));
  const linked = parsed.data ?? refuse(`items${describeProblem(parsed.error!)}`);
  const indexes = new Map<string, number>();
  for (const [index, { id }] of linked.entries()) {
    if (id === undefined) continue;
    if (indexes.has(id)) refuse(`Two items have the id "${id}".`);
    indexes.set(id, index);
  }
  const dependencies = linked.map(({ depends_on }, index) =>
    [...new Set(depends_on)].map(
      (id) =>
        indexes.get(id) ??
        refuse(`"${itemTitle(items[index], index)}" depends on "${id}", which is the id of no item.`),
    ),
  );
  const { order, cycle } = dependencyOrder(items.keys(), (index) => dependencies[index]!);
  if (cycle)
    refuse(`The items depend on each other in a cycle: ${cycle.map((index) => linked[index]?.id).join(" -> ")}.`);
  const holders = new Map<string, number>();
  const ahead = items.map(() => new Map<string, number>());
  for (const index of order) {
    for (const lock of new Set(linked[index]?.locks)) {
      if (holders.has(lock)) ahead[index]!.set(lock, holders.get(lock)!);
      holders.set(lock, index);
    }
  }
  return { order, dependencies, ahead };
}

/** Why the hub will not run this plan, or an empty string. */
export function planProblem(items: unknown): string {
  const parsed = z.object({ items: z.array(planItem).min(1, "the plan has no items") }).safeParse({ items });
  if (!parsed.success) return describeProblem(parsed.error);
  try {
    buildGraph(parsed.data.items);
    return "";
  } catch (error) {
    return messageOf(error);
  }
}

import { plural } from "../../common/text.ts";
import type { Earlier } from "./memory.ts";
import type { ListItem, TaskList } from "./task-list.ts";

export interface Plan {
  title: string;
  context: string;
  /** `kept` is the status that the item reached in an earlier run, whose work is used again. */
  items: (ListItem & { kept: string | null })[];
  done: string[];
}

export function planOf({ title, context, items, done }: TaskList, earlier?: Earlier): Plan {
  return {
    title,
    context,
    done: done.map((task) => task.title),
    items: items.map((item, index) => {
      const before = earlier?.items.get(index);
      return { ...item, kept: before && !before.output?.has_open_note ? before.status : null };
    }),
  };
}

export function countPlan({ items, done }: Plan): string {
  const kept = items.filter((item) => item.kept).length;
  const notes = [
    kept > 0 && `${kept} unchanged and kept from an earlier run`,
    done.length > 0 && `${done.length} more ticked and left out`,
  ];
  return [plural(items.length, "item"), ...notes.filter(Boolean)].join("; ");
}

export function describePlan(plan: Plan): string {
  const indented = (text: string): string => text.replace(/^(?=.)/gm, "    ");
  const items = plan.items.map(({ id, task, depends_on, locks, kept }) => {
    const notes = [
      depends_on.length > 0 && `after ${depends_on.join(", ")}`,
      locks.length > 0 && `locks ${locks.join(", ")}`,
      kept && `kept: ${kept}`,
    ];
    const [first, ...detail] = task.split("\n");
    return [
      `${id}. ${first}${notes.some(Boolean) ? `  [${notes.filter(Boolean).join("; ")}]` : ""}`,
      ...detail.map(indented),
    ].join("\n");
  });
  return [
    `${plan.title}: ${countPlan(plan)}`,
    ...(plan.context ? ["Every agent is also told:", indented(plan.context)] : []),
    "",
    ...items,
  ].join("\n");
}

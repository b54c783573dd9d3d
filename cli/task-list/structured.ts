// A task list in YAML or JSON: a list, or an object that has one.
import { parseDocument } from "yaml";
import { z } from "zod";
import { configObject, parseConfig } from "../../common/config.ts";
import { headline } from "../../common/text.ts";
import type { Entry, WrittenList } from "./entry.ts";

const word = z.union([z.string(), z.number()]).transform(String);
const words = z.union([z.array(word), word.transform((one) => [one])], { error: "must be a list of names" }).nullish();

const text = z
  .string()
  .nullish()
  .transform((written) => written?.trim() ?? "");

const described = configObject(
  {
    id: word.optional(),
    title: text,
    task: text,
    description: text,
    depends_on: words,
    locks: words,
    done: z.boolean().default(false),
  },
  ' Put quotes around a task that has ": " in it.',
).refine(
  ({ title, task, description }) => title || task || description,
  "a task needs a title, a task or a description",
);

const entries = z.array(
  z
    .preprocess((written) => (typeof written === "string" ? { task: written } : written), described)
    .transform(({ id, title, task, description, depends_on, locks, done }): Entry => {
      const detail = [task, description].filter(Boolean);
      const whole = (detail[0]?.startsWith(title) ? detail : [title, ...detail]).join("\n\n");
      return {
        id,
        title: headline(title || whole, 200),
        task: whole,
        dependsOn: depends_on ?? [],
        locks: locks ?? [],
        isDone: done,
      };
    }),
);

const document = configObject({
  title: z.string().optional(),
  goal: z.string().default(""),
  tasks: entries.optional(),
  items: entries.optional(),
}).refine(({ tasks, items }) => !tasks !== !items, "the list goes under `tasks`");

export function readStructured(source: string, path: string): WrittenList {
  if (parseDocument(source).has(0)) return { context: "", entries: parseConfig(source, path, entries) };
  const { title, goal, tasks, items } = parseConfig(source, path, document);
  return { title, context: goal, entries: tasks ?? items ?? [] };
}

// A task list in YAML or JSON: a list, or an object that has one.
import { parseDocument } from "yaml";
import { z } from "zod";
import { configObject, parseConfig } from "../../common/config.ts";
import { headline } from "../../common/text.ts";
import type { Entry, WrittenList } from "./entry.ts";

const word = z.union([z.string(), z.number()]).transform(String);
const words = z.union([z.array(word), word.transform((one) => [one])], { error: "must be a list of names" }).nullish();

const described = configObject(
  {
    id: word.optional(),
    title: z.string().optional(),
    task: z.string().optional(),
    description: z.string().optional(),
    depends_on: words,
    locks: words,
    done: z.boolean().default(false),
  },
  ' Put quotes around a task that has ": " in it.',
).refine(
  ({ title, task, description }) => (title || task || description)?.trim(),
  "a task needs a title, a task or a description",
);

const entries = z.array(
  z
    .preprocess((written) => (typeof written === "string" ? { task: written } : written), described)
    .transform(({ id, title = "", task = "", description = "", depends_on, locks, done }): Entry => {
      const detail = [task, description].map((text) => text.trim()).filter(Boolean);
      const text = (detail[0]?.startsWith(title.trim()) ? detail : [title.trim(), ...detail]).join("\n\n");
      return {
        id,
        title: headline(title || text, 200),
        task: text,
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

export function readStructured(text: string, path: string): WrittenList {
  if (parseDocument(text).has(0)) return { context: "", entries: parseConfig(text, path, entries) };
  const { title, goal, tasks, items } = parseConfig(text, path, document);
  return { title, context: goal, entries: tasks ?? items ?? [] };
}

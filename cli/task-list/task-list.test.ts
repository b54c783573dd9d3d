import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SpokesError } from "../../protocol/errors.ts";
import { parseTaskList } from "./task-list.ts";

const read = (text, path = "tasks.md", split?) => parseTaskList(text, path, split);
const tasksOf = (...args) => read(...args).items.map(({ task }) => task);

describe("the same two tasks", () => {
  test.for([
    "- Add login\n- 添加导出",
    "# Tonight\r\n\r\n* Add login\r\n\r\n\r\n* 添加导出\r\n",
    "Tonight\n=======\n\nUse the house style.\n\n1. Add login\n1. 添加导出\n",
    "Tonight:\n1) Add login\n2) 添加导出",
    "1、Add login\n2、添加导出",
    "1.Add login\n2.添加导出",
    "（1）Add login\n（2）添加导出",
    "• Add login\n•\t添加导出",
    "-Add login\n-添加导出",
    "  - Add login\n  - 添加导出",
    "- [ ] Add login\n- [x] Old\n  more of it\n- [X] Older\n- ~~Dropped~~\n- [] 添加导出\n- [ ] ",
    "-[ ] Add login\n-[x] Old\n-[ ] 添加导出",
    "[ ] Add login\n[x] Old\n☐ 添加导出",
    "- Add login\n* 添加导出\n<!-- - Not this -->",
    "---\ntitle: x\n---\n# T\n\n## Web\n- Add login\n\n## Data\n- 添加导出",
    "# T\n## Web\n- [ ] Add login\n## Data\n- [ ] 添加导出\n## Notes\n- be careful",
    "# T\n\n## Add login\n\n## 添加导出",
    "# Add login\n# 添加导出",
    "## 1. Add login\n## [x] Old\n## 任务3：添加导出",
    "Add login\n\n添加导出\n",
    "# T\nAdd login\n添加导出",
  ])("%j", (text) => {
    expect(tasksOf(text)).toEqual(["Add login", "添加导出"]);
  });

  test.for([
    ["tasks.yaml", "- Add login\n- title: 添加导出\n- {task: Old, done: true}"],
    ["tasks.yml", "title: T\ntasks:\n  - task: Add login\n  - description: 添加导出"],
    ["tasks.yaml", "tasks:\r\u00a0 -\u00a0task:\u00a0Add login\r    title:\r  - 添加导出"],
    ["tasks.JSON", '{\n\t"items": [{"title": "Add login", "task": "Add login"}, "添加导出"]\n}'],
  ])("%s", ([path, text]) => {
    expect(tasksOf(text, path)).toEqual(["Add login", "添加导出"]);
  });
});

test.for([
  [
    "- Step 2 of the wizard crashes\n- 404: show a page\n- Task 30s is short",
    ["Step 2 of the wizard crashes", "404: show a page", "Task 30s is short"],
  ],
  ["## Step 2 of the wizard\n## 404: show a page", ["Step 2 of the wizard", "404: show a page"]],
  [
    "- A\n  Lock: take the mutex, then read\n  ID: 88213\n  -v prints it",
    ["A\nLock: take the mutex, then read\nID: 88213\n-v prints it"],
  ],
  ["1. A\n  - one\n  - two\n2. B\n- three", ["A\n  - one\n  - two", "B\n- three"]],
  ["1. A\n\nMore on A.\n\n2. B", ["A\nMore on A.", "B"]],
  ["- A:\n```\ntrace\n```\n- B", ["A:\n```\ntrace\n```", "B"]],
  ["- A\n- ~~B~~ (not now)\n- [-] C\n- D ✅", ["A"]],
])("no word of %j is lost, and no detail is a task", ([text, tasks]) => {
  expect(tasksOf(text)).toEqual(tasks);
});

test.for([
  ["1. A\n2. B\n\nDone when:\n- [ ] tests pass", "Done when:\n\n- [ ] tests pass"],
  ["Rules:\n- Keep the API\n\nTasks:\n1. A\n2. B", "Rules:\n\n- Keep the API"],
  ["# T\n## To do\n- A\n- B\n## Out of scope\n- Rewrite it", "## Out of scope\n\n- Rewrite it"],
  ["# T\n## Background\nOld code.\n## Tasks\n### 1. A\n### 2. B", "## Background\n\nOld code."],
  ["# T\n### 1. A\n### 2. B\n## Notes\nCareful.", "## Notes\n\nCareful."],
])("what is plainly no task in %j is told to every agent", ([text, context]) => {
  expect([tasksOf(text), read(text).context]).toEqual([["A", "B"], context]);
});

test("indented detail, nested lists and code stay with their task, as written", () => {
  const text =
    "- [ ] Add login\n  With `$(care)`.\n  - [x] a point\n\n  ```sh\n  -v\n  depends on: nothing real\n  ```\n- [ ] Next\n\tby a tab";
  expect(tasksOf(text)).toEqual([
    "Add login\nWith `$(care)`.\n- [x] a point\n\n```sh\n-v\ndepends on: nothing real\n```",
    expect.stringMatching(/^Next\n\s*by a tab$/),
  ]);
});

test("a heading's prose and lists are its detail, and what stands above is told to every agent", () => {
  const list = read(
    "# Sprint\n\nUse tabs.\n\n## Add login\n\nIt needs:\n\n- a form\n- a check\n\n## Add export\n\nAs CSV.",
  );
  expect(list).toMatchObject({
    title: "Sprint",
    context: "Use tabs.",
    items: [{ task: "Add login\n\nIt needs:\n\n- a form\n- a check" }, { title: "Add export" }],
  });
});

test("where either headings or list items could be the tasks, the user is asked", () => {
  const text = "## Web\n\nFirst this.\n\n- Add login\n\n## Data\n\n- Add export";
  expect(() => read(text)).toThrow(/tasks.md:1: .*--split/);
  expect([tasksOf(text, "t.md", "list"), tasksOf(text, "t.md", "headings").length]).toEqual([
    ["Add login", "Add export"],
    2,
  ]);
});

test("dependencies go by id, number or title, and a ticked one is met", () => {
  const text =
    "1. [x] Old\n2. Base\n   id: base\n3. Model\n   - Depends on: 1, base\n   - locks: db, api\n4. View\n   **depends on:** Model\n5. Docs\n   依赖：#3、4";
  expect(read(text).items.map(({ id, depends_on, locks, task }) => [id, depends_on, locks, task])).toEqual([
    ["base", [], [], "Base"],
    ["3", ["base"], ["db", "api"], "Model"],
    ["4", ["3"], [], "View"],
    ["5", ["3", "4"], [], "Docs"],
  ]);
});

test("an item stays the same when the list is renumbered or rewrapped, and changes with what it depends on", () => {
  const { keys } = read("1. A\n2. B is long\n   depends on: A");
  expect(read("1. New\n2. A\n3. B is\n   long\n   depends on: 2").keys.slice(1)).toEqual(keys);
  expect(read("1. A changed\n2. B is long\n   depends on: 1").keys[1]).not.toBe(keys[1]);
});

test.for([
  ["tasks.md", "", "it has no tasks"],
  ["tasks.md", "- [x] Old", "every task is ticked"],
  ["tasks.md", "- Same\n\n- Same", 'tasks.md:3: "Same" is in the list twice'],
  [
    "tasks.md",
    "- Build\n- Ship\n  depends on: Biuld",
    'tasks.md:2: "Ship" depends on "Biuld", which is no task\'s id, number or title. Did you mean "Build"?',
  ],
  ["tasks.md", "- A\n  depends on: B\n- B\n  depends on: A", "cycle: 1 -> 2 -> 1"],
  ["tasks.md", "## Web\n- [ ] A\n## Data\n- B", "tasks.md:4: this list has no boxes"],
  ["tasks.md", "## Login\nA form.\n- [ ] It checks\n## Export\nAs CSV.", "--split headings"],
  ["tasks.md", "- [x] Login\n  - [ ] Rate limit\n- [ ] Cart", 'tasks.md:1: "Login" is ticked, but has open boxes'],
  [
    "tasks.md",
    "# T\nWe should really have the cart take a percentage discount before the\nholidays begin.",
    "one task a line",
  ],
  ["tasks.md", "| Task |\n|---|\n| A |", "not read from a table"],
  ["tasks.md", Array.from({ length: 1001 }, (_, n) => `- Task ${n}x`).join("\n"), "the limit is 1000"],
  ["tasks.yaml", "- task: A\n  depend_on: B", 'tasks.yaml:2: [0]: unknown key "depend_on". Did you mean "depends_on"?'],
  ["tasks.yaml", "- {id: a, task: A}\n- {id: a, task: B}", 'Two items have the id "a"'],
  ["tasks.yaml", "- Fix: the login", "Put quotes around"],
  ["tasks.yaml", "```yaml\ntasks:\n  - A\n```", "tasks.yaml:1: ``` is not YAML or JSON"],
  ["tasks.json", '[{"task": "A"', "tasks.json:1:"],
])("%s is refused with its cause: %#", ([path, text, message]) => {
  expect(() => read(text, path)).toThrow(message);
});

test("any text is either read or refused with a message", () => {
  const pieces = fc.constantFrom(
    "- ",
    "1. ",
    "# ",
    "## ",
    "[ ] ",
    "[x] ",
    "  ",
    "\n",
    "\n\n",
    "```",
    "depends on: ",
    "id: ",
    "word",
    "字",
    "1",
    "> ",
    "---",
    ": ",
  );
  const property = fc.property(
    fc.array(pieces, { size: "medium" }),
    fc.constantFrom("t.md", "t.yaml"),
    (parts, path) => {
      let outcome;
      try {
        outcome = read(parts.join(""), path).items.every(({ task, title }) => task !== "" && title !== "");
      } catch (error) {
        outcome = error instanceof SpokesError || error;
      }
      expect(outcome).toBe(true);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { identify } from "./identify.ts";

test("ids are unique, and the same in every checkout", () => {
  const name = fc.constantFrom("a", "a #2", "a #3", "a #2 #2", "", "reads ROOT/data");
  const entries = fc.array(fc.record({ file: fc.constantFrom("x.js", "y/z.js"), names: fc.array(name) }));
  const idsIn = (root, tests) =>
    identify(
      tests.map(({ file, names }) => ({
        file: `${root}/${file}`,
        names: names.map((text) => text.replace("ROOT", root)),
        status: "passed",
      })),
      [root],
    ).map(({ id }) => id);
  fc.assert(
    fc.property(entries, (tests) => {
      const ids = idsIn("/one", tests);
      expect(new Set(ids).size).toBe(tests.length);
      expect(idsIn("/two/deep", tests)).toEqual(ids);
    }),
    { seed: 1 },
  );
});

test("a failure's text is plain and bounded", () => {
  const message = `\x1b[31m/one/a.js\x1b[0m${"x".repeat(5000)}`;
  const [result] = identify([{ names: ["a"], status: "failed", message }], ["/one"]);
  expect(result.message).toBe("a.js".padEnd(2000, "x"));
});

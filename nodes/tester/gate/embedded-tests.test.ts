import { expect, test } from "vitest";
import { swapEmbeddedTests } from "./embedded-tests.ts";

test.for([
  ["a.rs", "a module at the top", (t) => `#[cfg(all(test, unix))]\nmod tests {\n    fn a() { ${t} }\n}\n`],
  ["a.rs", "a nested module", (t) => `mod a {\n    #[cfg(test)]\n    mod tests {\n        ${t}\n    }\n}\n`],
  ["a.rs", "a crate's doc test", (t) => `//! \`\`\`\n//! ${t}\n//! \`\`\`\n`],
  ["a.py", "a doc test", (t) => `def a():\n    '''\n    >>> ${t}\n    '''\n`],
  ["a.ts", "an in-source test", (t) => `if (import.meta.vitest) {\n  ${t};\n}\n`],
] as const)("%s: swaps %s, and keeps the code", ([path, , embed]) => {
  const host = `new_code\n${embed("edited")}`;
  const swapped = swapEmbeddedTests(path, host, `old_code\n${embed("original")}`);
  expect(swapped.match(/\w+_code|edited|original/g)).toEqual(["new_code", "original"]);
  expect(swapEmbeddedTests(path, host, `old_code\n${embed("edited")}`)).toBe(host);
});

test("puts back a doc test that was edited into a copy of another", () => {
  const docs = (...examples) => examples.map((example) => `""">>> ${example}"""`).join("\n");
  expect(swapEmbeddedTests("a.py", docs("a", "a"), docs("a", "b"))).toBe(docs("a", "b"));
});

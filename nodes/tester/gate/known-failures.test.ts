import { expect, test } from "vitest";
import { readOutcome } from "../outcome.ts";

test.for([
  ["tests/test_a.py > Sums::test_adds[1]", "tests/test_a.py::Sums::test_adds[1]", true],
  ["src/a.test.js > sums > adds", "sums › adds", true],
  ["src/a.test.js > sums > adds", "adds", true],
  ["src/a.test.js > sums > adds", "a.test.js > *", true],
  ["calc > TestSum/carries", "TestSum*", true],
  ["calc > TestSum/carries", "TestSum", false],
  ["src/a.test.js > sums > adds", "sums", false],
  ["src/a.test.js > readds", "adds", false],
  ["src/a.test.js > adds", "a.ds", false],
  ["src/a.test.js > adds", "", false],
] as const)("%s, listed as %j, is known: %s", ([id, name, isKnown]) => {
  const seen = { exitCode: 1, runners: ["tap"], tests: [{ id, status: "failed" as const }], problems: [], excerpt: "" };
  expect(readOutcome(seen, { test: "test", known_failures: [name] })).toMatchObject({
    hasFailed: !isKnown,
    knownFailures: isKnown ? [id] : [],
  });
});

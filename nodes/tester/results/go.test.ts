import { beforeEach, expect, test } from "vitest";
import { needPrograms } from "../../../tests/support/programs.ts";
import { makeTest, project, suite } from "./testing/project.ts";

beforeEach((context) => needPrograms(context, "go", "make"));

const MODULE = { "go.mod": "module m\n\ngo 1.20\n" };

function testFile(body, ...imports) {
  return `package p\nimport (${["testing", ...imports].map((name) => `"${name}"`).join("; ")})\n${body}\n`;
}

test("gives tests, build failures and early exits behind make, with a log in plain text", async () => {
  const directory = project({
    ...MODULE,
    ...makeTest("go test ./..."),
    "a/a_test.go": testFile(`func TestAdds(t *testing.T) { t.Log("chatter") }
func TestLater(t *testing.T) { t.Skip() }
func TestSum(t *testing.T) { t.Run("carries", func(t *testing.T) { t.Error("lost the carry") }) }`),
    "broken/a_test.go": testFile("func TestA(t *testing.T) { absent() }"),
    "exits/a_test.go": testFile("func TestLeaves(t *testing.T) { syscall.Exit(0) }", "syscall"),
    "panics/a_test.go": testFile(`func init() { panic("at start") }\nfunc TestA(t *testing.T) {}`),
    "untested/a.go": "package p\n",
  });
  const result = await suite(directory, "make test");
  expect(result).toMatchObject({ exitCode: 2, runners: ["go"], problems: [] });
  expect(result.statuses).toEqual({
    "m/a > TestAdds": "passed",
    "m/a > TestLater": "skipped",
    "m/a > TestSum": "failed",
    "m/a > TestSum/carries": "failed",
    "m/broken": "failed",
    "m/exits > TestLeaves": "failed",
    "m/panics": "failed",
  });
  expect(result.messages["m/a > TestSum/carries"]).toContain("lost the carry");
  expect(result.messages["m/panics"]).toContain("at start");
  expect(result.log).toContain("lost the carry");
  expect(result.log).toContain("undefined: absent");
  expect(result.log).not.toMatch(/"Action"|chatter/);
});

test("keeps the user's -v and -json, and counts neither other commands nor a nested run", async () => {
  const nests = `func TestNests(t *testing.T) { if exec.Command("go", "test", "../fixture").Run() == nil { t.Fail() } }`;
  const directory = project({
    ...MODULE,
    "a/a_test.go": testFile(nests, "os/exec"),
    "b/a_test.go": testFile("func TestB(t *testing.T) {}"),
    "fixture/a_test.go": testFile("func TestFixture(t *testing.T) { t.Fail() }"),
  });
  const command = "go build ./... && go test -list . ./b && go test -v ./a && go test ./b -json";
  const result = await suite(directory, command);
  expect(result).toMatchObject({ exitCode: 0, runners: ["go"], problems: [] });
  expect(result.statuses).toEqual({ "m/a > TestNests": "passed", "m/b > TestB": "passed" });
  expect(result.log).toMatch(/^=== RUN {3}TestNests$.*"Action":"pass"/ms);
});

test("a run that fails outside any test is a failure, even if the exit code is hidden", async () => {
  const result = await suite(project({ "go.mod": "nonsense" }), "go test ./... || true");
  expect(result).toMatchObject({ exitCode: 0, statuses: { "go test": "failed" } });
});

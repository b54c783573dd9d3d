import { beforeEach, expect, test } from "vitest";
import { needPrograms } from "../../../tests/support/programs.ts";
import { makeTest, project, suite } from "./testing/project.ts";

beforeEach((context) => needPrograms(context, "cargo", "make"));

const MANIFEST = { "Cargo.toml": `[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n` };

test("gives unit, integration and doc tests behind make, even with --quiet", async () => {
  const directory = project({
    ...MANIFEST,
    ...makeTest("cargo --offline test -q --no-fail-fast"),
    "src/lib.rs": `/// \`\`\`
/// calc::add();
/// \`\`\`
pub fn add() {}
#[test] fn adds() {}
#[test] fn carries() { panic!("lost the carry") }
#[test] #[ignore = "slow"] fn later() {}
#[test] #[should_panic] fn refuses() { panic!() }
`,
    "tests/exits.rs": "#[test] fn leaves() { std::process::exit(0) }",
  });
  const result = await suite(directory, "RUST_TEST_THREADS=1 make test");
  expect(result).toMatchObject({ exitCode: 2, runners: ["cargo"], problems: [] });
  expect(result.statuses).toEqual({
    "calc (doc) > src/lib.rs - add": "passed",
    "calc (src/lib.rs) > adds": "passed",
    "calc (src/lib.rs) > carries": "failed",
    "calc (src/lib.rs) > later": "skipped",
    "calc (src/lib.rs) > refuses": "passed",
    "exits (tests/exits.rs)": "failed",
    "exits (tests/exits.rs) > leaves": "failed",
  });
  expect(result.messages["calc (src/lib.rs) > carries"]).toContain("lost the carry");
  expect(result.log).toContain("lost the carry");
});

test("counts neither other commands nor a nested run", async () => {
  const directory = project({
    ...MANIFEST,
    "src/lib.rs": `#[test] fn nests() {
  let args = ["test", "--lib", "--", "--ignored"];
  assert!(!std::process::Command::new("cargo").args(args).status().unwrap().success());
}
#[test] #[ignore] fn fixture() { panic!() }
`,
  });
  const result = await suite(directory, "cargo test --lib --no-run && cargo test --lib nests -- --nocapture");
  expect(result).toMatchObject({ exitCode: 0, runners: ["cargo"], problems: [] });
  expect(result.statuses).toEqual({ "calc (src/lib.rs) > nests": "passed" });
});

test("fails code that does not compile", async () => {
  const result = await suite(project({ ...MANIFEST, "src/lib.rs": "fn a() { absent() }" }), "cargo test");
  expect(result).toMatchObject({ exitCode: 101, problems: [] });
  expect(result.tests).toEqual([{ id: "cargo build", status: "failed", message: expect.stringContaining("absent") }]);
});

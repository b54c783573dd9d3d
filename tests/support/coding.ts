// A small project, and a command that stands in for a coding agent.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "./repository.ts";
import { scratch } from "./scratch.ts";

/** It has a test for each file in `parts/`, which passes when the file says "good". */
export function project(files = {}) {
  return repository({
    "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
    "parts/first": "good",
    "parts.test.js": `
      import assert from "node:assert";
      import { readdirSync, readFileSync } from "node:fs";
      import { test } from "node:test";
      for (const name of readdirSync("parts")) test("part " + name, () => assert.equal(readFileSync("parts/" + name, "utf8"), "good"));`,
    ...files,
  });
}

/**
 * A task of "add NAME" writes a good part. "fumble NAME" writes a bad one until the failing test is in the prompt,
 * and "botch NAME" never gets it right. "run JS" runs that. A conflict in notes.txt is resolved by keeping both sides.
 */
export function scriptedAgent() {
  const directory = scratch({
    prompts: "",
    "agent.cjs": `
      const fs = require("node:fs");
      const prompt = fs.readFileSync(0, "utf8");
      fs.appendFileSync(__dirname + "/prompts", JSON.stringify(prompt) + "\\n");
      const [, verb, name] = /^(add|fumble|botch|run|Resolve) (.*)/m.exec(prompt.slice(prompt.indexOf("Task:")));
      const isGood = verb === "add" || (verb === "fumble" && prompt.includes("part " + name));
      if (verb === "run") new Function("fs", "prompt", name)(fs, prompt);
      else if (verb === "Resolve") fs.writeFileSync("notes.txt", fs.readFileSync("notes.txt", "utf8").replace(/^[<=>]{7}.*\\n/gm, ""));
      else fs.writeFileSync("parts/" + name, isGood ? "good" : "bad " + process.hrtime.bigint());
      console.log("Did " + verb + ".");`,
  });
  return {
    command: `node ${join(directory, "agent.cjs")}`,
    prompts: () =>
      readFileSync(join(directory, "prompts"), "utf8")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}

#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { messageOf, SpokesError } from "../protocol/errors.ts";
import { printJson, say } from "./terminal.ts";

/** Only the command that was asked for is loaded, which keeps the quick ones quick. */
const COMMANDS = [
  "up",
  "hub",
  "node",
  "run",
  "submit",
  "show",
  "wait",
  "cancel",
  "retry",
  "approve",
  "report",
  "answer",
  "fetch",
  "nodes",
  "runs",
  "logs",
  "doctor",
  "invite",
  "join",
];

const { version, description } = createRequire(import.meta.url)("spokes-hub/package.json") as Record<
  "version" | "description",
  string
>;
const program = new Command("spokes").description(description).version(version).exitOverride();
program.option("--json", "print one JSON value on stdout, and all else on stderr");
program.configureHelp({ showGlobalOptions: true }).showHelpAfterError("Add --help to see what the command takes.");

const asked = process.argv.slice(2).find((word) => !word.startsWith("-")) ?? "";
for (const name of COMMANDS.includes(asked) ? [asked] : COMMANDS) {
  const { define } = (await import(`./commands/${name}.js`)) as { define: (command: Command) => void };
  define(program.command(name));
}

// A reader such as `head` has seen enough.
process.stdout.on("error", () => process.exit(0));
// A node whose terminal has closed still has tasks to finish.
process.stderr.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  process.exitCode = isUsage && error.exitCode === 0 ? 0 : 2;
  if (!isUsage) say(`spokes: ${messageOf(error)}`);
  if (!isUsage && process.env.SPOKES_DEBUG) console.error(error);
  if (process.exitCode !== 0 && process.argv.includes("--json")) {
    printJson({
      error: {
        code: error instanceof SpokesError ? error.code : isUsage ? "invalid" : "internal",
        message: messageOf(error),
      },
    });
  }
}

const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { describeError, hideFromChildren, openJournal } = require("./journal.cjs");

const RUNS_NO_TESTS = /^(-v|--version|-h|--help|--clear-?cache|--list-?tags|--merge-?reports)(=|$)/i;
const OTHER_COMMANDS = ["bench", "complete", "init", "list"];

async function builtInReporters() {
  const { resolve } = createRequire(realpathSync(process.argv[1]));
  const load = async (module) => (await import(pathToFileURL(resolve(module)).href)).ReportersMap;
  return (await load("vitest/node")) ?? (await load("vitest/reporters"));
}

async function createReporter(vitest, reference) {
  const [name, options = {}] = [reference].flat();
  if (typeof name !== "string") return name;
  const module = name === "html" ? "@vitest/ui/reporter" : name;
  const load = () => (vitest.import ? vitest.import(module) : vitest.runner.executeId(module));
  const Reporter = (await builtInReporters())[name] ?? (await load()).default;
  return new Reporter(options);
}

/** A `--reporter` flag displaces the configured reporters, so they are put back in place of the added default. */
async function restoreConfiguredReporters(vitest) {
  const configured = [(vitest.vite ?? vitest.server).config.test?.reporters ?? []].flat();
  if (configured.length === 0) return;
  vitest.reporters.pop();
  const reporters = await Promise.all(configured.map((reference) => createReporter(vitest, reference)));
  vitest.reporters.push(...reporters);
  for (const reporter of reporters) await reporter.onInit?.(vitest);
}

function recordTask(journal, task, file, names) {
  const { state = task.mode, errors = [] } = task.result ?? {};
  const message = errors.map(describeError).join("\n");
  if (task.tasks) {
    if (errors.length > 0) journal.test({ file, names, status: "failed", message });
    for (const child of task.tasks) recordTask(journal, child, file, [...names, child.name]);
  } else if (state === "pass") journal.test({ file, names, status: "passed" });
  else if (state === "skip" || state === "todo") journal.test({ file, names, status: "skipped" });
  else journal.test({ file, names, status: "failed", message: message || "This test did not finish." });
}

function reporterClass(journal, addedDefault) {
  return class {
    async onInit(vitest) {
      this.vitest = vitest;
      if (addedDefault) await restoreConfiguredReporters(vitest);
    }

    onTestRunEnd(_modules, errors = []) {
      for (const file of this.vitest.state.getFiles()) {
        recordTask(journal, file, file.filepath, file.projectName ? [`[${file.projectName}]`] : []);
      }
      if (errors.length > 0 && !this.vitest.config.dangerouslyIgnoreUnhandledErrors) {
        const message = errors.map(describeError).join("\n");
        journal.test({ names: ["vitest: unhandled errors"], status: "failed", message });
      }
      journal.end();
    }

    // The name of the same hook before Vitest 3.
    onFinished(files, errors) {
      this.onTestRunEnd(files, errors);
    }
  };
}

function hookVitest() {
  const { argv } = process;
  const flagsEnd = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const args = argv.slice(2, flagsEnd);
  if (OTHER_COMMANDS.includes(args[0]) || args.some((arg) => RUNS_NO_TESTS.test(arg))) return hideFromChildren();

  const addDefault = !args.some((arg) => /^--reporter(=|$)/.test(arg));
  globalThis[Symbol.for("spokes.vitestReporter")] = reporterClass(openJournal("vitest"), addDefault);
  const reporters = [path.join(__dirname, "vitest-reporter.mjs"), ...(addDefault ? ["default"] : [])];
  argv.splice(flagsEnd, 0, ...reporters.map((reporter) => `--reporter=${reporter}`));
}

module.exports = { hookVitest };

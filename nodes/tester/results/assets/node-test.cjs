const EventEmitter = require("node:events");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const { describeError, hideFromChildren, openJournal } = require("./journal.cjs");

const RUNNER = "node:test";

/**
 * Catches node:test's event stream as it is made. A `--test-reporter` in NODE_OPTIONS would not do: it silences the
 * default reporter, and is an error beside a user's reporter that names no destination.
 */
function onTestsStream(listener) {
  const { init } = EventEmitter;
  EventEmitter.init = function (...args) {
    init.apply(this, args);
    if (this.constructor?.name === "TestsStream") listener(this);
  };
}

/** With `--test-isolation=none` the stream is older than the preload, so it is caught at its next event. */
function onEarlierTestsStream(listener) {
  const { prototype } = require("node:stream").Readable;
  prototype.emit = function (...args) {
    if (this.constructor?.name === "TestsStream") {
      Reflect.deleteProperty(prototype, "emit");
      listener(this);
    }
    return EventEmitter.prototype.emit.apply(this, args);
  };
}

function pathOf(file) {
  return file?.startsWith("file:") ? fileURLToPath(file) : file;
}

/** Gives a function that lists, as failures, the top-level tests that have no result yet. */
function trackUnfinished(stream) {
  const counts = new Map();
  const count = (change) => (test) => {
    if (test.nesting === 0) counts.set(test.name, (counts.get(test.name) ?? 0) + change);
  };
  stream.on("test:enqueue", count(1)).on("test:pass", count(-1)).on("test:fail", count(-1));
  const message = "The process exited before this test finished.";
  return () =>
    [...counts]
      .filter(([, open]) => open > 0)
      .map(([name]) => ({ file: process.argv[1], names: [name], status: "failed", message }));
}

function record(stream, journal) {
  const ancestors = [];
  stream.on("test:start", (test) => ancestors.splice(test.nesting, Infinity, test));
  const recordAs = (outcome) => (test) => {
    const { type, error } = test.details;
    const status = test.skip || test.todo ? "skipped" : outcome;
    if (type === "suite" && (status === "passed" || error?.failureType === "subtestsFailed")) return;
    const lineage = [...ancestors.slice(0, test.nesting), test];
    const file = pathOf(lineage[0].file);
    const names = lineage.map(({ name }) => name).filter((name) => path.resolve(name) !== file);
    const message = names.length === 0 ? stderr.get(file) : undefined;
    journal.test({ file, names, status, message: error && (message ?? describeError(error.cause ?? error)) });
  };
  // A file that fails to load says why only on its stderr.
  const stderr = new Map();
  stream.on("test:stderr", ({ file, message }) => {
    stderr.set(path.resolve(file), `${stderr.get(path.resolve(file)) ?? ""}${message}`.slice(-2000));
  });
  stream.on("test:pass", recordAs("passed")).on("test:fail", recordAs("failed"));
  stream.on("test:plan", ({ nesting }) => nesting === 0 && journal.end());

  const unfinished = trackUnfinished(stream);
  process.on("exit", () => {
    for (const test of unfinished()) journal.test(test);
    journal.end();
  });
}

/** For `node --test`, and for a script that uses node:test. */
function hookNodeTest() {
  const open = () => {
    const journal = openJournal(RUNNER, { keepPreload: true });
    if (journal) process.env.SPOKES_TEST_FILE_HOOKS = __dirname;
    return journal;
  };
  let expected = process.execArgv.includes("--test") ? open() : undefined;
  const isolated = !/test-isolation[= ]none/.test(`${process.execArgv.join(" ")} ${process.env.NODE_OPTIONS}`);
  (expected && !isolated ? onEarlierTestsStream : onTestsStream)((stream) => {
    const journal = expected ?? (process.env.NODE_TEST_CONTEXT ? undefined : open());
    expected = undefined;
    if (journal) record(stream, journal);
  });
}

/** For a file's own process: its parent takes `process.exit(0)` for a pass, and never hears of the tests left. */
function hookTestFile() {
  delete process.env.SPOKES_TEST_FILE_HOOKS;
  hideFromChildren();
  if (!process.env.NODE_TEST_CONTEXT) return;
  let unfinished;
  onTestsStream((stream) => (unfinished ??= trackUnfinished(stream)));
  process.on("exit", () => {
    const tests = unfinished?.() ?? [];
    if (tests.length === 0) return;
    const journal = openJournal(RUNNER);
    for (const test of tests) journal.test(test);
    journal.end();
  });
}

module.exports = { hookNodeTest, hookTestFile };

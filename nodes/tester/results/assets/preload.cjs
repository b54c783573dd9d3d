// Loaded into every Node process of the test command. It does nothing in those that a test started.
const { realpathSync } = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { isMainThread } = require("node:worker_threads");

const UNRECORDED_RUNNER = /[\\/]node_modules[\\/](ava|bats|jasmine|tap|uvu)[\\/]/;

function entryFile() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    return "";
  }
}

/** The shim leaves PATH before it starts Node, so that a version manager cannot find it again and loop. */
function restoreNodeShim() {
  const shim = path.join(__dirname, "shims", "node");
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  if (!folders.includes(shim)) process.env.PATH = [shim, ...folders].join(path.delimiter);
}

function hookRunners() {
  const { hideFromChildren } = require("./journal.cjs");
  const { hookJestConfig } = require("./jest.cjs");
  const { hookMocha } = require("./mocha.cjs");
  const entry = entryFile();
  if (/[\\/]vitest[\\/]vitest\.mjs$/.test(entry)) return require("./vitest.cjs").hookVitest();
  if (UNRECORDED_RUNNER.test(entry)) return hideFromChildren();

  restoreNodeShim();
  require("./node-test.cjs").hookNodeTest();
  // Jest and Mocha are known by what they load, which also covers wrappers such as react-scripts.
  const load = Reflect.get(Module.prototype, "require");
  Module.prototype.require = function (request) {
    const loaded = load.call(this, request);
    if (request === "tape") hideFromChildren();
    if (request === "jest-config") return hookJestConfig(loaded, this.filename);
    if (request.includes("mocha")) hookMocha(loaded);
    return loaded;
  };
}

if (isMainThread && process.env.SPOKES_TEST_HOOKS === __dirname) hookRunners();
else if (isMainThread && process.env.SPOKES_TEST_FILE_HOOKS === __dirname) require("./node-test.cjs").hookTestFile();

const { describeError, openJournal } = require("./journal.cjs");

const hooked = new WeakSet();
const journals = new WeakMap();

function journalOf(mocha) {
  if (!journals.has(mocha)) journals.set(mocha, openJournal("mocha"));
  return journals.get(mocha);
}

function record(runner, journal, { dryRun }) {
  const recordAs = (status) => (test, error) => {
    const message = error === undefined ? undefined : describeError(error);
    journal.test({ file: test.file ?? undefined, names: test.titlePath(), status, message });
  };
  // A dry run calls every test passed without running it.
  runner.on("pass", recordAs(dryRun ? "skipped" : "passed"));
  runner.on("fail", recordAs("failed"));
  runner.on("pending", recordAs("skipped"));
  runner.on("end", () => journal.end());
}

/** Listens beside the user's reporter, since Mocha takes only one. */
function hookMocha(Mocha) {
  if (typeof Mocha !== "function" || !Mocha.prototype?.loadFilesAsync || hooked.has(Mocha)) return;
  hooked.add(Mocha);
  const { loadFilesAsync, run } = Mocha.prototype;

  Mocha.prototype.loadFilesAsync = async function (...args) {
    const journal = journalOf(this);
    let file;
    this.suite.on("pre-require", (_context, loading) => (file = loading));
    try {
      return await loadFilesAsync.apply(this, args);
    } catch (error) {
      journal?.test({ file, names: [], status: "failed", message: describeError(error) });
      journal?.end();
      throw error;
    }
  };

  Mocha.prototype.run = function (...args) {
    const journal = journalOf(this);
    journals.delete(this);
    const runner = run.apply(this, args);
    if (journal) record(runner, journal, this.options);
    return runner;
  };
}

module.exports = { hookMocha };

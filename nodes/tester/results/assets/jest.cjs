const { openJournal } = require("./journal.cjs");

const STATUSES = { passed: "passed", failed: "failed" };
let journal;

class JournalReporter {
  onTestResult(test, result) {
    const { displayName } = test.context.config;
    const project = displayName ? [`[${displayName.name ?? displayName}]`] : [];
    const file = result.testFilePath;
    for (const { ancestorTitles, title, status, failureMessages } of result.testResults) {
      const names = [...project, ...ancestorTitles, title];
      journal.test({ file, names, status: STATUSES[status] ?? "skipped", message: failureMessages.join("\n") });
    }
    if (result.testExecError) {
      const message = result.failureMessage ?? result.testExecError.message;
      journal.test({ file, names: project, status: "failed", message });
    }
  }

  onRunComplete() {
    journal.end();
  }
}

/** Adds the reporter after Jest has merged flags and configuration: `--reporters` would replace the user's. */
function hookJestConfig(jestConfig, importer) {
  if (!/[\\/]@jest[\\/]core[\\/]/.test(importer)) return jestConfig;
  async function readConfigs(argv, ...rest) {
    const runsTests = !argv.listTests && !argv.showConfig && !argv.clearCache;
    const opened = runsTests ? openJournal("jest") : undefined;
    const configs = await jestConfig.readConfigs(argv, ...rest);
    if (!opened) return configs;
    journal = opened;
    const reporters = [...(configs.globalConfig.reporters ?? [["default", {}]]), [__filename, {}]];
    return { ...configs, globalConfig: Object.freeze({ ...configs.globalConfig, reporters }) };
  }
  return Object.create(jestConfig, { readConfigs: { value: readConfigs } });
}

module.exports = Object.assign(JournalReporter, { hookJestConfig });

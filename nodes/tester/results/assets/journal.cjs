// A journal is one runner invocation: a header, a JSON line for each record, and a last line that proves it is whole.
const { openSync, writeSync } = require("node:fs");
const path = require("node:path");

const MESSAGE_LIMIT = 4000;
let isOpen = false;

/** Whatever a runner starts belongs to a test, and must neither be recorded nor see the hooks. */
function hideFromChildren({ keepPreload = false } = {}) {
  const { env } = process;
  delete env.SPOKES_TEST_HOOKS;
  if (keepPreload || !env.SPOKES_TEST_PRELOAD) return;
  env.NODE_OPTIONS = (env.NODE_OPTIONS ?? "").replace(env.SPOKES_TEST_PRELOAD, "").trim();
  if (env.NODE_OPTIONS === "") delete env.NODE_OPTIONS;
}

/** Gives nothing while another journal is open: a test has then started a runner in its own process. */
function openJournal(runner, options) {
  if (isOpen) return undefined;
  isOpen = true;
  hideFromChildren(options);
  const file = openSync(
    path.join(__dirname, "journals", `${Date.now()}-${process.pid}-${process.hrtime.bigint()}`),
    "wx",
  );
  let ended = false;
  const write = (record) => {
    if (!ended) writeSync(file, `${JSON.stringify(record)}\n`);
  };
  write({ runner });
  return {
    line: (line) => write({ line }),
    test: ({ message, ...test }) => write({ test: { ...test, message: message?.slice(0, MESSAGE_LIMIT) } }),
    end(exitCode) {
      if (ended) return;
      write({ end: { exitCode } });
      ended = true;
      isOpen = false;
    },
  };
}

function describeError(error) {
  const message = String(error?.message ?? error);
  const stack = typeof error?.stack === "string" ? error.stack : "";
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

module.exports = { describeError, hideFromChildren, openJournal };

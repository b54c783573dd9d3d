// What the go and cargo wrappers share.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const LEFTOVER_GRACE_MS = 2000;

/** Runs a program in this process's stead: same input, same signals, same exit code. */
function standIn(program, args, stdout, onEnd = () => {}) {
  const child = spawn(program, args, { stdio: ["inherit", stdout, "inherit"] });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("error", (error) => console.error(error.message));
  // A daemon that a test left behind may hold the pipe open for ever.
  child.on("exit", () => setTimeout(() => child.stdout?.destroy(), LEFTOVER_GRACE_MS).unref());
  child.on("close", (code, signal) => {
    process.exitCode = signal ? 128 + constants.signals[signal] : code;
    if (!signal) onEnd(code);
  });
  return child;
}

/** Cuts overlong lines, so that memory stays bounded whatever a test prints. */
function onLines(stream, listener) {
  let rest = "";
  stream.setEncoding("utf8").on("data", (chunk) => {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop().slice(0, 65_536);
    for (const line of lines) listener(line);
  });
}

module.exports = { onLines, standIn };

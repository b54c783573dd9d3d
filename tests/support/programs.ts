import which from "which";

/** Skips the test where a system program is missing. Under CI, which installs them all, it fails instead. */
export function needPrograms(context, ...programs) {
  const missing = programs.filter((program) => !which.sync(program, { nothrow: true }));
  if (missing.length === 0) return;
  const reason = `needs ${missing.join(" and ")} on PATH`;
  if (process.env.CI) throw new Error(`This test ${reason}.`);
  context.skip(reason);
}

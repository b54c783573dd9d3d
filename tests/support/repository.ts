import { execFileSync } from "node:child_process";
import { scratch, writeFiles } from "./scratch.ts";

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

export function git(directory, ...args) {
  const settings = ["-c", "gc.auto=0", "-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...settings, ...args], {
    cwd: directory,
    env,
    encoding: "utf8",
    stdio: "pipe",
  }).trimEnd();
}

export function commitFiles(directory, files, message = "Change files") {
  writeFiles(directory, files);
  git(directory, "add", "--all");
  git(directory, "commit", "--quiet", "--allow-empty", "--message", message);
  return git(directory, "rev-parse", "HEAD");
}

/** A repository with one commit on `main`. */
export function repository(files = { "README.md": "hello\n" }) {
  const directory = scratch();
  git(directory, "init", "--quiet", "--initial-branch=main");
  commitFiles(directory, files, "Start");
  return directory;
}

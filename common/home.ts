import { chmodSync, mkdirSync } from "node:fs";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { Low } from "lowdb";
import { JSONFile } from "lowdb/node";
import { messageOf, SpokesError } from "../protocol/errors.ts";

export function defaultHome(): string {
  return resolve(process.env.SPOKES_HOME || envPaths("spokes", { suffix: "" }).data);
}

export function machineName(): string {
  return (
    hostname()
      .split(".", 1)[0]
      ?.replace(/[^\w-]/g, "")
      .slice(0, 24) || "machine"
  );
}

/** Creates a folder that only its owner can enter. */
export function privateDirectory(...parts: string[]): string {
  const path = join(...parts);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  chmodSync(path, 0o700);
  return path;
}

export async function readSmallFile<Content>(path: string): Promise<Content | null> {
  return new JSONFile<Content>(path).read().catch((error: unknown) => {
    throw new SpokesError("invalid", `Cannot read ${path}: ${messageOf(error)}. Mend the file or remove it.`);
  });
}

/** Its folder must be private: the file gets its own mode only once it is in place. */
export async function writeSmallFile<Content>(path: string, content: Content): Promise<void> {
  await new Low(new JSONFile<Content>(path), content).write();
  chmodSync(path, 0o600);
}

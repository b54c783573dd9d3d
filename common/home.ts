import { chmodSync, mkdirSync } from "node:fs";
import { chmod, rename } from "node:fs/promises";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { Low } from "lowdb";
import { JSONFile } from "lowdb/node";
import { nanoid } from "nanoid";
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

export async function writeSmallFile<Content>(path: string, content: Content): Promise<void> {
  // lowdb's own temporary name is the same in every process, and two may write this file at once.
  const draft = `${path}.${nanoid()}`;
  await new Low(new JSONFile<Content>(draft), content).write();
  await chmod(draft, 0o600);
  await rename(draft, path);
}

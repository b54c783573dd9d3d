// Clearing up after a task, which may have left anything behind.
import { chmod, mkdir, mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Paths are bytes here, since a name need not be UTF-8. */
export function within(directory: string | Buffer, name: Buffer): Buffer {
  return Buffer.concat([Buffer.from(directory), Buffer.from("/"), name]);
}

export async function entriesIn(
  directory: string | Buffer,
): Promise<{ name: Buffer; path: Buffer; isFolder: boolean }[]> {
  const entries = await readdir(directory, { withFileTypes: true, encoding: "buffer" });
  return entries.map((entry) => ({
    name: entry.name,
    path: within(directory, entry.name),
    isFolder: entry.isDirectory(),
  }));
}

/** Git would run the hooks and filters of a repository that it finds inside another. Links are not followed. */
export async function removeGitFolders(directory: string | Buffer): Promise<void> {
  const visits = (await entriesIn(directory)).flatMap(({ name, path, isFolder }) => {
    if (name.toString().toLowerCase() === ".git") return rm(path, { recursive: true, force: true });
    return isFolder ? removeGitFolders(path) : [];
  });
  await Promise.all(visits);
}

/** The folder itself stays, since a warm process may have it as its working directory. */
export async function emptyFolder(directory: string): Promise<void> {
  await mkdir(directory, { recursive: true });
  const remove = async (): Promise<void> => {
    for (const { path } of await entriesIn(directory)) await rm(path, { recursive: true, force: true });
  };
  // Go's module cache, for one, is read-only.
  await remove().catch(() => unlock(directory).then(remove));
}

async function unlock(directory: string | Buffer): Promise<void> {
  await chmod(directory, 0o700);
  for (const { path, isFolder } of await entriesIn(directory)) if (isFolder) await unlock(path);
}

export async function removeOldest(directory: string, mostKept: number): Promise<void> {
  const paths = (await readdir(directory)).map((name) => join(directory, name));
  if (paths.length <= mostKept) return;
  const dated = await Promise.all(
    paths.map(async (path) => ({ path, time: (await stat(path).catch(() => undefined))?.mtimeMs ?? 0 })),
  );
  for (const { path } of dated.sort((a, b) => b.time - a.time).slice(mostKept))
    await rm(path, { recursive: true, force: true });
}

export async function withTemporaryFolder<Value>(use: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = await mkdtemp(join(tmpdir(), "spokes-"));
  return use(folder).finally(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
}

// Clearing up after a task, which may have left anything behind.
import { chmod, mkdir, mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Git would run the hooks and filters of a repository that it finds inside another. Links are not followed. */
export async function removeGitFolders(directory: string): Promise<void> {
  const entries = await readdir(directory, { withFileTypes: true });
  const visits = entries.flatMap((entry) => {
    if (entry.name.toLowerCase() === ".git") return rm(join(directory, entry.name), { recursive: true, force: true });
    return entry.isDirectory() ? removeGitFolders(join(directory, entry.name)) : [];
  });
  await Promise.all(visits);
}

/** The folder itself stays, since a warm process may have it as its working directory. */
export async function emptyFolder(directory: string): Promise<void> {
  await mkdir(directory, { recursive: true });
  const remove = async (): Promise<unknown> =>
    Promise.all((await readdir(directory)).map((name) => rm(join(directory, name), { recursive: true, force: true })));
  // Go's module cache, for one, is read-only.
  await remove().catch(() => unlock(directory).then(remove));
}

async function unlock(directory: string): Promise<void> {
  await chmod(directory, 0o700);
  for (const entry of await readdir(directory, { withFileTypes: true }))
    if (entry.isDirectory()) await unlock(join(directory, entry.name));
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
  return use(folder).finally(() => rm(folder, { recursive: true, force: true }));
}

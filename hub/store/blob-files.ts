import { createReadStream, rmSync } from "node:fs";
import { open, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { nanoid } from "nanoid";
import { privateDirectory } from "../../common/home.ts";
import type { Blob } from "./store.ts";

/** Blobs as files, so that a large one never holds up a commit. */
export class BlobFiles {
  private readonly blobs: string;
  private readonly uploads: string;

  constructor(directory: string) {
    rmSync(join(directory, "uploads"), { recursive: true, force: true });
    this.blobs = privateDirectory(directory, "blobs");
    this.uploads = privateDirectory(directory, "uploads");
  }

  async put(namespace: string, hash: string, content: AsyncIterable<Uint8Array>): Promise<void> {
    const upload = join(this.uploads, nanoid());
    try {
      await writeFile(upload, content, { mode: 0o600 });
      await sync(upload);
      await rename(upload, this.path(namespace, hash));
      await sync(this.blobs);
    } finally {
      await rm(upload, { force: true });
    }
  }

  async get(namespace: string, hash: string): Promise<Blob | undefined> {
    const path = this.path(namespace, hash);
    const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    return found ? { size: found.size, open: () => createReadStream(path) } : undefined;
  }

  private path(namespace: string, hash: string): string {
    return join(this.blobs, `${namespace}.${hash}`);
  }
}

async function sync(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

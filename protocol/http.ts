import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { request as plainRequest, type IncomingMessage } from "node:http";
import { request as secureRequest } from "node:https";
import { Readable } from "node:stream";
import { json, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { safeHubUrl, unreachable, type HubAccess } from "./address.ts";
import type { Refusal } from "./envelope.ts";
import { SpokesError } from "./errors.ts";

const SILENCE_MS = 60_000;

/** Turns an HTTP refusal into its error. One that a proxy wrote means that the hub was not reached. */
export async function readRefusal(access: HubAccess, response: IncomingMessage): Promise<SpokesError> {
  const body = (await json(response).catch(() => undefined)) as Partial<Refusal> | undefined;
  if (body?.code && body.message) return new SpokesError(body.code, body.message);
  return unreachable(access, new Error(`HTTP ${response.statusCode}`));
}

/** The hub's HTTP side: what is too large for a frame, and what comes before a connection. */
export class HubHttp {
  constructor(private readonly access: HubAccess) {}

  async post<Reply>(path: string, body: object): Promise<Reply> {
    const response = await this.send("POST", path, Readable.from([JSON.stringify(body)]));
    return (await this.receive(json(response))) as Reply;
  }

  async putText(content: string): Promise<string> {
    return this.putBlob(() => Readable.from([Buffer.from(content)]));
  }

  async putFile(path: string): Promise<string> {
    return this.putBlob(() => createReadStream(path));
  }

  async getText(hash: string): Promise<string> {
    return this.receive(text(await this.send("GET", `blobs/${hash}`)));
  }

  async getFile(hash: string, path: string): Promise<void> {
    await this.receive(pipeline(await this.send("GET", `blobs/${hash}`), createWriteStream(path, { mode: 0o600 })));
  }

  private async putBlob(open: () => Readable): Promise<string> {
    const digest = createHash("sha256");
    for await (const chunk of open()) digest.update(chunk as Buffer);
    const hash = digest.digest("hex");
    (await this.send("PUT", `blobs/${hash}`, open())).resume();
    return hash;
  }

  private async receive<Body>(reading: Promise<Body>): Promise<Body> {
    return reading.catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ECONNRESET" ? unreachable(this.access, error) : error;
    });
  }

  private async send(method: string, path: string, body?: Readable): Promise<IncomingMessage> {
    const url = new URL(path, safeHubUrl(this.access));
    const headers = { authorization: `Bearer ${this.access.token}` };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const start = url.protocol === "https:" ? secureRequest : plainRequest;
      const request = start(url, { method, headers, ca: this.access.ca, timeout: SILENCE_MS }, resolve);
      request.on("timeout", () => request.destroy(new Error("timed out")));
      request.on("error", (error) => reject(unreachable(this.access, error)));
      if (body) pipeline(body, request).catch((error: Error) => reject(unreachable(this.access, error)));
      else request.end();
    });
    if (response.statusCode !== 200) throw await readRefusal(this.access, response);
    return response;
  }
}

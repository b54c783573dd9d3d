import type { HubAccess } from "../protocol/address.ts";
import { Client } from "../protocol/client.ts";
import { Connection } from "../protocol/connection.ts";
import { HubHttp } from "../protocol/http.ts";
import { findAccess, type AccessOptions } from "./profile.ts";

/** A client with a connection of its own. While the hub is away, requests wait for it. */
export class HubClient extends Client {
  readonly blobs: HubHttp;

  constructor(
    readonly connection: Connection,
    access: HubAccess,
  ) {
    super(connection);
    this.blobs = new HubHttp(access);
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}

export async function connect(options?: AccessOptions): Promise<HubClient> {
  const access = await findAccess(options);
  const connection = new Connection(access);
  await connection.open();
  return new HubClient(connection, access);
}

import { once } from "node:events";
import { createServer as createPlainServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { SpokesError } from "../../protocol/errors.ts";
import type { Namespace } from "../namespace.ts";
import { Guard } from "./guard.ts";
import { httpDoor } from "./http.ts";
import type { Site } from "./site.ts";
import { WebSocketDoor } from "./websocket.ts";

export interface Gateway {
  port: number;
  close(): Promise<void>;
}

export async function listen(
  site: Site,
  port: number,
  namespaces: ReadonlyMap<string, Namespace>,
  isReady: () => boolean,
): Promise<Gateway> {
  const guard = new Guard(site, namespaces);
  const sockets = new WebSocketDoor(guard);
  const respond = getRequestListener(httpDoor(guard, isReady).fetch);
  // A bundle over a slow link may take as long as it needs, as long as it keeps moving.
  const options = { requestTimeout: 0, headersTimeout: 60_000 };
  const server = site.tls ? createSecureServer({ ...options, ...site.tls }) : createPlainServer(options);
  server.setTimeout(120_000);
  server.on("request", (request, response) => void respond(request, response));
  server.on("upgrade", (request, socket, head) => sockets.upgrade(request, socket, head));
  await once(server.listen(port, site.bindHost), "listening").catch((error: NodeJS.ErrnoException) => {
    const cause =
      error.code === "EADDRINUSE"
        ? "something else uses it. Choose another with --port"
        : `${error.message}. Check --host and --port`;
    throw new SpokesError("conflict", `Cannot listen on ${site.bindHost} port ${port}: ${cause}.`);
  });
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = once(server.close(), "close");
      sockets.close();
      server.closeAllConnections();
      await closed;
    },
  };
}

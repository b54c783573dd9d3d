import { STATUS_CODES, type IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { WebSocketServer, type WebSocket } from "ws";
import { encode, refusal, type Draft } from "../../protocol/envelope.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { limits, PING_MS, SUBPROTOCOL } from "../../protocol/limits.ts";
import { Outbox } from "../../protocol/outbox.ts";
import { asRefusal, HTTP_STATUS, type Guard, type Visitor } from "./guard.ts";
import { Session } from "./session.ts";

/** A peer that leaves this much unread is cut off, so that it cannot grow the hub. */
const MOST_UNREAD_BYTES = 1024 * 1024 * 1024;

export class WebSocketDoor {
  private readonly server = new WebSocketServer({
    noServer: true,
    maxPayload: limits.frameBytes,
    handleProtocols: () => SUBPROTOCOL,
  });

  constructor(private readonly guard: Guard) {}

  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on("error", () => socket.destroy());
    try {
      this.guard.checkOrigin(request);
      const visitor = this.guard.identify(request);
      visitor.namespace.authorize(visitor.principal, "connect");
      checkVersion(request);
      this.server.handleUpgrade(request, socket, head, (upgraded) => serve(upgraded, visitor));
    } catch (error) {
      const { code, message } = asRefusal(error);
      const body = JSON.stringify({ code, message });
      const status = HTTP_STATUS[code];
      const headers = `Connection: close\r\nContent-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}`;
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`, () => socket.destroy());
    }
  }

  close(): void {
    for (const socket of this.server.clients) socket.terminate();
  }
}

/** A peer that names no version gets the first. */
function checkVersion({ headers }: IncomingMessage): void {
  const offered = headers["sec-websocket-protocol"]?.split(/\s*,\s*/) ?? [SUBPROTOCOL];
  if (!offered.includes(SUBPROTOCOL)) {
    throw new SpokesError(
      "invalid",
      `This hub speaks ${SUBPROTOCOL}, which you did not offer. Use the same version of Spokes on both.`,
    );
  }
}

function serve(socket: WebSocket, visitor: Visitor): void {
  const outbox = new Outbox(socket);
  let sent = 0;
  const send = (draft: Draft): void => {
    if (socket.bufferedAmount > MOST_UNREAD_BYTES) return socket.terminate();
    outbox.add(
      encode(String(++sent), Date.now(), { ...draft, source: draft.source ?? "hub", target: visitor.principal.name }),
    );
  };
  const hangUp = (): void => {
    outbox.flush();
    socket.close(1013, "reconnect");
  };
  const session = new Session(visitor, { send, hangUp });
  let silentRounds = 0;
  const pinger = setInterval(() => (++silentRounds > 3 ? socket.terminate() : socket.ping()), PING_MS);
  socket.on("pong", () => (silentRounds = 0));
  socket.on("message", (frame: Buffer) => {
    silentRounds = 0;
    let messages: unknown;
    try {
      messages = JSON.parse(frame.toString());
    } catch {
      return send(
        refusal(undefined, new SpokesError("invalid", "A frame is JSON: one envelope, or an array of them.")),
      );
    }
    for (const message of Array.isArray(messages) ? messages : [messages]) session.receive(message);
  });
  // `ws` closes the socket after an error, and the close is what matters here.
  socket.on("error", () => {});
  socket.on("close", () => {
    clearInterval(pinger);
    session.end();
  });
}

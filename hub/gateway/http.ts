import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Draft, Refusal } from "../../protocol/envelope.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Operation } from "../../protocol/messages.ts";
import { unavailable } from "../namespace.ts";
import { asRefusal, HTTP_STATUS, type Guard, type Visitor } from "./guard.ts";
import { Session } from "./session.ts";

const BLOB = "/blobs/:hash{[0-9a-f]{64}}";

/** What a peer asks before it has the token that it will connect with. */
const TOKEN_REQUESTS = { "/join": "invite.redeem", "/node-token": "node.token" } as const;

type App = Hono<{ Bindings: HttpBindings; Variables: { visitor: Visitor } }>;

export function httpDoor(guard: Guard, isReady: () => boolean): App {
  const app: App = new Hono();
  app.onError((error, context) => {
    const { code, message } = asRefusal(error);
    return context.json({ code, message }, HTTP_STATUS[code]);
  });
  app.notFound((context) => context.json({ code: "not_found", message: "The hub has no such path." }, 404));
  app.use(async (context, next) => {
    guard.checkOrigin(context.env.incoming);
    if (context.req.path !== "/healthz") context.set("visitor", guard.identify(context.env.incoming));
    await next();
  });

  app.get("/healthz", (context) => {
    if (!isReady()) throw unavailable();
    return context.json({ status: "ok" });
  });

  const smallBody = bodyLimit({
    maxSize: 4096,
    onError: () => Promise.reject(new SpokesError("too_large", "The body is too large.")),
  });
  for (const [path, type] of Object.entries(TOKEN_REQUESTS)) {
    app.post(path, smallBody, async (context) => {
      const payload: unknown = await context.req
        .json()
        .catch(() => Promise.reject(new SpokesError("invalid", "The body is not JSON.")));
      return context.json(await requestOnce(context.var.visitor, type, payload));
    });
  }

  app.put(BLOB, async (context) => {
    const { namespace, principal } = context.var.visitor;
    namespace.authorize(principal, "blob.put");
    const hash = context.req.param("hash");
    await namespace.store.putBlob(namespace.name, hash, verified(context.env.incoming, hash));
    return context.json({ hash });
  });

  app.get(BLOB, async (context) => {
    const { namespace, principal } = context.var.visitor;
    namespace.authorize(principal, "blob.get");
    const blob = await namespace.store.getBlob(namespace.name, context.req.param("hash"));
    if (!blob) throw new SpokesError("not_found", `The hub has no blob ${context.req.param("hash")}.`);
    const headers = { "content-type": "application/octet-stream", "content-length": String(blob.size) };
    return context.body(Readable.toWeb(blob.open()) as ReadableStream, 200, headers);
  });
  return app;
}

async function requestOnce(visitor: Visitor, type: Operation, payload: unknown): Promise<object> {
  let session: Session | undefined;
  const reply = await new Promise<Draft>((resolve, reject) => {
    session = new Session(visitor, { send: resolve, hangUp: () => reject(unavailable()) });
    session.receive({ header: { message_id: "1", type }, payload });
  }).finally(() => session?.end());
  if (reply.status === "success") return reply.payload as object;
  const { code, message } = reply.payload as Refusal;
  throw new SpokesError(code, message);
}

async function* verified(content: AsyncIterable<Buffer>, hash: string): AsyncGenerator<Buffer> {
  const digest = createHash("sha256");
  let size = 0;
  for await (const chunk of content) {
    size += chunk.length;
    if (size > limits.blobBytes) throw new SpokesError("too_large", `A blob may have ${limits.blobBytes} bytes.`);
    digest.update(chunk);
    yield chunk;
  }
  if (digest.digest("hex") !== hash)
    throw new SpokesError("invalid", "The blob's content does not have the hash in its path.");
}

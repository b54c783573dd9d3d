// What every request must get past before a door looks at it.
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { isLoopback } from "../../protocol/address.ts";
import { messageOf, SpokesError, type ErrorCode } from "../../protocol/errors.ts";
import type { Principal } from "../core/records.ts";
import type { Namespace } from "../namespace.ts";
import type { Site } from "./site.ts";

/** Who is at the door. */
export interface Visitor {
  namespace: Namespace;
  principal: Principal;
  endpoint: string;
}

export const HTTP_STATUS = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  internal: 500,
  unreachable: 503,
  closed: 503,
} as const satisfies Record<ErrorCode, number>;

export function asRefusal(error: unknown): SpokesError {
  return error instanceof SpokesError
    ? error
    : new SpokesError("internal", `The hub failed on this request: ${messageOf(error)}`);
}

export class Guard {
  constructor(
    private readonly site: Site,
    private readonly namespaces: ReadonlyMap<string, Namespace>,
  ) {}

  /** Keeps out web pages, whether they call across origins or have pointed their own name at this machine. */
  checkOrigin({ headers: { host = "", origin } }: IncomingMessage): void {
    const addressed = URL.canParse(`http://${host}`) ? new URL(`http://${host}`).hostname : "";
    if (!this.answersTo(addressed)) {
      throw new SpokesError(
        "forbidden",
        "The hub does not answer to this host name. Start it with --public-url to add one.",
      );
    }
    if (origin !== undefined && ![`http://${host}`, `https://${host}`, this.site.publicUrl?.origin].includes(origin)) {
      throw new SpokesError("forbidden", "The hub takes no requests from other origins.");
    }
  }

  identify({ headers, socket }: IncomingMessage): Visitor {
    const [, token = "", name = ""] = /^Bearer (spk_([a-z0-9-]+)_\w+)$/i.exec(headers.authorization ?? "") ?? [];
    const namespace = this.namespaces.get(name);
    const principal = namespace?.authenticate(token);
    if (!namespace || !principal) {
      throw new SpokesError(
        "unauthenticated",
        "The hub refused the token: it is missing, wrong, expired or used. Check SPOKES_TOKEN and SPOKES_HOME, or join with a new `spokes invite`.",
      );
    }
    return { namespace, principal, endpoint: `${socket.remoteAddress}:${socket.remotePort}` };
  }

  private answersTo(name: string): boolean {
    const { bindHost, publicUrl, certificate } = this.site;
    if (isLoopback(name) || name === publicUrl?.hostname || (name !== "" && certificate?.checkHost(name))) return true;
    if (isLoopback(bindHost)) return false;
    // Only a name can be pointed at another machine; an address cannot.
    const machine = hostname().toLowerCase();
    return (
      isIP(name.replace(/^\[|\]$/g, "")) !== 0 || [bindHost.toLowerCase(), machine, `${machine}.local`].includes(name)
    );
  }
}

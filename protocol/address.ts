import { isIPv4 } from "node:net";
import { SpokesError } from "./errors.ts";

/** Where a hub is, and how to get in. */
export interface HubAccess {
  url: string;
  token: string;
  /** Lets the token travel unencrypted to another machine. */
  allowPlaintext?: boolean;
  /** A PEM certificate to trust for this hub. */
  ca?: string;
}

export function isLoopback(hostname: string): boolean {
  return ["localhost", "::1", "[::1]"].includes(hostname) || (isIPv4(hostname) && hostname.startsWith("127."));
}

/** Takes `ws://`, `wss://` or their HTTP spellings, and gives the HTTP one, ending in a slash. */
export function parseHubUrl(text: string): URL {
  const spelled = text.trim().replace(/^ws(s?):/i, "http$1:");
  const url = URL.canParse(spelled) ? new URL(spelled) : undefined;
  if (url && (url.username || url.password || url.search)) {
    throw new SpokesError("invalid", "A hub's address has no credentials or query. Put the token in SPOKES_TOKEN.");
  }
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new SpokesError("invalid", `"${text}" is not a hub's address. Write it like wss://hub.example.com:7431.`);
  }
  if (!url.pathname.endsWith("/")) url.pathname += "/";
  return url;
}

export function webSocketSpelling(url: URL): string {
  return url.href.replace(/^http/, "ws").replace(/\/$/, "");
}

export function isPlaintextOffLoopback(url: URL): boolean {
  return url.protocol === "http:" && !isLoopback(url.hostname);
}

/** The address to which the token may be sent. */
export function safeHubUrl(access: HubAccess): URL {
  const url = parseHubUrl(access.url);
  if (isPlaintextOffLoopback(url) && !access.allowPlaintext) {
    throw new SpokesError(
      "invalid",
      `${access.url} would carry your token and code in plain text. Use wss://, or on a network that you trust, ` +
        "join with --allow-plaintext or set SPOKES_ALLOW_PLAINTEXT=1.",
    );
  }
  return url;
}

export function unreachable(access: HubAccess, cause: NodeJS.ErrnoException): SpokesError {
  const remedy = /CERT|SIGNATURE/.test(cause.code ?? "")
    ? "If its certificate comes from a private authority, point NODE_EXTRA_CA_CERTS at that authority's certificate."
    : "Start it with `spokes up` or `spokes hub`, or check SPOKES_URL.";
  return new SpokesError(
    "unreachable",
    `Cannot reach the hub at ${access.url} (${cause.message || cause.code}). ${remedy}`,
  );
}

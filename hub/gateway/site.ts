// Where the hub listens, and the addresses by which others find it.
import { X509Certificate } from "node:crypto";
import { isIPv6 } from "node:net";
import { hostname } from "node:os";
import { createSecureContext } from "node:tls";
import { readTextFile } from "../../common/config.ts";
import { isLoopback, parseHubUrl, webSocketSpelling } from "../../protocol/address.ts";
import { messageOf, SpokesError } from "../../protocol/errors.ts";

export interface SiteOptions {
  host?: string;
  /** The address that other machines use, such as a proxy's. */
  publicUrl?: string;
  tlsCert?: string;
  tlsKey?: string;
  allowPlaintext?: boolean;
}

export interface Site {
  bindHost: string;
  publicUrl?: URL;
  tls?: { cert: string; key: string };
  certificate?: X509Certificate;
}

export async function readSite({
  host: bindHost = "127.0.0.1",
  tlsCert,
  tlsKey,
  allowPlaintext,
  ...options
}: SiteOptions): Promise<Site> {
  const publicUrl = options.publicUrl === undefined ? undefined : parseHubUrl(options.publicUrl);
  if (tlsCert === undefined && tlsKey === undefined) {
    if (isLoopback(bindHost) || allowPlaintext) return { bindHost, publicUrl };
    throw new SpokesError(
      "invalid",
      `On ${bindHost}, tokens and code would cross the network in plain text. Give --tls-cert and --tls-key, ` +
        "or stay on loopback behind a TLS proxy with --public-url, or pass --allow-plaintext.",
    );
  }
  if (tlsCert === undefined || tlsKey === undefined)
    throw new SpokesError("invalid", "TLS needs both --tls-cert and --tls-key.");
  const tls = { cert: await readTextFile(tlsCert), key: await readTextFile(tlsKey) };
  try {
    createSecureContext(tls);
    return { bindHost, publicUrl, tls, certificate: new X509Certificate(tls.cert) };
  } catch (error) {
    throw new SpokesError(
      "invalid",
      `${tlsCert} and ${tlsKey} are not a PEM certificate and its key: ${messageOf(error)}`,
    );
  }
}

function isEveryInterface(host: string): boolean {
  return host === "0.0.0.0" || host === "::";
}

function urlOf({ tls }: Site, host: string, port: number): string {
  return `${tls ? "wss" : "ws"}://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

function certifiedNames({ certificate }: Site): string[] {
  return [...(certificate?.subjectAltName ?? "").matchAll(/(?:DNS|IP Address):([^,*]+)(?=,|$)/g)].map(
    ([, name]) => name!,
  );
}

/** For invites. */
export function publicAddress(site: Site, port: number): string {
  if (site.publicUrl) return webSocketSpelling(site.publicUrl);
  if (isLoopback(site.bindHost)) return localAddress(site, port);
  const names = certifiedNames(site).filter((name) => !isLoopback(name));
  const bound = isEveryInterface(site.bindHost) ? hostname() : site.bindHost;
  return urlOf(site, names.includes(bound) ? bound : (names[0] ?? bound), port);
}

/** For commands and nodes on the hub's own machine. With TLS, it must be a name on the certificate. */
export function localAddress(site: Site, port: number): string {
  const bound = isEveryInterface(site.bindHost) ? "127.0.0.1" : site.bindHost;
  const names = certifiedNames(site);
  if (!site.tls || names.includes(bound)) return urlOf(site, bound, port);
  if (isLoopback(bound) && site.certificate?.checkHost("localhost")) return urlOf(site, "localhost", port);
  return site.publicUrl ? webSocketSpelling(site.publicUrl) : urlOf(site, names[0] ?? bound, port);
}

import type { Command } from "commander";
import { createLogger } from "../common/log.ts";
import { startHub, type RunningHub } from "../hub/hub.ts";
import type { SiteOptions } from "../hub/gateway/site.ts";
import { DEFAULT_TIMING } from "../hub/core/settings.ts";
import { DEFAULT_PORT } from "../protocol/limits.ts";
import { duration, wholeNumber } from "./options.ts";
import { logDestination } from "./serving.ts";

export interface HubFlags extends SiteOptions {
  port: number;
  lease?: number;
}

export function addHubOptions(command: Command): Command {
  return command
    .option("--host <address>", "where to listen", "127.0.0.1")
    .option("--port <number>", "the port; 0 takes a free one", wholeNumber(0, 65_535), DEFAULT_PORT)
    .option("--tls-cert <file>", "a PEM certificate, with its chain")
    .option("--tls-key <file>", "the certificate's key")
    .option("--public-url <url>", "the address that other machines use, such as a TLS proxy's")
    .option("--allow-plaintext", "listen beyond loopback without TLS")
    .option("--lease <time>", "how long a silent node keeps its tasks (default: 2m)", duration);
}

export function startHubFrom(
  command: Command,
  { lease: leaseMs = DEFAULT_TIMING.leaseMs, ...flags }: HubFlags,
): Promise<RunningHub> {
  const destination = logDestination(command);
  return startHub({
    ...flags,
    timing: { leaseMs, heartbeatMs: Math.min(DEFAULT_TIMING.heartbeatMs, Math.ceil(leaseMs / 4)) },
    log: createLogger("hub", destination),
    onNotable: (event) => destination.write(`${JSON.stringify(event)}\n`),
  });
}

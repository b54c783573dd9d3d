import type { Command } from "commander";
import { isLoopback, isPlaintextOffLoopback, parseHubUrl } from "../../protocol/address.ts";
import { duration } from "../options.ts";
import { printResult, say } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

export function define(command: Command): void {
  command
    .description("print one line, good once, that joins another machine")
    .option("--name <name>", "what the log calls the newcomer (default: their user and machine)")
    .option("--expires <time>", "how long the line is good (default: 1h)", duration)
    .action(async ({ name, expires }: { name?: string; expires?: number }) => {
      const invite = await withHub((hub) => hub.connection.request("invite.create", { name, ttl_ms: expires }));
      const url = parseHubUrl(invite.url);
      const address = invite.url.includes("[") ? `"${invite.url}"` : invite.url;
      const line = `spokes join ${address} ${invite.code}${isPlaintextOffLoopback(url) ? " --allow-plaintext" : ""}`;
      say(`Run this on the other machine. It works once, until ${new Date(invite.expires_at).toLocaleString("sv")}.`);
      if (isLoopback(url.hostname))
        say(
          "The hub listens on loopback, so another machine needs a tunnel. Or start the hub with --host and TLS, or with --public-url.",
        );
      printResult(command, { command: line, ...invite }, () => line);
    });
}

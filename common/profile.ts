import { join } from "node:path";
import type { HubAccess } from "../protocol/address.ts";
import { SpokesError } from "../protocol/errors.ts";
import { DEFAULT_PORT } from "../protocol/limits.ts";
import { defaultHome, privateDirectory, readSmallFile, writeSmallFile } from "./home.ts";

/** How the commands and nodes of one home reach their hub. */
export interface Profile {
  url: string;
  token: string;
  /** The hub is elsewhere, and this home was let in by an invite. */
  joined?: boolean;
  allow_plaintext?: boolean;
  ca?: string;
}

export interface AccessOptions extends Partial<HubAccess> {
  /** Defaults to `SPOKES_HOME`, and then to the platform's data directory. */
  home?: string;
}

export function readProfile(home: string): Promise<Profile | null> {
  return readSmallFile(join(home, "profile.json"));
}

export function writeProfile(home: string, profile: Profile): Promise<void> {
  return writeSmallFile(join(privateDirectory(home), "profile.json"), profile);
}

/** Options come first, then the environment, then the profile. */
export async function findAccess(options: AccessOptions = {}): Promise<HubAccess> {
  const { home = defaultHome() } = options;
  const { SPOKES_URL, SPOKES_TOKEN, SPOKES_ALLOW_PLAINTEXT } = process.env;
  const profile = await readProfile(home);
  const url = options.url || SPOKES_URL || profile?.url || `ws://127.0.0.1:${DEFAULT_PORT}`;
  const token = (options.token || SPOKES_TOKEN || profile?.token)?.trim();
  if (!token) {
    throw new SpokesError(
      "unauthenticated",
      `No hub is set up in ${home}. Start one with \`spokes up\`, or run the line that \`spokes invite\` prints on a hub's machine.`,
    );
  }
  if (!/^[!-~]+$/.test(token))
    throw new SpokesError("unauthenticated", "The token has characters that no token has. Check SPOKES_TOKEN.");
  const saved = url === profile?.url ? profile : undefined;
  const allowPlaintext = options.allowPlaintext ?? (SPOKES_ALLOW_PLAINTEXT === "1" || saved?.allow_plaintext);
  return { url, token, allowPlaintext, ca: options.ca ?? saved?.ca };
}

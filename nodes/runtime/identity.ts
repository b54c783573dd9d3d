// Who a node is: its name, its folder and its token, the same from whichever shell or directory it starts.
import { hash } from "node:crypto";
import { rm } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { machineName, privateDirectory, readSmallFile, writeSmallFile } from "../../common/home.ts";
import type { HubAccess } from "../../protocol/address.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { HubHttp } from "../../protocol/http.ts";
import type { Reply } from "../../protocol/messages.ts";
import { describeProblem, name } from "../../protocol/values.ts";
import { SqliteJournal } from "./journal.ts";

export interface Identity {
  nodeId: string;
  directory: string;
  journal: SqliteJournal;
}

interface SavedToken {
  token: string;
  /** The hash of the token that was traded for it. Another one may be for another hub. */
  traded_for: string;
}

/** With no id given, the node takes the first name of its type that no running node of this home has. */
export function claimIdentity(home: string, type: string, id?: string): Identity {
  const stem = `${type}-${machineName()}-${hash("sha256", hostname() + home).slice(0, 4)}`;
  for (let number = 1; ; number++) {
    const nodeId = id ?? (number === 1 ? stem : `${stem}-${number}`);
    const { error } = name.safeParse(nodeId);
    if (error) throw new SpokesError("invalid", `The node id "${nodeId}" ${describeProblem(error)}.`);
    const directory = privateDirectory(home, "nodes", nodeId);
    try {
      return { nodeId, directory, journal: new SqliteJournal(directory, nodeId) };
    } catch (problem) {
      if (id !== undefined || !(problem instanceof SpokesError) || problem.code !== "conflict") throw problem;
    }
  }
}

/** For a token that the hub no longer takes. Returns whether there was one. */
export function forgetToken({ directory }: Identity): Promise<boolean> {
  return rm(join(directory, "identity.json")).then(
    () => true,
    () => false,
  );
}

/** Trades a person's token for one that is good for this node alone. */
export async function nodeAccess({ nodeId, directory }: Identity, access: HubAccess): Promise<HubAccess> {
  const path = join(directory, "identity.json");
  const traded_for = hash("sha256", access.token);
  const saved = await readSmallFile<SavedToken>(path);
  if (saved?.traded_for === traded_for) return { ...access, token: saved.token };
  const { token } = await new HubHttp(access).post<Reply<"node.token">>("node-token", { node_id: nodeId });
  await writeSmallFile<SavedToken>(path, { token, traded_for });
  return { ...access, token };
}

import { SpokesError } from "../../protocol/errors.ts";
import type { Payload, Reply } from "../../protocol/messages.ts";
import { sha256 } from "./digest.ts";
import type { Principal, TokenRecord } from "./records.ts";
import type { Caller, State } from "./state.ts";

const OWNER: Principal = { name: "owner", role: "owner" };

function recordId(token: string): string {
  return `token:${sha256(token)}`;
}

function isValid({ expires_at = Infinity }: TokenRecord, now: number): boolean {
  return now < expires_at;
}

export function authenticate(state: State, token: string, now: number): Principal | undefined {
  const record = state.tokens.get(recordId(token));
  return record && isValid(record, now) ? record.principal : undefined;
}

/** A token names its namespace, so that a door knows where to look it up. */
function issueToken(state: State, principal: Principal, expiresAt?: number): string {
  const token = `spk_${state.settings.namespace}_${state.settings.newSecret()}`;
  const record: TokenRecord = {
    kind: "token",
    id: recordId(token),
    principal,
    issued_by: state.actor,
    created_at: state.now,
    expires_at: expiresAt,
  };
  state.tokens.set(record.id, record);
  state.save(record);
  state.emit("debug", "token.issued", `issued a token to ${principal.role} ${principal.name}`, {
    data: { ...principal },
  });
  return token;
}

function revoke(state: State, record: TokenRecord): void {
  record.revoked_at = state.now;
  state.tokens.delete(record.id);
  state.save(record);
}

function tokensOf(state: State, matches: (principal: Principal) => boolean): TokenRecord[] {
  return [...state.tokens.values()].filter(({ principal }) => matches(principal));
}

/** For a hub whose profile is new or lost. */
export function replaceOwnerToken(state: State): string {
  for (const record of tokensOf(state, ({ role }) => role === "owner")) revoke(state, record);
  return issueToken(state, OWNER);
}

export function createInvite(state: State, { name = "", ttl_ms }: Payload<"invite.create">): Reply<"invite.create"> {
  const expires_at = state.now + ttl_ms;
  return { code: issueToken(state, { name, role: "invite" }, expires_at), url: state.settings.publicUrl(), expires_at };
}

export function redeemInvite(state: State, payload: Payload<"invite.redeem">, caller: Caller): Reply<"invite.redeem"> {
  // Two requests can authenticate with one code before either is handled; only the first finds it here.
  const [invite] = tokensOf(state, (principal) => principal === caller.principal);
  if (!invite) throw new SpokesError("unauthenticated", "This invite has been used. Ask for a new one.");
  revoke(state, invite);
  const wanted = invite.principal.name || payload.name;
  const taken = new Set([
    "hub",
    ...tokensOf(state, ({ role }) => role !== "invite").map(({ principal }) => principal.name),
  ]);
  let name = wanted;
  for (let suffix = 2; taken.has(name); suffix++) name = `${wanted}-${suffix}`;
  state.emit("info", "member.joined", `${name} joined from ${caller.endpoint}`);
  return { name, token: issueToken(state, { name, role: "member" }) };
}

export function issueNodeToken(state: State, { node_id }: Payload<"node.token">, caller: Caller): Reply<"node.token"> {
  const earlier = tokensOf(state, ({ role, name }) => role === "node" && name === node_id);
  const isOnline = state.members.get(node_id)?.peer !== undefined;
  if (isOnline || earlier.some(({ issued_by }) => issued_by !== caller.principal.name)) {
    const obstacle = isOnline ? "is online" : "belongs to someone else";
    throw new SpokesError("conflict", `A node named "${node_id}" ${obstacle}. Choose another name with --id.`);
  }
  for (const record of earlier) revoke(state, record);
  return { token: issueToken(state, { name: node_id, role: "node" }) };
}

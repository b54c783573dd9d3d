import { SpokesError } from "../../protocol/errors.ts";
import { taskIdOf } from "../../protocol/ids.ts";
import type { Operation } from "../../protocol/messages.ts";
import { rootIdOf, type Principal, type Unit } from "./records.ts";
import type { State } from "./state.ts";

export type Action = Operation | "connect" | "blob.get" | "blob.put";

/** The parts of a payload that say what it is about. */
export interface Target {
  id?: string;
  attempt_id?: string;
}

type Party = "owner" | "people" | "nodes" | "people_and_nodes" | "invitee" | "submitter" | "reader" | "caller";

const ALLOWED: Record<Action, Party> = {
  connect: "people_and_nodes",
  "task.submit": "submitter",
  "run.submit": "people",
  get: "reader",
  wait: "reader",
  "events.read": "reader",
  "output.read": "reader",
  cancel: "caller",
  answer: "caller",
  retry: "people",
  approve: "people",
  "nodes.list": "people",
  "runs.list": "people",
  "repo.get": "people_and_nodes",
  "bundle.get": "people_and_nodes",
  "bundle.put": "people_and_nodes",
  "blob.get": "people_and_nodes",
  "blob.put": "people_and_nodes",
  "invite.create": "owner",
  "invite.redeem": "invitee",
  "node.token": "people",
  "node.register": "nodes",
  "node.heartbeat": "nodes",
  "node.drain": "nodes",
  "node.log": "nodes",
  "attempt.ack": "nodes",
  "attempt.progress": "nodes",
  "attempt.output": "nodes",
  "attempt.ask": "nodes",
  "attempt.result": "nodes",
};

/** Every request of every door passes here. */
export function authorize(state: State, principal: Principal, action: Action, target: Target = {}): void {
  if (!isAllowed(state, principal, ALLOWED[action], target)) {
    throw new SpokesError(
      "forbidden",
      `The ${principal.role} token of "${principal.name}" does not allow ${action} here.`,
    );
  }
}

function isAllowed(state: State, { role, name }: Principal, party: Party, target: Target): boolean {
  const isPerson = role === "owner" || role === "member";
  const held = (): Unit[] => (role === "node" ? heldTasks(state, name) : []);
  const unit = state.units.get(target.id ?? "");
  switch (party) {
    case "owner":
      return role === "owner";
    case "invitee":
      return role === "invite";
    case "people":
      return isPerson;
    case "nodes":
      return role === "node";
    case "people_and_nodes":
      return isPerson || role === "node";
    case "submitter":
      if (target.attempt_id === undefined) return isPerson;
      return role === "node" && state.members.get(name)?.held.has(target.attempt_id) === true;
    case "reader":
      return isPerson || (!!unit && held().some((task) => rootIdOf(task) === rootIdOf(unit)));
    case "caller":
      return isPerson || (!!unit && held().some((task) => task.id === unit.parent_id));
  }
}

function heldTasks(state: State, nodeId: string): Unit[] {
  return [...(state.members.get(nodeId)?.held.keys() ?? [])].flatMap(
    (attempt) => state.units.get(taskIdOf(attempt)) ?? [],
  );
}

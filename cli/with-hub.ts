import { connect, type HubClient } from "../common/connect.ts";
import { say } from "./terminal.ts";

export async function withHub<Value>(work: (hub: HubClient) => Promise<Value>): Promise<Value> {
  const hub = await connect();
  hub.connection.on("down", () => say("Lost the hub. Waiting for it to come back."));
  hub.connection.on("up", () => say("The hub is back."));
  return work(hub).finally(() => hub.close());
}

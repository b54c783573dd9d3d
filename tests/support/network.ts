// A real hub, real nodes and a real client, all in the test's own process.
import { onTestFinished } from "vitest";
import { LocalRepository } from "../../cli/repository/local.ts";
import { connect } from "../../common/connect.ts";
import { startHub } from "../../hub/hub.ts";
import { startNode } from "../../nodes/runtime/node.ts";
import { scratch } from "./scratch.ts";

export async function network(hubOptions = {}) {
  const home = scratch();
  const options = { home, port: 0, ...hubOptions, timing: { firstBackoffMs: 5, ...hubOptions.timing } };
  let running = await startHub(options);
  const { port, url } = running;
  const hub = await connect({ home });
  const nodes = [];
  onTestFinished(async () => {
    await Promise.all(nodes.map((node) => node.close()));
    await hub.close();
    await running.close();
  });
  const remote = { link: hub.connection, blobs: hub.blobs };
  return {
    home,
    url,
    hub,
    async node(capabilities, nodeOptions = {}) {
      const node = await startNode({ home, capabilities, ...nodeOptions });
      nodes.push(node);
      return node;
    },
    stopHub: () => running.close(),
    async restartHub() {
      await running.close();
      running = await startHub({ ...options, port });
    },
    /** Sends a repository's HEAD to the hub, and returns the `repo` of a task's input. */
    async send(directory) {
      const repository = await LocalRepository.open(directory);
      const repo = await repository.head();
      await repository.send(remote, repo);
      return repo;
    },
    async fetch(directory, repo, branch = "spokes/test") {
      return (await LocalRepository.open(directory)).fetchBranch(remote, repo, branch);
    },
    async events(filter = {}) {
      const events = [];
      for await (const event of hub.events(filter)) events.push(event);
      return events;
    },
  };
}

/** A promise that the test resolves when it chooses. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}

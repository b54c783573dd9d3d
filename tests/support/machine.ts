// The built command, as real processes. A machine is a home of its own, with a clean environment.
import { dirname } from "node:path";
import { onTestFinished } from "vitest";
import { nodeProcess, serve, spokesArguments } from "../../scripts/processes.ts";
import { scratch } from "./scratch.ts";

export function machine(extraEnv = {}) {
  const home = scratch();
  const env = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: home,
    SPOKES_HOME: `${home}/spokes`,
    ...extraEnv,
  };
  const spokes = (args, options = {}) => nodeProcess(spokesArguments(args), env, { cwd: home, ...options });
  async function start(args, options = {}) {
    const server = await serve(args, env, { cwd: home, ...options });
    onTestFinished(() => server.stop());
    return server;
  }
  return {
    home: env.SPOKES_HOME,
    env,
    spokes,
    /** The parsed output, with the exit code and stderr beside it. */
    async json(args, options = {}) {
      const { stdout, stderr, exitCode } = await spokes([...args, "--json"], options);
      return Object.defineProperties(JSON.parse(stdout), { exitCode: { value: exitCode }, stderr: { value: stderr } });
    },
    serve: (args, options = {}) => start(spokesArguments([...args, "--json"]), options),
    script: (path) => start([path]),
    async join(host) {
      const [, ...args] = (await host.spokes(["invite"])).stdout.split(" ");
      return spokes(args);
    },
  };
}

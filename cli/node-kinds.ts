// The kinds of node: a line each in `NODE_KINDS`. A kind's code is loaded only when it starts.
import { Option, type Command } from "commander";
import { checkAgent, findInstalledPreset, PRESETS, type AcpChoice, type AgentChoice } from "../nodes/acp/presets.ts";
import type { Ask } from "../nodes/model/endpoint.ts";
import type { Capabilities } from "../nodes/runtime/capability.ts";
import { SANDBOXES } from "../nodes/runtime/launcher.ts";
import { SpokesError } from "../protocol/errors.ts";
import type { Effect } from "../protocol/values.ts";
import { duration } from "./options.ts";

export interface KindFlags {
  preset?: string;
  acp?: string;
  command?: string;
  model?: string;
  modelUrl?: string;
  timeout?: number;
  idleTimeout?: number;
  capability?: string;
  effect?: Effect;
  description?: string;
}

interface NodeKind {
  description: string;
  options: () => Option[];
  load(flags: KindFlags): Promise<{ type: string; capabilities: Capabilities }>;
}

const agentOptions = (): Option[] => [
  new Option("--model <name>", "the agent's model"),
  new Option("--timeout <time>", "the longest turn of the agent").argParser(duration),
  new Option("--idle-timeout <time>", "the longest that the agent may stay silent").argParser(duration),
];

const acpOptions = (): Option[] => [
  new Option("--preset <name>", "a known agent").choices(Object.keys(PRESETS)).conflicts(["acp", "command"]),
  new Option("--acp <command>", "a command that speaks the Agent Client Protocol").conflicts("command"),
];

export const modelOptions = (): Option[] => [
  new Option("--model-url <url>", "an OpenAI-compatible endpoint; its key is read from SPOKES_MODEL_KEY").env(
    "SPOKES_MODEL_URL",
  ),
  new Option("--model <name>", "the model at that endpoint").env("SPOKES_MODEL"),
];

export function addSandboxOption(command: Command): Command {
  return command.addOption(new Option("--sandbox <kind>", "what confines the processes of tasks").choices(SANDBOXES));
}

export const NODE_KINDS = {
  codebuddy: {
    description: "the CodeBuddy CLI as a coding agent",
    options: agentOptions,
    load: (flags) => loadAgent({ ...flags, preset: "codebuddy" }),
  },
  agent: {
    description: "any coding agent",
    options: () => [
      ...acpOptions(),
      new Option("--command <command>", "a command that gets the prompt on stdin"),
      ...agentOptions(),
    ],
    load: loadAgent,
  },
  tester: {
    description: "runs tests on exact commits, and merges",
    options: () => [
      new Option("--timeout <time>", "the longest setup, and the longest test run (default: 30m)").argParser(duration),
    ],
    load: loadTester,
  },
  planner: {
    description: "splits a requirement into items; with no model, it is one item",
    options: () => [...modelOptions(), ...acpOptions()],
    load: loadPlanner,
  },
  summariser: {
    description: "writes the record of a run, and with a model summarises documents",
    options: modelOptions,
    load: loadSummariser,
  },
  exec: {
    description: "any command as a capability: JSON on stdin, the output on stdout",
    options: () => [
      new Option("--capability <name>", "the name that tasks call").makeOptionMandatory(),
      new Option("--command <command>", "a shell command line, run in this folder").makeOptionMandatory(),
      new Option("--effect <effect>", "what repeating it means (default: external)").choices([
        "pure",
        "costly",
        "external",
      ]),
      new Option("--description <text>", "what it does"),
    ],
    load: loadExec,
  },
} satisfies Record<string, NodeKind>;

type Loaded = ReturnType<NodeKind["load"]>;

function chooseAgent({ preset, acp, command, model }: KindFlags): AgentChoice {
  const name = preset ?? (acp === undefined && command === undefined ? findInstalledPreset() : undefined);
  const choice = name ? { preset: name, model } : acp ? { acp } : command ? { command } : undefined;
  if (!choice) {
    throw new SpokesError(
      "invalid",
      "No coding agent was found on PATH. Install CodeBuddy with `npm install -g @tencent-ai/codebuddy-code` and log in, or see --help for the other presets and for naming your agent's command.",
    );
  }
  checkAgent(choice);
  return choice;
}

async function loadAgent(flags: KindFlags): Loaded {
  const agent = chooseAgent(flags);
  const { agentCapabilities } = await import("../nodes/agent/agent.ts");
  const capabilities = agentCapabilities({ agent, idleMs: flags.idleTimeout, timeoutMs: flags.timeout });
  return { type: "preset" in agent ? agent.preset : "agent", capabilities };
}

async function loadTester({ timeout }: KindFlags): Loaded {
  const { testerCapabilities } = await import("../nodes/tester/tester.ts");
  await (await import("../nodes/tester/merging.ts")).checkGitCanMerge();
  return { type: "tester", capabilities: testerCapabilities({ timeoutMs: timeout }) };
}

async function loadEndpoint({ modelUrl: url, model }: KindFlags): Promise<Ask | undefined> {
  if (!url && !model) return undefined;
  if (!url || !model)
    throw new SpokesError(
      "invalid",
      "A model needs both --model-url and --model (or SPOKES_MODEL_URL and SPOKES_MODEL).",
    );
  if (!/^https?:\/\//.test(url))
    throw new SpokesError("invalid", "--model-url is an address such as https://api.example.com/v1.");
  return (await import("../nodes/model/endpoint.ts")).endpointAsker({ url, model, key: process.env.SPOKES_MODEL_KEY });
}

async function loadPlanner(flags: KindFlags): Loaded {
  const { plannerCapabilities } = await import("../nodes/planner/planner.ts");
  const agent = flags.preset || flags.acp ? (chooseAgent(flags) as AcpChoice) : undefined;
  const ask = agent ? undefined : await loadEndpoint(flags);
  return {
    type: "planner",
    capabilities: plannerCapabilities(agent ? { agent } : ask && { ask, model: flags.model! }),
  };
}

async function loadSummariser(flags: KindFlags): Loaded {
  const { summariserCapabilities } = await import("../nodes/summariser/summariser.ts");
  return { type: "summariser", capabilities: summariserCapabilities(await loadEndpoint(flags)) };
}

async function loadExec({ capability = "", command = "", effect, description }: KindFlags): Loaded {
  const { execCapabilities } = await import("../nodes/exec/exec.ts");
  return {
    type: "exec",
    capabilities: execCapabilities({ capability, command, effect, description, directory: process.cwd() }),
  };
}

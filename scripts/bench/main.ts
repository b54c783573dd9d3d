// `npm run bench`: hub, node and client as separate processes, with default settings. Each figure is a median.
import { mkdir, writeFile } from "node:fs/promises";
import { cpus } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { connect } from "../../index.ts";
import { withTemporaryFolder } from "../../nodes/runtime/git/folders.ts";
import { nodeProcess, PROJECT, serve, spokesArguments } from "../processes.ts";

const ROUNDS = 5;
const INPUT = { text: "x".repeat(256) };
const CHAIN = {
  steps: Object.fromEntries(
    [1, 2, 3, 4, 5].map((n) => [
      `s${n}`,
      { call: "pure", needs: n > 1 ? [`s${n - 1}`] : [], with: n > 1 ? `\${{ steps.s${n - 1}.output }}` : INPUT },
    ]),
  ),
};

async function medianMs(rounds: number, work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[Math.floor(rounds / 2)]!;
}

async function perSecond(count: number, inFlight: number, work: () => Promise<unknown>): Promise<string> {
  const ms = await medianMs(ROUNDS, () => {
    let left = count;
    const lane = async (): Promise<void> => {
      while (left-- > 0) await work();
    };
    return Promise.all(Array.from({ length: inFlight }, lane));
  });
  return `${Math.round((1000 * count) / ms)} a second`;
}

function report(what: string, figure: string): void {
  console.log(`${what.padEnd(64)}${figure}`);
}

await withTemporaryFolder(async (folder) => {
  const env = { PATH: process.env.PATH, HOME: folder, SPOKES_HOME: join(folder, "home") };
  const spokes = (args: string[], cwd = folder): Promise<unknown> =>
    nodeProcess(spokesArguments(args), env, { cwd, reject: true });
  const up = await serve(spokesArguments(["up", "--port", "0", "--agent-command", "cat > file-$$"]), env);
  const worker = await serve([join(PROJECT, "dist/scripts/bench/worker.js")], env);
  const hub = await connect({ home: env.SPOKES_HOME });

  async function timeRun(files: number, items: number): Promise<string> {
    const cwd = join(folder, `repository-${files}-${items}`);
    for (let n = 0; n < files; n++) {
      if (n % 100 === 0) await mkdir(join(cwd, `folder-${n / 100}`), { recursive: true });
      await writeFile(join(cwd, `folder-${Math.floor(n / 100)}`, `file-${n}`), `${n}\n`);
    }
    await execa("git init && git add . && git -c user.name=b -c user.email=b@localhost commit -m start", {
      shell: true,
      cwd,
      env,
    });
    await writeFile(`${cwd}.md`, Array.from({ length: items }, (_, n) => `- Change ${n}`).join("\n"));
    const ms = await medianMs(3, () => spokes(["run", "--tasks", `${cwd}.md`, "--fresh", "--test", "true"], cwd));
    return `${(ms / 1000).toFixed(2)} s`;
  }

  try {
    console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
    report("No-op pure tasks, 256 bytes, 256 in flight", await perSecond(20_000, 256, () => hub.call("pure", INPUT)));
    report("The same, as journalled costly tasks", await perSecond(20_000, 256, () => hub.call("costly", INPUT)));
    report("5-step workflows, 64 in flight", await perSecond(2000, 64, () => hub.run({ workflow: CHAIN })));
    report("One task at a time", `${(await medianMs(1001, () => hub.call("pure", INPUT))).toFixed(2)} ms`);
    const [bare, nodes] = [
      await medianMs(11, () => nodeProcess(["-e", "0"], env)),
      await medianMs(11, () => spokes(["nodes"])),
    ];
    report("`spokes nodes`, whole process", `${Math.round(nodes)} ms (node -e 0: ${Math.round(bare)} ms)`);
    for (const [files, items] of [
      [100, 1],
      [20_000, 1],
      [100, 20],
      [100, 200],
    ] as const) {
      report(`\`spokes run\`, instant agent and tests, ${files} files, ${items} items`, await timeRun(files, items));
    }
  } finally {
    await hub.close();
    await worker.stop();
    await up.stop();
  }
});

// Compiles the source into dist/, and copies the files that it reads at run time.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, rmSync } from "node:fs";
import { globSync } from "tinyglobby";

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
for (const file of globSync(["hub/workflows/*.yaml", "nodes/**/assets/**"])) cpSync(file, `dist/${file}`);
chmodSync("dist/cli/main.js", 0o755);

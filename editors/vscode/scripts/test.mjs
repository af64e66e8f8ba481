// Bundles the tests in test/FOLDER and runs them. Further arguments go to Node's test runner,
// except that plain words choose files: `npm run e2e -- reload`.

import { execFileSync, spawnSync } from "node:child_process";
import { readdir, rm } from "node:fs/promises";
import { build } from "esbuild";

const [folder = "unit", ...rest] = process.argv.slice(2);
const [flags, words] = [rest.filter((word) => word.startsWith("-")), rest.filter((word) => !word.startsWith("-"))];
const names = (await readdir(`test/${folder}`)).filter(
  (name) => name.endsWith(".test.ts") && (words.length === 0 || words.some((word) => name.includes(word))),
);
if (names.length === 0) throw new Error(`no test in test/${folder} matches`);

const outdir = `out/${folder}`;
await rm(outdir, { recursive: true, force: true });
await build({
  entryPoints: names.map((name) => `test/${folder}/${name}`),
  outdir,
  bundle: true,
  platform: "node",
  packages: "external",
  sourcemap: "inline",
  format: "esm",
  outExtension: { ".js": ".mjs" },
});
if (folder === "unit") execFileSync("go", ["build", "-o", `${outdir}/`, "../../cmd/replayd"], { stdio: "inherit" });

const files = names.map((name) => `${outdir}/${name.replace(/\.ts$/, ".mjs")}`);
const { status } = spawnSync(
  process.execPath,
  ["--enable-source-maps", "--test", "--test-reporter=spec", "--test-concurrency=1", ...flags, ...files],
  { stdio: "inherit" },
);
process.exitCode = status === 0 ? 0 : 1;

// Bundles the extension host and the webview into dist/.

import { copyFile, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

await rm("dist", { recursive: true, force: true });
const common = { bundle: true, metafile: /** @type {const} */ (true), target: "es2022" };
const bundles = await Promise.all([
  // jsonc-parser's main entry loads its parts in a way that cannot be bundled.
  build({
    ...common,
    entryPoints: ["src/host/extension.ts"],
    outdir: "dist",
    platform: "node",
    mainFields: ["module", "main"],
    external: ["vscode"],
  }),
  build({
    ...common,
    entryPoints: ["src/webview/main.ts", "src/webview/style.css"],
    outdir: "dist/webview",
    loader: { ".ttf": "file" },
  }),
]);
await copyFile("../../docs/replayd.schema.json", "dist/replayd.schema.json");
// The demo's guilty line is in the built-in game. Under their own names, Go would take the copies for a package.
await mkdir("dist/arena");
for (const name of await readdir("../../sim/arena")) {
  if (/(?<!_test)\.go$/.test(name)) await copyFile(`../../sim/arena/${name}`, `dist/arena/${name}.txt`);
}

const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((input) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
let licences = await readFile("../../LICENSE", "utf8");
for (const folder of packages) {
  for (const name of (await readdir(folder)).filter((file) => /^licen[cs]e/i.test(file))) {
    const title = `${folder.replace("node_modules/", "")}, ${name}`;
    licences += `\n\n==== ${title} ====\n\n${await readFile(`${folder}/${name}`, "utf8")}`;
  }
}
await writeFile("dist/LICENSES.txt", licences);

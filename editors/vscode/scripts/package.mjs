// Builds the daemon and the extension into replayd-PLATFORM.vsix.
// GOOS and GOARCH choose the platform, unless --host is given.
// A release names a folder with the daemon already built in --bin, and the file in --out.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmod, cp, rm } from "node:fs/promises";
import { parseArgs, promisify } from "node:util";
import { createVSIX } from "@vscode/vsce";
import yauzl from "yauzl";

const { values: options } = parseArgs({
  options: { host: { type: "boolean" }, bin: { type: "string" }, out: { type: "string" } },
});
const env = { ...process.env, CGO_ENABLED: "0", ...(options.host && { GOOS: "", GOARCH: "" }) };
const [goos = "", goarch = ""] = execFileSync("go", ["env", "GOOS", "GOARCH"], { env, encoding: "utf8" }).split(/\s+/);
const system = { linux: "linux", darwin: "darwin", windows: "win32" }[goos];
const processor = { amd64: "x64", arm64: "arm64", arm: "armhf" }[goarch];
if (!system || !processor) throw new Error(`VS Code does not run on ${goos}/${goarch}`);

const binary = goos === "windows" ? "bin/replayd.exe" : "bin/replayd";
await rm("bin", { recursive: true, force: true });
const goBuild = ["build", "-trimpath", "-ldflags=-s -w", "-o", binary, "../../cmd/replayd"];
if (options.bin) await cp(options.bin, "bin", { recursive: true });
else execFileSync("go", goBuild, { env, stdio: "inherit" });
await chmod(binary, 0o755);
await import("./build.mjs");
await cp("../../LICENSE", "LICENSE");

const target = `${system}-${processor}`;
const packagePath = options.out ?? `replayd-${target}.vsix`;
await createVSIX({ packagePath, target, dependencies: false });

// VS Code installs each file with the mode in the archive, and packaging on Windows loses it.
const mode = await modeInZip(packagePath, `extension/${binary}`);
if (mode === undefined || (goos !== "windows" && (mode & 0o111) !== 0o111)) {
  await rm(packagePath);
  throw new Error(`${binary} is ${mode === undefined ? "missing" : "not executable"} in ${packagePath}`);
}

/**
 * @param {string} path
 * @param {string} name
 * @returns {Promise<number | undefined>}
 */
async function modeInZip(path, name) {
  const open = /** @type {(path: string) => Promise<yauzl.ZipFile>} */ (promisify(yauzl.open));
  const zip = await open(path);
  let mode;
  zip.on("entry", (/** @type {yauzl.Entry} */ entry) => {
    if (entry.fileName === name) mode = entry.externalFileAttributes >>> 16;
  });
  await once(zip, "close");
  return mode;
}

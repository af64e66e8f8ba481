// Identifies the code of a simulation, and the Node that runs it.
//
// A target's code is the modules that define its methods, and all that they import. So a script that plays
// and a script that serves have one build, whatever else each of them loads. A session replays
// the game's real loop, so there the code is the entry script and all that it imports.

import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { hasComputedImport, importsOf, isInstalled } from "./imports.js";

/** @import { Target } from "./target.js" */

/** @typedef {{path: string, bytes: Buffer, text: string, imports: string[]}} Module */

/**
 * By the text of a target's methods, since a game may make a recorder or a session for each match.
 * @type {Map<string, string>}
 */
const known = new Map();

/**
 * @param {Target} target
 * @returns {string} A hash, or nothing if the code cannot be told from the files.
 */
export function detectBuild(target) {
  const { reset, step, checksum, applyInput } = target;
  const methods = [reset, step, checksum, applyInput].filter((method) => method !== undefined).map(String);
  return buildOf(methods, false);
}

/**
 * @param {Function} describe The session's.
 * @returns {string} As for detectBuild.
 */
export function detectProgramBuild(describe) {
  return buildOf([String(describe)], true);
}

/**
 * @param {string[]} methods The source text of each.
 * @param {boolean} withEntry
 */
function buildOf(methods, withEntry) {
  const key = [withEntry, ...methods].join("\n");
  let build = known.get(key);
  if (build === undefined) {
    try {
      build = hashModules(simulationModules(methods, withEntry));
    } catch {
      build = ""; // A wrong build would mislead, and a missing one does no harm.
    }
    known.set(key, build);
  }
  return build;
}

/**
 * It throws if the list might lack some code.
 * @param {string[]} methods The source text of each.
 * @param {boolean} withEntry
 * @returns {Module[]}
 */
function simulationModules(methods, withEntry) {
  const read = moduleReader();
  const entry = read(createRequire(process.execPath).resolve(process.argv[1]));
  const project = reachable([entry], read, (path) => !isInstalled(path));
  const roots = methods.flatMap((method) => {
    const definers = project.filter(({ text }) => text.includes(method));
    if (definers.length === 0) throw new Error("a method is bound, or was compiled as it was loaded");
    return definers;
  });
  // A script that does both jobs is the same in each, so what it passes to the game can count too.
  if (withEntry || (/\bserve\(/.test(entry.text) && /\bRecorder\(/.test(entry.text))) roots.push(entry);
  const modules = reachable(roots, read, () => true);
  // An installed package's manifest has its version, which stands for what it loads in other ways.
  if (modules.some(({ path, text }) => !isInstalled(path) && hasComputedImport(text))) {
    throw new Error("a module is chosen at run time");
  }
  if (withEntry && modules.some(({ path }) => /\.[cm]?tsx?$/.test(path))) {
    throw new Error("TypeScript's imports may not name their files");
  }
  return modules;
}

/** @returns {(path: string) => Module} A function that reads each file once. */
function moduleReader() {
  /** @type {Map<string, Module>} */
  const modules = new Map();
  return (path) => {
    const module = modules.get(path) ?? readModule(path);
    modules.set(path, module);
    return module;
  };
}

/** @type {(path: string) => Module} */
function readModule(path) {
  const bytes = readFileSync(path);
  if (statSync(path).mtimeMs > performance.timeOrigin) throw new Error("the file may not be the one that was loaded");
  const text = /\.(json|node|wasm)$/.test(path) ? "" : bytes.toString();
  return { path, bytes, text, imports: importsOf(path, text).filter((file) => !isOurEntry(file)) };
}

/**
 * This package simulates nothing, and reading it would take longer than reading most games.
 * @param {string} path
 */
function isOurEntry(path) {
  const isBundled = !import.meta.url.endsWith("/src/build.js");
  return (
    !isBundled && ["index.js", "browser.js"].some((name) => path === fileURLToPath(new URL(name, import.meta.url)))
  );
}

/**
 * @param {Module[]} roots
 * @param {(path: string) => Module} read
 * @param {(path: string) => boolean} wanted
 */
function reachable(roots, read, wanted) {
  const modules = new Set(roots);
  for (const { imports } of modules) {
    for (const path of imports.filter(wanted)) modules.add(read(path));
  }
  return [...modules];
}

/** @param {Module[]} modules */
function hashModules(modules) {
  const contents = modules.map(({ bytes }) => sha256(bytes)).sort();
  const runtime = [process.version, process.versions.v8, process.platform, process.arch];
  return sha256([...runtime, ...contents].join()).slice(0, 16);
}

/** @type {(data: string | Buffer) => string} */
const sha256 = (data) => createHash("sha256").update(data).digest("hex");

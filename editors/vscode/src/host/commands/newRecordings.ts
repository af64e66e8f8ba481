// Finds what a game has recorded, and keeps it under a name that the game's next run will not use.

import { constants, existsSync, statSync } from "node:fs";
import { copyFile, rename } from "node:fs/promises";
import * as path from "node:path";

/** The time of each recording's last change, by path. */
export type ChangeTimes = Map<string, number>;

/** A session puts the date and the time in its file's name, as this module does. */
const datedName = /-\d{8}-\d{6}\b/;
const partial = ".partial";

export function changeTimes(files: string[]): ChangeTimes {
  return new Map(files.map((file) => [file, statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0]));
}

/**
 * A new path for a game to record in. It is not the file's last name, because
 * VS Code's Rerun Task would start the game with the same path again.
 */
export function partialRecording(folder: string, game: string): string {
  const name = game.replace(/[^\w-]/g, "-") || "game";
  return unusedPath(path.join(folder, name), `${partial}.replay.jsonl`);
}

/** Returns the recordings that were written between two looks, the newest last, each under a name of its own. */
export async function keepNewRecordings(before: ChangeTimes, after: ChangeTimes, given: string): Promise<string[]> {
  const written = [...after].filter(([file, time]) => before.get(file) !== time).sort(([, a], [, b]) => a - b);
  const kept = [];
  for (const [file] of written) kept.push(await keep(file, given));
  return kept;
}

async function keep(file: string, given: string): Promise<string> {
  // Windows may give the drive's letter in either case, which relative ignores.
  if (path.relative(file, given) === "") {
    const stem = given.slice(0, given.lastIndexOf(partial));
    const finished = numbered(stem, ".replay.jsonl");
    await rename(file, finished);
    return finished;
  }
  const name = path.basename(file);
  if (datedName.test(name)) return file;
  const ending = /(\.replay)?(\.\w+)?$/i.exec(name)?.[0] ?? "";
  const copy = unusedPath(file.slice(0, file.length - ending.length), ending);
  await copyFile(file, copy, constants.COPYFILE_EXCL);
  return copy;
}

function unusedPath(stem: string, ending: string): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const dateAndTime = local.slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return numbered(`${stem}-${dateAndTime}`, ending);
}

function numbered(stem: string, ending: string): string {
  for (let number = 1; ; number++) {
    const candidate = `${stem}${number > 1 ? `-${number}` : ""}${ending}`;
    if (!existsSync(candidate)) return candidate;
  }
}

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

/** Only a failing test waits this long. */
export const patienceMs = Number(process.env.REPLAYD_PATIENCE_MS ?? 90_000);

/** Tries until the check passes, and fails with its last error. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  for (const deadline = Date.now() + patienceMs; ; await setTimeout(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export function becomes<T>(read: () => T | Promise<T>, wanted: T | RegExp): Promise<void> {
  return eventually(async () =>
    wanted instanceof RegExp ? assert.match(String(await read()), wanted) : assert.deepEqual(await read(), wanted),
  );
}

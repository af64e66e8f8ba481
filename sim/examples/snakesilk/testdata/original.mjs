// Plays a key log with Snakesilk's own player, and prints the checksum of each step: node original.mjs LOG STEPS

import { readFileSync } from "node:fs";
import { Hasher } from "replayd";
import { createGame, engine } from "../game.mjs";

const [path, steps] = process.argv.slice(2);
const { world, keyboard, fields } = createGame();
const checksums = [];
function observe() {
  const hasher = new Hasher();
  for (const value of Object.values(fields())) hasher.float64(value);
  checksums.push(hasher.sum().toString(16).padStart(16, "0"));
}

observe();
// Bound before the player, so that it sees each step before the keys that follow it.
world.events.bind(world.EVENT_SIMULATE, observe);
void new engine.InputPlayer(world, keyboard).playJSON(readFileSync(path, "utf8"));
while (checksums.length <= Number(steps)) world.simulateTime(world.timeStep);
console.log(JSON.stringify(checksums));

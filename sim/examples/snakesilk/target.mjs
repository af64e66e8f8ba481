// A replayd target for key logs: node target.mjs

import { Hasher, serve } from "replayd";
import { createGame } from "./game.mjs";

/** @type {ReturnType<typeof createGame>} */
let game;

await serve({
  name: "snakesilk",
  version: "0.12.0",
  reset({ fixedDeltaTime }) {
    game = createGame();
    game.world.timeStep = fixedDeltaTime;
  },
  applyInput: ({ kind, action }) => game.keyboard.trigger(action, kind === "press" ? "keydown" : "keyup"),
  step: () => game.world.simulateTime(game.world.timeStep),
  checksum() {
    const hasher = new Hasher();
    for (const value of Object.values(game.fields())) hasher.float64(value);
    return hasher.sum();
  },
  state: () => game.fields(),
});

// With "record FILE" the game plays ten seconds and records them. With no arguments it is a replayd target.

import { fileOutput, Recorder, serve } from "replayd";
import { Game } from "./game.js";

/** @param {string} path */
function record(path) {
  const recorder = new Recorder(new Game(), { seed: 7, output: fileOutput(path) });
  // The game's loop. Inputs and steps go through the recorder.
  const kicks = [{ kick: [1.5, 4] }, { kick: [-1.6, 2.7] }];
  for (let step = 0; step < 600; step++) {
    if (step % 50 === 25) recorder.applyInput(kicks[Math.floor(step / 50) % 2]);
    recorder.step();
  }
  recorder.close();
}

const args = process.argv.slice(2);
if (args.length === 0) {
  await serve(new Game());
} else if (args.length === 2 && args[0] === "record") {
  record(args[1]);
} else {
  console.error("usage: node main.js [record FILE]");
  process.exitCode = 1;
}

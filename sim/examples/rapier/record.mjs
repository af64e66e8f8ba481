// Prints a text recording of the scene in scene.mjs: node record.mjs [--3d] > drop.replay.jsonl

import { parseArgs } from "node:util";
import { Recorder } from "replayd";
import { Simulation } from "./simulation.mjs";

const steps = 240;
const inputs = [
  { step: 30, input: { body: "ball-0", impulse: [0.5, 1.5] } },
  { step: 75, input: { body: "ball-2", impulse: [-0.8, 0.6] } },
  { step: 75, input: { body: "ball-2", impulse: [0.1, 0.7] } },
  { step: 120, input: { body: "ball-4", impulse: [1.2, 2] } },
  { step: 120, input: { body: "ball-1", impulse: [-0.9, 1.1] } },
  { step: 190, input: { body: "ball-5", impulse: [-0.3, 1.8] } },
];

const { values } = parseArgs({ options: { "3d": { type: "boolean" } } });
// With no build in it, the sample is the same on every machine.
const simulation = Object.assign(await Simulation.load(values["3d"] ? 3 : 2), { build: "" });
const recorder = new Recorder(simulation, {
  seed: 7,
  noInitialSnapshot: true,
  // The sample stays small without a keyframe at its last step.
  output: (line) =>
    process.stdout.write(line.startsWith(`{"step":${steps},`) ? line.replace(/,"snapshot":"[^"]*"/, "") : line),
});
while (recorder.currentStep < steps) {
  for (const { step, input } of inputs) if (step === recorder.currentStep) recorder.applyInput(input);
  recorder.step();
}
recorder.close();

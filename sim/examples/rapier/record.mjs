// Prints a text recording of the scene in scene.mjs: node record.mjs [--3d] > drop.replay.jsonl

import { parseArgs } from "node:util";
import { hex } from "./serve.mjs";
import { Simulation } from "./simulation.mjs";

const steps = 240;
const keyframeEvery = 60;
const setup = { fixedDeltaTime: 1 / 60, seed: 7 };
const inputs = [
  { step: 30, input: { body: "ball-0", impulse: [0.5, 1.5] } },
  { step: 75, input: { body: "ball-2", impulse: [-0.8, 0.6] } },
  { step: 75, input: { body: "ball-2", impulse: [0.1, 0.7] } },
  { step: 120, input: { body: "ball-4", impulse: [1.2, 2] } },
  { step: 120, input: { body: "ball-1", impulse: [-0.9, 1.1] } },
  { step: 190, input: { body: "ball-5", impulse: [-0.3, 1.8] } },
];

/** @param {object} record */
const print = (record) => console.log(JSON.stringify(record));

const { values } = parseArgs({ options: { "3d": { type: "boolean" } } });
const simulation = await Simulation.load(values["3d"] ? 3 : 2);
simulation.reset(setup);
print({ replay: 1, target: { name: simulation.name, version: simulation.version }, ...setup });
for (let step = 0; ; step++) {
  const keyframe = step > 0 && step < steps && step % keyframeEvery === 0;
  print({ step, checksum: hex(simulation.checksum()), snapshot: keyframe ? simulation.snapshot().toString("base64") : undefined });
  if (step === steps) break;
  const due = inputs.filter((record) => record.step === step);
  for (const record of due) print(record);
  simulation.step(due.map((record) => record.input));
}
print({ step: steps, end: true });

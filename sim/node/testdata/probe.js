// The Node side of the Go tests: node probe.js MODE [FILE]

import { ActionState, fileOutput, Hasher, Recorder, serve } from "../src/index.js";
import { Walker } from "./walker.js";

const [mode, path] = process.argv.slice(2);
const minimal = { name: "probe", version: "1", reset() {}, step() {}, checksum: () => 0 };

const modes = {
  walker: () => serve(new Walker()),

  // Step N hashes N bytes.
  lengths() {
    const hasher = new Hasher();
    let length = 0;
    return serve({ ...minimal, step: () => hasher.bool(Math.imul(++length, length * 0x9e3779b1) < 0), checksum: () => hasher.sum() });
  },

  // Each input is hashed as [method, value], or applied as an action.
  values() {
    const hasher = new Hasher();
    const actions = new ActionState();
    const read = { float64: Number, float32: Number, uint32: Number, int: Number, uint64: BigInt, text: String, bytes: (text) => Buffer.from(text, "base64") };
    const applyInput = (input) => (Array.isArray(input) ? hasher[input[0]](read[input[0]](input[1])) : actions.applyInput(input));
    return serve({ ...minimal, applyInput, step: () => actions.hash(hasher), checksum: () => hasher.sum() });
  },

  // The state holds the configuration's names, in its order.
  order() {
    let names;
    const state = () => ({ map: new Map(names.map((name) => [name, 1])), set: new Set(names), odd: [-0, NaN, 2n ** 64n - BigInt(names[0].length)] });
    return serve({ ...minimal, reset: ({ configuration }) => (names = configuration), state });
  },

  ring() {
    const recorder = new Recorder(new Walker(), { seed: 2n ** 64n - 1n, keepSeconds: 1, keyframeEvery: 20, stateEvery: 50 });
    recorder.applyInput({ kind: "press", action: "jump" });
    recorder.applyInput({ kind: "axis", action: "move", value: 1e9 });
    while (recorder.currentStep < 205) {
      recorder.step();
      recorder.frame(0.25);
    }
    recorder.mark("here \u2028 \ud800");
    process.stdout.write(recorder.text());
  },

  killed() {
    const recorder = new Recorder(new Walker(), { output: fileOutput(path) });
    recorder.applyInput({ kind: "axis", action: "move", value: 1 });
    while (recorder.currentStep < 100) recorder.step();
    process.kill(process.pid, "SIGKILL");
  },
};

await modes[mode]();

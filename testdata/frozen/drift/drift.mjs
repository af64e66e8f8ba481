// The game of go/main.go, as a user of the first Node package wrote it.
import { Hasher, serve } from "replayd";

await serve({
  name: "drift",
  version: "1",
  reset({ fixedDeltaTime, seed = 0, configuration }) {
    Object.assign(this, { x: configuration?.x ?? 0, vx: 1, seed: BigInt(seed), steps: 0, dt: fixedDeltaTime });
  },
  applyInput(input) {
    if (typeof input?.push !== "number") throw new Error("an input needs a push");
    this.vx = this.vx * 0.5 + input.push;
  },
  step() {
    this.x += this.vx * this.dt;
    this.steps++;
  },
  parts() {
    const rest = new Hasher().uint64(this.seed).uint32(this.steps).int(-2).float32(0.1).bool(true).text("caf\u00e9");
    return { body: new Hasher().float64(this.x).float64(this.vx).sum(), rest: rest.bytes(Uint8Array.of(1, 2)).sum() };
  },
  checksum() {
    const { body, rest } = this.parts();
    return body ^ rest;
  },
  snapshot() {
    const view = new DataView(new ArrayBuffer(28));
    view.setFloat64(0, this.x, true);
    view.setFloat64(8, this.vx, true);
    view.setBigUint64(16, this.seed, true);
    view.setUint32(24, this.steps, true);
    return new Uint8Array(view.buffer);
  },
  restore(bytes) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    [this.x, this.vx] = [view.getFloat64(0, true), view.getFloat64(8, true)];
    [this.seed, this.steps] = [view.getBigUint64(16, true), view.getUint32(24, true)];
  },
  state() {
    return { bodies: [{ id: 1, x: this.x, vx: this.vx }], seed: this.seed, odd: [-0, NaN, -Infinity] };
  },
  draw() {
    return [
      { kind: "circle", x: this.x, y: 1, radius: 2, color: "#3d8bdb", outline: true, entity: "bodies[id=1]" },
      { kind: "rect", x: 1, y: 2, width: 3, height: 4, angle: 0.5 },
      { kind: "line", points: [0, 0, 1, 1] },
      { kind: "polygon", points: [0, 0, 1, 1, 2, 0] },
      { kind: "text", x: 1, y: 2, height: 3, text: "go" },
    ];
  },
});

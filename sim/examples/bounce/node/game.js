import { Hasher } from "replayd";

const hasher = new Hasher();

/** A ball that bounces in a gusty wind. */
export class Game {
  name = "bounce";
  version = "1";
  /** Everything that later steps depend on. */
  world = { x: 0, y: 0, vx: 0, vy: 0, random: 0 };
  dt = 0;

  /** @param {import("replayd").Setup} setup */
  reset({ fixedDeltaTime, seed = 0 }) {
    this.world = { x: 0, y: 2, vx: 0, vy: 0, random: Number(BigInt.asUintN(32, BigInt(seed))) };
    this.dt = fixedDeltaTime;
  }

  /** @param {{kick: number[]}} input */
  applyInput(input) {
    const kick = input?.kick;
    if (!Array.isArray(kick) || kick.length !== 2 || !kick.every(Number.isFinite)) {
      throw new Error('an input is like {"kick":[1.5,4]}');
    }
    this.world.vx += kick[0];
    this.world.vy += kick[1];
  }

  step() {
    const { world, dt } = this;
    world.random = (Math.imul(world.random, 1664525) + 1013904223) >>> 0;
    const wind = world.random / 2 ** 29 - 4;
    world.vx += wind * dt;
    world.vy -= 9.81 * dt;
    world.x += world.vx * dt;
    world.y += world.vy * dt;
    if (world.y < 0) [world.y, world.vy] = [0, 0.8 * Math.abs(world.vy)];
  }

  checksum() {
    const { x, y, vx, vy, random } = this.world;
    return hasher.reset().float64(x).float64(y).float64(vx).float64(vy).uint32(random).sum();
  }

  snapshot() {
    const { x, y, vx, vy, random } = this.world;
    const view = new DataView(new ArrayBuffer(36));
    for (const [i, value] of [x, y, vx, vy].entries()) view.setFloat64(8 * i, value, true);
    view.setUint32(32, random, true);
    return new Uint8Array(view.buffer);
  }

  /** @param {Uint8Array} snapshot */
  restore(snapshot) {
    if (snapshot.length !== 36) throw new Error("this is not a snapshot of bounce");
    const view = new DataView(snapshot.buffer, snapshot.byteOffset);
    const [x, y, vx, vy] = [0, 8, 16, 24].map((at) => view.getFloat64(at, true));
    this.world = { x, y, vx, vy, random: view.getUint32(32, true) };
  }

  state() {
    return this.world;
  }

  /** @returns {import("replayd").Shape[]} */
  draw() {
    return [
      { kind: "line", points: [-10, -0.25, 10, -0.25] },
      { kind: "circle", x: this.world.x, y: this.world.y, radius: 0.25, color: "#3d8bdb" },
    ];
  }
}

// The simulation: a ball that knocks crates over. It reads no clock, key or
// Math.random, and touches no page, so it runs the same in a browser and in Node.

import RAPIER from "@dimforge/rapier2d-compat";
import { ActionState, Hasher } from "replayd";

await RAPIER.init();

const { ColliderDesc, RigidBodyDesc, World } = RAPIER;
const hasher = new Hasher();

export class Game {
  name = "crates";
  version = "1";
  world = new World({ x: 0, y: 0 });
  actions = new ActionState();
  /**
   * Rapier's handles by name. Unlike its body objects, they survive a snapshot.
   * @type {Record<string, number>}
   */
  handles = {};

  /** @param {import("replayd").Setup} setup */
  reset({ fixedDeltaTime, seed = 0 }) {
    let state = Number(BigInt.asUintN(32, BigInt(seed)));
    const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;

    this.world.free();
    this.world = new World({ x: 0, y: -9.81 });
    this.world.timestep = fixedDeltaTime;
    this.actions = new ActionState();
    this.handles = {};
    this.#add("floor", RigidBodyDesc.fixed(), ColliderDesc.cuboid(8, 0.5));
    this.#add("left", RigidBodyDesc.fixed().setTranslation(-8, 4.5), ColliderDesc.cuboid(0.25, 5));
    this.#add("right", RigidBodyDesc.fixed().setTranslation(8, 4.5), ColliderDesc.cuboid(0.25, 5));
    this.#add("player", RigidBodyDesc.dynamic().setTranslation(-4, 1), ColliderDesc.ball(0.5).setMass(2));
    for (let i = 0; i < 6; i++) {
      this.#add(
        `crate-${i}`,
        RigidBodyDesc.dynamic().setTranslation(1 + random() * 0.2, 0.9 + 0.8 * i),
        ColliderDesc.cuboid(0.4, 0.4),
      );
    }
  }

  /** @param {unknown} payload */
  applyInput(payload) {
    this.actions.applyInput(payload);
  }

  step() {
    const player = this.world.getRigidBody(this.handles.player);
    const push = 24 * this.world.timestep * this.actions.value("move");
    const jump = this.actions.justPressed("jump") && player.translation().y < 1.1 ? 12 : 0;
    player.applyImpulse({ x: push, y: jump }, true);
    this.world.step();
    this.actions.endStep();
  }

  state() {
    const bodies = Object.entries(this.handles).map(([id, handle]) => {
      const body = this.world.getRigidBody(handle);
      return { id, position: body.translation(), angle: body.rotation(), velocity: body.linvel(), spin: body.angvel() };
    });
    return { bodies, actions: this.actions };
  }

  checksum() {
    hasher.reset();
    for (const { position, angle, velocity, spin } of this.state().bodies) {
      for (const value of [position.x, position.y, angle, velocity.x, velocity.y, spin]) hasher.float32(value);
    }
    this.actions.hash(hasher);
    return hasher.sum();
  }

  /** The game's own fields as one line of JSON, and then Rapier's world. */
  snapshot() {
    const own = new TextEncoder().encode(`${JSON.stringify({ handles: this.handles, actions: this.actions })}\n`);
    const world = this.world.takeSnapshot();
    const snapshot = new Uint8Array(own.length + world.length);
    snapshot.set(own);
    snapshot.set(world, own.length);
    return snapshot;
  }

  /** @param {Uint8Array} snapshot */
  restore(snapshot) {
    const worldStart = snapshot.indexOf(0x0a) + 1;
    const own = JSON.parse(new TextDecoder().decode(snapshot.subarray(0, worldStart)));
    const world = World.restoreSnapshot(snapshot.subarray(worldStart));
    if (!world) throw new Error("Rapier cannot read the snapshot");
    this.world.free();
    this.world = world;
    this.handles = own.handles;
    this.actions = new ActionState(own.actions);
  }

  /** @returns {import("replayd").Shape[]} */
  draw() {
    return Object.entries(this.handles).map(([id, handle]) => {
      const body = this.world.getRigidBody(handle);
      const place = { ...body.translation(), angle: body.rotation(), entity: `bodies[id="${id}"]` };
      if (id === "player") return { kind: "circle", radius: body.collider(0).radius(), color: "#3d8bdb", ...place };
      const half = body.collider(0).halfExtents();
      return {
        kind: "rect",
        width: 2 * half.x,
        height: 2 * half.y,
        color: body.isFixed() ? "#8a8f98" : "#d9953b",
        ...place,
      };
    });
  }

  /**
   * @param {string} name
   * @param {InstanceType<typeof RigidBodyDesc>} description
   * @param {InstanceType<typeof ColliderDesc>} collider
   */
  #add(name, description, collider) {
    const body = this.world.createRigidBody(description);
    this.world.createCollider(collider, body);
    this.handles[name] = body.handle;
  }
}

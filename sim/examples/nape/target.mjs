// A replayd target for RPLY files: node target.mjs

import { Hasher, serve } from "replayd";
import { nape } from "./engine.mjs";
import { motion, World } from "./world.mjs";

/** @type {import("replayd").Setup} */
let setup;
/** @type {World | undefined} */
let restored;

function world() {
  if (!restored) {
    throw new Error("this target has no scene of its own; it plays recordings that start with a nape-js snapshot");
  }
  return restored;
}

await serve({
  name: "nape",
  version: "1.0.0",
  reset(given) {
    [setup, restored] = [given, undefined];
  },
  restore(snapshot) {
    restored = new World(snapshot);
  },
  snapshot: () => world().snapshot(),
  applyInput(payload) {
    if (!payload?.impulse) return;
    const body = world().bodies[payload.body];
    if (!body) throw new Error(`there is no body ${JSON.stringify(payload.body)}`);
    body.applyImpulse(new nape.geom.Vec2(...payload.impulse));
  },
  step() {
    const { velocityIterations = 8, positionIterations = 3 } = setup.configuration ?? {};
    world().space.step(setup.fixedDeltaTime, velocityIterations, positionIterations);
  },
  checksum() {
    const hasher = new Hasher();
    for (const value of world().bodies.flatMap(motion)) hasher.float64(value);
    return hasher.sum();
  },
  state: () => ({
    bodies: world().bodies.map(motion).map(([x, y, rotation, vx, vy, angularVel], id) => (
      { id, position: { x, y }, rotation, velocity: { x: vx, y: vy }, angularVel }
    )),
  }),
});

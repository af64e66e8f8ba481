// The world that a reset makes: balls falling into a bin.

/** @typedef {typeof import("@dimforge/rapier3d-compat")} Rapier */
/** @typedef {import("@dimforge/rapier3d-compat").World} World */

const ballCount = 6;

/**
 * Returns the world, and its bodies' handles with the ground first and the balls next.
 * @param {Rapier} rapier
 * @param {number | bigint} seed
 * @returns {{world: World, handles: number[]}}
 */
export function buildScene({ World, RigidBodyDesc, ColliderDesc }, seed) {
  const random = generator(seed);
  const world = new World({ x: 0, y: -9.81, z: 0 });
  /**
   * @param {import("@dimforge/rapier3d-compat").RigidBodyDesc} description
   * @param {import("@dimforge/rapier3d-compat").ColliderDesc} collider
   * @returns {number}
   */
  const add = (description, collider) => {
    const body = world.createRigidBody(description);
    world.createCollider(collider.setRestitution(0.5), body);
    return body.handle;
  };

  const handles = [add(RigidBodyDesc.fixed().setTranslation(0, -0.25, 0), ColliderDesc.cuboid(3.5, 0.25, 20))];
  for (let i = 0; i < ballCount; i++) {
    const ball = RigidBodyDesc.dynamic().setTranslation(random() * 4 - 2, 1 + i, random() * 0.2 - 0.1);
    handles.push(add(ball, ColliderDesc.ball(0.25 + random() * 0.2)));
  }
  for (const x of [-3.25, 3.25]) {
    handles.push(add(RigidBodyDesc.fixed().setTranslation(x, 2, 0), ColliderDesc.cuboid(0.25, 2, 20)));
  }
  return { world, handles };
}

/**
 * A linear congruential generator of numbers from 0 to 1, started from every digit of the seed.
 * @param {number | bigint} seed
 * @returns {() => number}
 */
function generator(seed) {
  let state = 0;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  for (const digit of Buffer.from(String(seed))) {
    state ^= digit;
    next();
  }
  return next;
}

// A Rapier world, stepped and hashed as four.js does it.
//
// The 2D package is used through the 3D package's types. It ignores a z that it
// is given, and readBody handles the places where its answers differ.

import { quantizedChecksum } from "replayd";
import { packSnapshot, unpackSnapshot } from "./fourjs.mjs";
import { buildScene } from "./scene.mjs";

/** @typedef {import("./scene.mjs").Rapier} Rapier */
/** @typedef {import("./scene.mjs").World} World */
/** @typedef {import("replayd").Shape} Shape */
/** @typedef {import("./fourjs.mjs").Manifest} Manifest */
/** @typedef {import("@dimforge/rapier3d-compat").RigidBody} RigidBody */
/** @typedef {{x: number, y: number, z: number}} Vector */
/** @typedef {Vector & {w: number}} Quaternion */
/** @typedef {{position: Vector, rotation: Quaternion, linearVelocity: Vector, angularVelocity: Vector}} Motion */
/** @typedef {{world: World, manifest: Manifest, bodies: Map<string, RigidBody>}} Scene */

const colors = { fixed: "#8a8f98", awake: "#3d8bdb", asleep: "#7fa3c7" };

export class Simulation {
  #rapier;
  #dimensions;
  #timestep = 0;
  /** @type {Scene | undefined} */
  #current;
  /**
   * This step's impulses. Rapier adds in float32, so one sum for each body is not the same as one call for each input.
   * @type {Map<RigidBody, Vector>}
   */
  #impulses = new Map();

  /**
   * @param {2 | 3} dimensions
   * @returns {Promise<Simulation>}
   */
  static async load(dimensions) {
    /** @type {unknown} */
    const module = await (dimensions === 3 ? import("@dimforge/rapier3d-compat") : import("@dimforge/rapier2d-compat"));
    const rapier = /** @type {Rapier} */ (module);
    // This version warns about the way that it calls its own loader.
    const warn = console.warn;
    console.warn = () => {};
    await rapier.init().finally(() => (console.warn = warn));
    return new Simulation(rapier, dimensions);
  }

  /**
   * @param {Rapier} rapier
   * @param {2 | 3} dimensions
   */
  constructor(rapier, dimensions) {
    this.#rapier = rapier;
    this.#dimensions = dimensions;
    this.name = `rapier${dimensions}d`;
    this.version = rapier.version();
  }

  /** @returns {Scene} */
  get #scene() {
    if (!this.#current) throw new Error('there is no world yet: "reset" comes first');
    return this.#current;
  }

  /**
   * @param {World} world
   * @param {Manifest} manifest
   */
  #adopt(world, manifest) {
    const bodies = nameBodies(world, manifest);
    this.#current?.world.free();
    this.#current = { world, manifest, bodies };
    this.#impulses.clear();
  }

  /** @param {import("replayd").Setup} setup */
  reset({ fixedDeltaTime, seed = 0 }) {
    const { world, handles } = buildScene(this.#rapier, seed);
    this.#adopt(world, { bodies: handles.map((handle, i) => [i + 1, handle]) });
    this.#timestep = fixedDeltaTime;
  }

  /** @param {unknown} payload Like {body: "ball-0", impulse: [x, y, z]}, where z is optional. */
  applyInput(payload) {
    const { body, impulse } = readPush(payload, this.#scene.bodies);
    const sum = this.#impulses.get(body) ?? { x: 0, y: 0, z: 0 };
    this.#impulses.set(body, { x: sum.x + impulse.x, y: sum.y + impulse.y, z: sum.z + impulse.z });
  }

  step() {
    const { world, bodies } = this.#scene;
    // Bodies join Rapier's active set in the order that they are woken.
    for (const body of bodies.values()) {
      const sum = this.#impulses.get(body);
      if (sum && (sum.x !== 0 || sum.y !== 0 || sum.z !== 0)) body.applyImpulse(sum, true);
    }
    this.#impulses.clear();
    world.timestep = this.#timestep;
    world.step();
  }

  /** @returns {number} */
  checksum() {
    const values = [];
    for (const body of this.#scene.bodies.values()) {
      const { position: p, rotation: r, linearVelocity: v, angularVelocity: w } = readBody(body);
      values.push(p.x, p.y, p.z, r.x, r.y, r.z, r.w, v.x, v.y, v.z, w.x, w.y, w.z);
    }
    return quantizedChecksum(values);
  }

  /** @returns {Buffer} */
  snapshot() {
    return packSnapshot(this.#dimensions, this.#scene.manifest, this.#scene.world.takeSnapshot());
  }

  /** @param {Uint8Array} snapshot */
  restore(snapshot) {
    if (!this.#current) throw new Error('there is no time step yet: "reset" comes first');
    const { manifest, world: bytes } = unpackSnapshot(this.#dimensions, Buffer.from(snapshot));
    const world = this.#rapier.World.restoreSnapshot(bytes);
    if (!world) throw new Error(`Rapier ${this.version} cannot read the snapshot`);
    this.#adopt(world, manifest);
  }

  /** @returns {{bodies: (Motion & {id: string, sleeping: boolean})[]}} */
  state() {
    return {
      bodies: Array.from(this.#scene.bodies, ([id, body]) => ({ id, ...readBody(body), sleeping: body.isSleeping() })),
    };
  }

  /**
   * Draws balls and boxes. A 3D world is seen along its z axis.
   * @returns {Shape[]}
   */
  draw() {
    /** @type {Shape[]} */
    const shapes = [];
    for (const [id, body] of this.#scene.bodies) {
      const color = body.isFixed() ? colors.fixed : body.isSleeping() ? colors.asleep : colors.awake;
      for (let i = 0; i < body.numColliders(); i++) {
        const collider = body.collider(i);
        const { x, y } = collider.translation();
        const common = { x, y, color, entity: `bodies[id=${JSON.stringify(id)}]` };
        if (collider.shapeType() === this.#rapier.ShapeType.Ball) {
          shapes.push({ kind: "circle", radius: collider.radius(), ...common });
        } else if (collider.shapeType() === this.#rapier.ShapeType.Cuboid) {
          const half = collider.halfExtents();
          shapes.push({
            kind: "rect",
            width: 2 * half.x,
            height: 2 * half.y,
            angle: angleAboutZ(collider.rotation()),
            ...common,
          });
        }
      }
    }
    return shapes;
  }
}

/**
 * Recordings name bodies in their inputs but nowhere else. By their convention
 * the ground comes first, and ball-N is the entry N + 1.
 * @param {World} world
 * @param {Manifest} manifest
 * @returns {Map<string, RigidBody>}
 */
function nameBodies(world, manifest) {
  let walls = 0;
  return new Map(
    manifest.bodies.map(([id, handle], index) => {
      const body = world.getRigidBody(handle);
      if (!body) throw new Error(`the snapshot lists a body, ${id}, that is not in its world`);
      return [index === 0 ? "ground" : body.isFixed() ? `wall-${walls++}` : `ball-${index - 1}`, body];
    }),
  );
}

/**
 * @param {unknown} payload
 * @param {Map<string, RigidBody>} bodies
 * @returns {{body: RigidBody, impulse: Vector}}
 */
function readPush(payload, bodies) {
  const { body: name, impulse } = /** @type {{body?: unknown, impulse?: unknown}} */ (payload ?? {});
  if (
    typeof name !== "string" ||
    !Array.isArray(impulse) ||
    ![2, 3].includes(impulse.length) ||
    !impulse.every(Number.isFinite)
  ) {
    throw new Error(`an input is like {"body":"ball-0","impulse":[1,2]}, not ${JSON.stringify(payload)}`);
  }
  const body = bodies.get(name);
  if (!body) throw new Error(`no body is named ${JSON.stringify(name)}`);
  const [x, y, z = 0] = impulse;
  return { body, impulse: { x, y, z } };
}

/**
 * Reads a body as three-dimensional, whichever it is.
 * @param {RigidBody} body
 * @returns {Motion}
 */
function readBody(body) {
  const turn = /** @type {Quaternion | number} */ (body.rotation());
  const spin = /** @type {Vector | number} */ (body.angvel());
  return {
    position: vector(body.translation()),
    rotation:
      typeof turn === "number"
        ? { x: 0, y: 0, z: Math.sin(turn / 2), w: Math.cos(turn / 2) }
        : { ...vector(turn), w: turn.w },
    linearVelocity: vector(body.linvel()),
    angularVelocity: typeof spin === "number" ? { x: 0, y: 0, z: spin } : vector(spin),
  };
}

/**
 * @param {{x: number, y: number, z?: number}} from
 * @returns {Vector}
 */
function vector({ x, y, z = 0 }) {
  return { x, y, z };
}

/**
 * @param {Quaternion | number} turn
 * @returns {number}
 */
function angleAboutZ(turn) {
  if (typeof turn === "number") return turn;
  const { x, y, z, w } = turn;
  return Math.atan2(2 * (x * y + z * w), 1 - 2 * (y * y + z * z));
}

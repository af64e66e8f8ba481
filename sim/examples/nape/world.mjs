// A nape space made from a snapshot of nape-js 3. Version 1.0.0 of the engine has no snapshots, so this
// reads the part of that layout which plain scenes use, and refuses the rest.

import { nape } from "./engine.mjs";

const { Vec2 } = nape.geom;
const bodyTypes = [
  undefined,
  nape.phys.BodyType.get_STATIC(),
  nape.phys.BodyType.get_DYNAMIC(),
  nape.phys.BodyType.get_KINEMATIC(),
];
const [circle, polygon] = [0, 1];
const fixed = 1; // The mode of a mass or inertia that was set, not derived from the shapes.

class Cursor {
  offset = 0;

  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** @param {number} size In bytes. */
  unsigned(size) {
    return this.bytes.readUIntLE((this.offset += size) - size, size);
  }

  /** @param {number} count */
  floats(count) {
    return Array.from({ length: count }, () => this.bytes.readDoubleLE((this.offset += 8) - 8));
  }
}

/** @type {(ok: boolean, what: string) => void} */
function supports(ok, what) {
  if (!ok) throw new Error(`this example cannot restore ${what}`);
}

/** @type {(body: any) => number[]} In the order of a snapshot. */
export function motion(body) {
  const [position, velocity] = [body.get_position(), body.get_velocity()];
  return [
    position.get_x(),
    position.get_y(),
    body.get_rotation(),
    velocity.get_x(),
    velocity.get_y(),
    body.get_angularVel(),
  ];
}

export class World {
  /** @type {any} */
  space;
  /** @type {any[]} The bodies that move, lightest first. A snapshot keeps no names, so mass stands in for one. */
  bodies;
  #bytes;
  /** @type {Map<any, number>} Where each body's motion is in the bytes. */
  #offsets = new Map();

  /** @param {Uint8Array} snapshot */
  constructor(snapshot) {
    const from = new Cursor((this.#bytes = Buffer.from(snapshot)));
    supports(
      this.#bytes.toString("latin1", 0, (from.offset = 6)) === "EPAN\x02\x00",
      "anything but a nape-js snapshot of version 2",
    );
    const count = from.unsigned(4);
    supports(from.unsigned(4) + from.unsigned(4) === 0, "constraints or compounds");
    const [gravityX, gravityY, linearDrag, angularDrag] = from.floats(4);
    const [sortContacts, , usesTree] = [from.unsigned(1), from.unsigned(1), from.unsigned(1)];
    const { Broadphase, Space } = nape.space;
    this.space = new Space(
      new Vec2(gravityX, gravityY),
      usesTree ? Broadphase.get_DYNAMIC_AABB_TREE() : Broadphase.get_SWEEP_AND_PRUNE(),
    );
    this.space.set_worldLinearDrag(linearDrag);
    this.space.set_worldAngularDrag(angularDrag);
    this.space.set_sortContacts(sortContacts !== 0);
    for (let i = 0; i < count; i++) {
      const offset = from.offset + 1;
      const body = readBody(from);
      body.set_space(this.space);
      if (!body.isStatic()) this.#offsets.set(body, offset);
    }
    this.bodies = [...this.#offsets.keys()].sort((a, b) => a.get_mass() - b.get_mass());
  }

  /** Nothing but motion changes in this example, so a snapshot is the first one with that brought up to date. */
  snapshot() {
    const bytes = Buffer.from(this.#bytes);
    for (const [body, offset] of this.#offsets) {
      motion(body).forEach((value, i) => bytes.writeDoubleLE(value, offset + 8 * i));
    }
    return bytes;
  }
}

/** @type {(from: Cursor) => any} */
function readBody(from) {
  const type = bodyTypes[from.unsigned(1)];
  supports(type !== undefined, "a body of unknown type");
  const [x, y, rotation, velocityX, velocityY, spin, ...extras] = from.floats(14);
  supports(extras.every((value) => value === 0), "forces, or kinematic or surface velocities");
  const body = new nape.phys.Body(type, new Vec2(x, y));
  body.set_rotation(rotation);
  if (!body.isStatic()) {
    body.set_velocity(new Vec2(velocityX, velocityY));
    body.set_angularVel(spin);
  }
  const [mass, inertia, gravityMass] = [0, 1, 2].map(() => ({ mode: from.unsigned(1), value: from.floats(1)[0] }));
  if (mass.mode === fixed) body.set_mass(mass.value);
  if (inertia.mode === fixed) body.set_inertia(inertia.value);
  supports(gravityMass.mode === 0, "a gravitational mass");
  const flags = from.unsigned(1);
  ["set_allowMovement", "set_allowRotation", "set_isBullet"].forEach((setter, bit) =>
    body[setter](((flags >> bit) & 1) === 1),
  );
  for (let left = from.unsigned(2); left > 0; left--) readShape(from).set_body(body);
  return body;
}

/** @type {(from: Cursor) => any} */
function readShape(from) {
  const kind = from.unsigned(1);
  supports(kind === circle || kind === polygon, "shapes other than circles and polygons");
  const point = () => new Vec2(...from.floats(2));
  const outline = kind === circle ? [...from.floats(1), point()] : [Array.from({ length: from.unsigned(2) }, point)];
  const material = new nape.phys.Material(...from.floats(5));
  const filter = new nape.dynamics.InteractionFilter(...Array.from({ length: 6 }, () => from.unsigned(4) | 0));
  supports(from.unsigned(1) === 0, "sensors or fluids");
  return new (kind === circle ? nape.shape.Circle : nape.shape.Polygon)(...outline, material, filter);
}

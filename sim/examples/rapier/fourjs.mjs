// The snapshot layout that four.js recordings use.

/**
 * What a snapshot says beside Rapier's own bytes. Each body is its id, its
 * Rapier handle, and then more that only four.js reads. They are hashed in this order.
 * @typedef {{bodies: [number, number, ...unknown[]][]}} Manifest
 */

// A tag of 4 letters, then three uint32: version, manifest length, world length.
const headerSize = 16;
const envelopeVersion = 2;

/**
 * @param {2 | 3} dimensions
 * @param {Manifest} manifest
 * @param {Uint8Array} world
 * @returns {Buffer}
 */
export function packSnapshot(dimensions, manifest, world) {
  const text = Buffer.from(JSON.stringify(manifest));
  const header = Buffer.alloc(headerSize);
  header.write(`F4R${dimensions}`);
  header.writeUInt32LE(envelopeVersion, 4);
  header.writeUInt32LE(text.length, 8);
  header.writeUInt32LE(world.length, 12);
  return Buffer.concat([header, text, world]);
}

/**
 * @param {2 | 3} dimensions
 * @param {Buffer} snapshot
 * @returns {{manifest: Manifest, world: Uint8Array}}
 */
export function unpackSnapshot(dimensions, snapshot) {
  if (snapshot.length < headerSize || snapshot.toString("latin1", 0, 4) !== `F4R${dimensions}`) {
    throw new Error(`this is not a snapshot of a ${dimensions}D Rapier world`);
  }
  const version = snapshot.readUInt32LE(4);
  if (version !== envelopeVersion) throw new Error(`the snapshot has version ${version}, not ${envelopeVersion}`);
  const worldStart = headerSize + snapshot.readUInt32LE(8);
  const size = worldStart + snapshot.readUInt32LE(12);
  if (snapshot.length !== size) {
    throw new Error(`the snapshot has ${snapshot.length} bytes, but its header says ${size}`);
  }
  const manifest = JSON.parse(snapshot.toString("utf8", headerSize, worldStart));
  if (!Array.isArray(manifest?.bodies)) throw new Error("the snapshot does not list its bodies");
  return { manifest, world: snapshot.subarray(worldStart) };
}

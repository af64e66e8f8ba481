// The checksum and the snapshot layout that four.js recordings use.

/**
 * 32-bit FNV-1a over each value in millionths, as a little-endian int64.
 * @param {number[]} values
 * @returns {number}
 */
export function quantizedChecksum(values) {
  let hash = 0x811c9dc5;
  for (const value of values) {
    const millionths = Math.round(value * 1e6);
    if (!Number.isSafeInteger(millionths)) throw new Error(`the quantised checksum cannot hold the value ${value}`);
    for (const word of [millionths >>> 0, Math.floor(millionths / 2 ** 32)]) {
      for (let shift = 0; shift < 32; shift += 8) hash = Math.imul(hash ^ ((word >>> shift) & 0xff), 0x01000193);
    }
  }
  return hash >>> 0;
}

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
  if (snapshot.length !== size) throw new Error(`the snapshot has ${snapshot.length} bytes, but its header says ${size}`);
  const manifest = JSON.parse(snapshot.toString("utf8", headerSize, worldStart));
  if (!Array.isArray(manifest?.bodies)) throw new Error("the snapshot does not list its bodies");
  return { manifest, world: snapshot.subarray(worldStart) };
}

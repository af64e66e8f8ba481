// XXH3-64 with the default secret and seed 0, after the xxHash specification.
// Short inputs take a bounded number of BigInt operations. Long ones loop on plain numbers.

const secretDigits =
  "b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671f" +
  "cb79e64eccc0e578825ad07dccff7221b8084674f743248ee03590e6813a264c" +
  "3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8" +
  "a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364" +
  "eac5ac8334d3ebc3c581a0fffa1363eb170ddd51b7f0da49d316552629d4689e" +
  "2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e";
const secret = new DataView(Uint8Array.from({ length: 192 }, (_, i) => parseInt(secretDigits.slice(2 * i, 2 * i + 2), 16)).buffer);

const prime32 = 0x9e3779b1;
const prime1 = 0x9e3779b185ebca87n;
const prime2 = 0xc2b2ae3d27d4eb4fn;
const prime3 = 0x165667b19e3779f9n;
const firstLanes = [0xc2b2ae3dn, prime1, prime2, prime3, 0x85ebca77c2b2ae63n, 0x85ebca77n, 0x27d4eb2f165667c5n, BigInt(prime32)];
const firstHalves = Float64Array.from(firstLanes.flatMap((lane) => [Number(lane & 0xffffffffn), Number(lane >> 32n)]));

const stripeSize = 64;
const stripesPerBlock = 16;

/** @type {(x: bigint) => bigint} */
const wrap = (x) => BigInt.asUintN(64, x);
/** @type {(view: DataView, at: number) => bigint} */
const read64 = (view, at) => view.getBigUint64(at, true);
/** @type {(x: bigint, by: bigint) => bigint} */
const rotate = (x, by) => wrap(x << by) | (x >> (64n - by));

/**
 * Hashes the first `length` bytes of a view.
 * @param {DataView} data
 * @param {number} length
 * @returns {bigint}
 */
export function xxh3(data, length) {
  if (length > 240) return hashLong(data, length);
  if (length > 16) return hashMedium(data, length);
  if (length > 8) {
    const low = read64(secret, 24) ^ read64(secret, 32) ^ read64(data, 0);
    const high = read64(secret, 40) ^ read64(secret, 48) ^ read64(data, length - 8);
    const lowSwapped = secret.getBigUint64(24) ^ secret.getBigUint64(32) ^ data.getBigUint64(0);
    return avalanche(BigInt(length) + lowSwapped + high + foldedProduct(low, high));
  }
  if (length > 3) {
    const ends = (BigInt(data.getUint32(0, true)) << 32n) | BigInt(data.getUint32(length - 4, true));
    let x = read64(secret, 8) ^ read64(secret, 16) ^ ends;
    x = wrap((x ^ rotate(x, 49n) ^ rotate(x, 24n)) * 0x9fb21c651e98df25n);
    x = wrap((x ^ ((x >> 35n) + BigInt(length))) * 0x9fb21c651e98df25n);
    return x ^ (x >> 28n);
  }
  let x = read64(secret, 56) ^ read64(secret, 64);
  if (length > 0) {
    const packed = data.getUint8(length - 1) | (length << 8) | (data.getUint8(0) << 16) | (data.getUint8(length >> 1) << 24);
    x = BigInt((secret.getInt32(0, true) ^ secret.getInt32(4, true) ^ packed) >>> 0);
  }
  x = wrap((x ^ (x >> 33n)) * prime2);
  x = wrap((x ^ (x >> 29n)) * prime3);
  return x ^ (x >> 32n);
}

/** @type {(a: bigint, b: bigint) => bigint} */
function foldedProduct(a, b) {
  const product = a * b;
  return wrap(product) ^ (product >> 64n);
}

/** @type {(sum: bigint) => bigint} */
function avalanche(sum) {
  let x = wrap(sum);
  x = wrap((x ^ (x >> 37n)) * 0x165667919e3779f9n);
  return x ^ (x >> 32n);
}

/** @type {(data: DataView, at: number, key: number) => bigint} */
function mix(data, at, key) {
  return foldedProduct(read64(data, at) ^ read64(secret, key), read64(data, at + 8) ^ read64(secret, key + 8));
}

/** @type {(data: DataView, length: number) => bigint} */
function hashMedium(data, length) {
  let sum = BigInt(length) * prime1;
  if (length <= 128) {
    for (let i = 0; i <= (length - 1) >> 5; i++) sum += mix(data, 16 * i, 32 * i) + mix(data, length - 16 * (i + 1), 32 * i + 16);
    return avalanche(sum);
  }
  for (let i = 0; i < 8; i++) sum += mix(data, 16 * i, 16 * i);
  sum = avalanche(sum);
  for (let i = 8; i < length >> 4; i++) sum += mix(data, 16 * i, 16 * (i - 8) + 3);
  return avalanche(sum + mix(data, length - 16, 119));
}

// The low and high half of each of the eight lanes. A float64 holds a whole
// block's sum exactly, so carries wait until the block ends.
const halves = new Float64Array(16);

/** @type {(data: DataView, length: number) => bigint} */
function hashLong(data, length) {
  halves.set(firstHalves);
  const stripes = Math.floor((length - 1) / stripeSize);
  for (let stripe = 0; stripe < stripes; stripe++) {
    const inBlock = stripe % stripesPerBlock;
    accumulate(data, stripe * stripeSize, inBlock * 8);
    if (inBlock === stripesPerBlock - 1) scramble();
  }
  accumulate(data, length - stripeSize, 121);

  /** @type {(i: number) => bigint} */
  const keyedLane = (i) => wrap(BigInt(halves[2 * i]) + (BigInt(halves[2 * i + 1]) << 32n)) ^ read64(secret, 11 + 8 * i);
  let sum = BigInt(length) * prime1;
  for (let i = 0; i < 8; i += 2) sum += foldedProduct(keyedLane(i), keyedLane(i + 1));
  return avalanche(sum);
}

/**
 * The high 32 bits of a * b, given the low 32. The float product is off by far less than the rounding removes.
 * @type {(a: number, b: number, low: number) => number}
 */
const productHigh = (a, b, low) => Math.floor((a * b - low) * 2 ** -32 + 0.5);

/** @type {(data: DataView, at: number, key: number) => void} */
function accumulate(data, at, key) {
  for (let i = 0; i < 16; i += 2) {
    const low = data.getUint32(at + 4 * i, true);
    const high = data.getUint32(at + 4 * i + 4, true);
    const a = (low ^ secret.getInt32(key + 4 * i, true)) >>> 0;
    const b = (high ^ secret.getInt32(key + 4 * i + 4, true)) >>> 0;
    const productLow = Math.imul(a, b) >>> 0;
    halves[i] += productLow;
    halves[i + 1] += productHigh(a, b, productLow);
    halves[i ^ 2] += low;
    halves[(i ^ 2) + 1] += high;
  }
}

function scramble() {
  for (let i = 0; i < 16; i += 2) {
    const high = (halves[i + 1] + Math.floor(halves[i] / 2 ** 32)) >>> 0;
    const a = (halves[i] ^ (high >>> 15) ^ secret.getInt32(128 + 4 * i, true)) >>> 0;
    const b = high ^ secret.getInt32(132 + 4 * i, true);
    halves[i] = Math.imul(a, prime32) >>> 0;
    halves[i + 1] = productHigh(a, prime32, halves[i]) + (Math.imul(b, prime32) >>> 0);
  }
}

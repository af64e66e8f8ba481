import assert from "node:assert/strict";
import { test } from "node:test";
import { Hasher, quantizedChecksum } from "replayd";
import { checksumJSON } from "../src/target.js";
import { corpusJSON, needsCorpus } from "../testdata/corpus.js";

// node_test.go compares the Hasher with Go's at every length.
test("a reset hasher gives the XXH3 of nothing", () => {
  assert.equal(new Hasher().bytes(new Uint8Array(5000)).reset().sum(), 0x2d06800538d394c2n);
});

test("all NaNs hash alike, and the two zeros do not", () => {
  const [otherNaN] = new Float64Array(new BigUint64Array([0xfff8000000000123n]).buffer);
  assert.equal(new Hasher().float64(otherNaN).float32(otherNaN).sum(), new Hasher().float64(NaN).float32(NaN).sum());
  assert.notEqual(new Hasher().float64(0).sum(), new Hasher().float64(-0).sum());
});

test("a value that would be hashed as another is refused", () => {
  const bad = { float64: undefined, float32: "1", uint32: 2 ** 32, int: 0.5, uint64: 2n ** 64n, bool: 1, bytes: [1], text: null };
  for (const [method, value] of Object.entries(bad)) assert.throws(() => new Hasher()[method](value), TypeError, method);
});

test("the forms of a checksum", () => {
  for (const same of [0xfffffffe, -2, 0xfffffffen, "0xFFFFFFFE", "fffffffe"]) assert.equal(checksumJSON(same), '"00000000fffffffe"');
  for (const bad of [0.5, 2 ** 53, 2n ** 64n, "xyz", "", undefined]) assert.throws(() => checksumJSON(bad), TypeError);
});

test("the quantised checksum rounds ties upward", () => {
  assert.equal(quantizedChecksum([]), 0x811c9dc5);
  assert.equal(quantizedChecksum([-1.5e-6]), quantizedChecksum([-1e-6]));
  assert.throws(() => quantizedChecksum([1, NaN]), /value 1 is NaN/);
});

test("the quantised checksum's vectors", needsCorpus, () => {
  const { cases } = corpusJSON("vectors/hashfloats.json");
  assert.ok(cases.length > 0);
  for (const { values, hash, error } of cases) {
    if (error) assert.throws(() => quantizedChecksum(values.map(Number)), RangeError);
    else assert.equal(quantizedChecksum(values.map(Number)), hash);
  }
});

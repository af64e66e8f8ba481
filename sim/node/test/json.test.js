import assert from "node:assert/strict";
import { test } from "node:test";
import { stringifyExact, stringifyState } from "../src/json.js";

test("a state loses nothing", () => {
  const shared = { a: 1 };
  for (const [state, text] of [
    [[-0, NaN, Infinity, -Infinity, 5e-324, -(2n ** 64n)], '[-0,"NaN","Infinity","-Infinity",5e-324,-18446744073709551616]'],
    [new Map([["b", -0], [1n, new Set([2])]]), '[{"id":"b","value":-0},{"id":1,"value":[{"id":2}]}]'],
    [new Set([{ id: 7 }]), '[{"id":7}]'],
    [[new Float32Array([0.1, -0]), new BigUint64Array([2n ** 63n]), Buffer.from([1])], "[[0.10000000149011612,-0],[9223372036854775808],[1]]"],
    [new DataView(new Uint8Array([1, 2, 3]).buffer, 1), "[2,3]"],
    [{ gone: undefined, method() {}, own: { toJSON: () => -0 }, twice: [shared, shared, undefined] }, '{"own":-0,"twice":[{"a":1},{"a":1},null]}'],
  ]) {
    assert.equal(stringifyState(state), text);
  }
});

test("a cycle is named by its path", () => {
  const world = { bodies: [{}] };
  world.bodies[0].world = world;
  assert.throws(() => stringifyState(world), /the state, at bodies\[0\]\.world, refers to an object that contains it; copy out/);
});

test("an exact value comes back from JSON.parse, or is refused", () => {
  const value = { x: -0, list: [1e21, null, "\ud800\n"] };
  assert.deepEqual(JSON.parse(stringifyExact(value, "it")), value);
  for (const bad of [NaN, 1n, [undefined], () => {}, new Map(), new Date(), new Float32Array(1), Symbol("s")]) {
    assert.throws(() => stringifyExact({ a: bad }, "it"), /^TypeError: it, at a.* which JSON would not bring back/);
  }
});

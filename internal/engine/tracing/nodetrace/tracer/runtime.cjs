// Takes the calls of rewritten code and of trace points, and does what the plan says.
//
// A game makes millions of these calls a second. So each site has a mark that says what to do with it, which is
// looked up in the plan at the site's first pass. Digests are taken of whole runs, and have a short path of their own.

"use strict";

const { Events } = require("./events.cjs");
const { mostSites } = require("./modules.cjs");
const { Registry } = require("./registry.cjs");
const { gameStack } = require("./stacks.cjs");
const { anyObject, encode, float, halves, replacementIn, store, types } = require("./values.cjs");

/** @import { Frame } from "./describe.cjs" */

/**
 * @typedef {object} Plan
 * @property {"off" | "events" | "digests"} mode
 * @property {number} limit
 * @property {string[]} [only]
 * @property {Record<string, string>} [replace]
 * @property {string[]} [skip]
 * @property {{id: string, pass: number}[]} [stacks]
 */

/**
 * What the plan wants of a site whose passes must be counted.
 * @typedef {{id: string, mark: number, passes: number, replacements?: Buffer, isSkipped: boolean}} Treatment
 */

const unmarked = 0;
const ignored = 1;
const summed = 2;
const recorded = 3;
const treated = 4;
const noSite = 5;
const marksOfModes = { off: ignored, digests: summed, events: recorded };

const registry = new Registry();
const marks = new Uint8Array(mostSites);
const sums = new Int32Array(mostSites);
/** Holds that mark, or one that no site has while tracing is paused. */
const summing = Uint8Array.of(summed);

/** @type {Plan} */
let plan;
/** @type {Set<string> | undefined} */
let only;
/** @type {Events} */
let events;
/** @type {Map<number, Treatment>} */
const treatments = new Map();
/** @type {(Frame[] | null)[] | undefined} */
let stacks;
/** @type {unknown} */
let lastReplacement;

/**
 * Does all that a pass can need.
 * @param {number} site
 * @param {number} type Of the value that was encoded last.
 * @returns {any} Nothing, or else the game's new value. For a statement that is skipped, it is false.
 */
function pass(site, type) {
  if (marks[site] === unmarked) markSite(site);
  if (summing[0] === noSite || marks[site] === ignored) return undefined;
  const treatment = marks[site] === treated ? treatments.get(site) : undefined;
  const mark = treatment ? treatment.mark : marks[site];
  if (mark === summed) addToSum(site, halves[0], halves[1]);
  else if (mark === recorded) events.add(site, type);
  return treatment && treat(treatment, type);
}

/** @param {number} site */
function markSite(site) {
  const mark = marksOfModes[plan.mode];
  marks[site] = mark;
  if (!only && !plan.replace && !plan.skip && !plan.stacks) return;
  const id = registry.idOf(site);
  if (only && !only.has(id)) marks[site] = ignored;
  const encoded = plan.replace?.[id];
  const isSkipped = plan.skip?.includes(id) ?? false;
  if (encoded === undefined && !isSkipped && !plan.stacks?.some((wanted) => wanted.id === id)) return;
  const replacements = encoded === undefined ? undefined : Buffer.from(encoded, "base64");
  treatments.set(site, { id, mark: marks[site], passes: 0, replacements, isSkipped });
  marks[site] = treated;
}

/** @type {(treatment: Treatment, type: number) => unknown} */
function treat(treatment, type) {
  const index = treatment.passes++;
  plan.stacks?.forEach(({ id, pass: wanted }, at) => {
    if (stacks && id === treatment.id && wanted === index) stacks[at] = gameStack(registry.modules);
  });
  if (type === types.none) return treatment.isSkipped ? false : undefined;
  return treatment.replacements && replacementIn(treatment.replacements, index, type);
}

/**
 * The result depends on the order of the values, since a fault may only swap two. It is never 0, which means no pass.
 * @type {(site: number, low: number, high: number) => void}
 */
function addToSum(site, low, high) {
  const mixed = Math.imul((sums[site] + low) ^ Math.imul(high ^ (high >>> 16), 0x85ebca6b), 0x9e3779b1);
  sums[site] = ((mixed ^ (mixed >>> 15)) + 1) | 0 || 1;
}

/** @type {(site: number, value: any) => any} */
function passValue(site, value) {
  if (marks[site] === summing[0]) {
    if (typeof value === "number" && value === value) {
      float[0] = value;
      addToSum(site, halves[0], halves[1]);
      return value;
    }
    if (typeof value === "object" && value !== null) {
      addToSum(site, anyObject, 0);
      return value;
    }
  }
  return pass(site, encode(value)) ?? value;
}

/** @type {(site: number, value: unknown) => boolean} */
function passTest(site, value) {
  if (marks[site] !== summing[0]) return pass(site, encode(!!value)) ?? !!value;
  addToSum(site, value ? 1 : 0, 0);
  return !!value;
}

/** @type {(site: number) => boolean} */
function passStatement(site) {
  if (marks[site] !== summing[0]) return pass(site, store(types.none, 0, 0)) ?? true;
  sums[site]++;
  return true;
}

/** @type {(site: number, value: any, change: number) => boolean} */
function passUpdate(site, value, change) {
  const left = change === 0 ? value : value + (typeof value === "bigint" ? BigInt(change) : change);
  const given = passValue(site, left);
  if (Object.is(given, left)) return false;
  lastReplacement = given;
  return true;
}

/** What rewritten code calls. The change is what `x++` or `x--` has added to the value that it gives. */
const globals = {
  $rdRuns: passStatement,
  $rdValue: passValue,
  $rdTest: passTest,
  $rdReplaces: passUpdate,
  $rdReplacement: () => lastReplacement,
  /** @type {(site: number, value: unknown, change: number) => unknown} */
  $rdResult(site, value, change) {
    passUpdate(site, value, change);
    return value;
  },
};

/** What the SDK calls. */
const tracer = {
  /** @param {boolean} isPaused */
  setPaused(isPaused) {
    summing[0] = isPaused ? noSite : summed;
  },

  endStep() {
    if (plan.mode === "events") events.endStep();
  },

  /**
   * @param {string} label
   * @param {number | bigint} value A BigInt, for a whole number.
   * @param {() => Frame[]} findFrames
   * @returns {number | bigint}
   */
  point(label, value, findFrames) {
    const id = `point:${label}`;
    if (plan.mode === "events" && (!only || only.has(id))) {
      const frames = findFrames();
      const placeID = `place:${JSON.stringify([label, frames])}`;
      const place = registry.numberOfPoint({ id: placeID, kind: "place", label, frames });
      events.add(place, store(types.none, 0, 0));
    }
    return passValue(registry.numberOfPoint({ id, kind: "point", label }), value);
  },

  /** @param {Plan} next */
  startTrace(next) {
    if (!Object.hasOwn(marksOfModes, next.mode)) throw new Error(`there is no mode ${JSON.stringify(next.mode)}`);
    plan = next;
    only = next.only && new Set(next.only);
    events = new Events(next.limit, (site) => registry.idOf(site));
    stacks = next.stacks?.map(() => null);
    treatments.clear();
    marks.fill(unmarked, 0, registry.count);
    sums.fill(0, 0, registry.count);
  },

  readTrace() {
    for (let site = 0, { count } = registry; site < count; site++) {
      if (sums[site] !== 0) events.add(site, store(types.hash, sums[site], 0));
      sums[site] = 0;
    }
    return { ...events.read(), stacks };
  },

  traceSites: () => ({ sites: registry.describe() }),
};

module.exports = { globals, registry, tracer };

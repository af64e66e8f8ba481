// Named actions in place of devices: how live input becomes payloads, and what the game reads.

import { describe } from "./checks.js";
import { isActionEvent, valueOf } from "./held.js";
import { stringifyState } from "./json.js";

/** @import { ActionEvent } from "./held.js" */
/** @typedef {{value: number, justPressed?: boolean, justReleased?: boolean}} SavedAction */

const smallestAxisMove = 1e-6;

/** Looks at live input once a step, and gives payloads for what has changed. */
export class ActionRecorder {
  #actions;

  /**
   * A step's payloads are in the order declared, buttons first, except that names which are whole
   * numbers come before all others. A name in both lists is an axis.
   * @param {{buttons?: string[], axes?: string[]}} names
   */
  constructor({ buttons = [], axes = [] }) {
    const names = [...buttons, ...axes];
    if (names.some((name) => typeof name !== "string" || name === "")) {
      throw new TypeError("an action's name is a string that is not empty");
    }
    const ordered = Object.keys(Object.fromEntries(names.map((name) => [name, true])));
    this.#actions = ordered.map((name) => ({ name, isAxis: axes.includes(name), written: 0 }));
  }

  /**
   * Returns the step's payloads. A value that is not finite is an error, and changes nothing.
   * @param {(action: string) => number | boolean | undefined} live Gives an action's value; undefined is 0.
   * @returns {ActionEvent[]}
   */
  poll(live) {
    const values = this.#actions.map(({ name }) => {
      const value = live(name) ?? 0;
      if (typeof value !== "boolean" && !Number.isFinite(value)) {
        throw new RangeError(`the action ${describe(name)} has the value ${describe(value)}`);
      }
      return Number(value);
    });
    /** @type {ActionEvent[]} */
    const events = [];
    for (const [i, action] of this.#actions.entries()) {
      const value = action.isAxis ? values[i] : Number(values[i] !== 0);
      if (Math.abs(value - action.written) < smallestAxisMove) continue;
      action.written = value;
      events.push(
        action.isAxis
          ? { kind: "axis", action: action.name, value }
          : { kind: value ? "press" : "release", action: action.name },
      );
    }
    return events;
  }
}

/** The actions as game code sees them. It is part of the simulation: put it in the snapshot and the checksum. */
export class ActionState {
  /**
   * Only those that are held or have an edge.
   * @type {Map<string, SavedAction>}
   */
  #actions = new Map();

  /** @param {Record<string, SavedAction>} [saved] What toJSON gave. */
  constructor(saved = {}) {
    for (const [name, action] of Object.entries(saved)) {
      if (!Number.isFinite(action?.value)) throw new TypeError(`the saved action ${describe(name)} has no value`);
      this.#set(name, action.value, action.justPressed, action.justReleased);
    }
  }

  /** @param {unknown} payload One that repeats an action's value changes nothing. */
  applyInput(payload) {
    if (!isActionEvent(payload)) {
      const shapes =
        '{"kind":"press","action":"fire"}, the same with "release", or {"kind":"axis","action":"move.x","value":-1}';
      throw new TypeError(`an action looks like ${shapes}, not ${stringifyState(payload).slice(0, 80)}`);
    }
    const name = payload.action;
    const value = valueOf(payload);
    const isEdge = !payload.held && this.held(name) !== (value !== 0);
    this.#set(
      name,
      value,
      this.justPressed(name) || (isEdge && value !== 0),
      this.justReleased(name) || (isEdge && value === 0),
    );
  }

  /** Clears justPressed and justReleased. Call it at the end of each step. */
  endStep() {
    for (const [name, { value }] of this.#actions) this.#set(name, value);
  }

  /**
   * An axis's value, or 1 for a button that is held.
   * @param {string} name
   */
  value(name) {
    return this.#actions.get(name)?.value ?? 0;
  }

  /**
   * Whether a button is down, or an axis is not 0.
   * @param {string} name
   */
  held(name) {
    return this.value(name) !== 0;
  }

  /**
   * Whether an action became held in this step, even if it has been released again.
   * @param {string} name
   */
  justPressed(name) {
    return this.#actions.get(name)?.justPressed === true;
  }

  /**
   * Whether an action stopped being held in this step.
   * @param {string} name
   */
  justReleased(name) {
    return this.#actions.get(name)?.justReleased === true;
  }

  /**
   * Adds the state to a checksum, exactly as the Go package does.
   * @param {import("./checksum.js").Hasher} hasher
   */
  hash(hasher) {
    hasher.int(this.#actions.size);
    for (const name of this.#names()) {
      hasher.text(name).float64(this.value(name)).bool(this.justPressed(name)).bool(this.justReleased(name));
    }
  }

  /** @returns {Record<string, SavedAction>} For a snapshot or a reported state. */
  toJSON() {
    return Object.fromEntries(this.#names().map((name) => [name, { value: 0, ...this.#actions.get(name) }]));
  }

  #names() {
    return [...this.#actions.keys()].sort(byCodePoints);
  }

  /**
   * @param {string} name
   * @param {number} value
   */
  #set(name, value, justPressed = false, justReleased = false) {
    const edges = { ...(justPressed && { justPressed }), ...(justReleased && { justReleased }) };
    if (value === 0 && !justPressed && !justReleased) this.#actions.delete(name);
    // Adding 0 turns -0 into 0, as JSON.stringify would in a snapshot.
    else this.#actions.set(name, { value: value + 0, ...edges });
  }
}

/**
 * The order of UTF-8 bytes. JavaScript's own order differs past U+FFFF.
 * @type {(a: string, b: string) => number}
 */
function byCodePoints(a, b) {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

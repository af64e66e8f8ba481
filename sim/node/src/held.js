// Action payloads, and which actions they leave held.

/**
 * With held, the action was already so before the step, and makes no edge.
 * @typedef {{kind: "press" | "release", action: string, held?: boolean}
 *   | {kind: "axis", action: string, value: number, held?: boolean}} ActionEvent
 */

/**
 * Accepts exactly the action shape. Anything more or less is some game's own input, whose meaning is unknown.
 * @param {any} payload
 * @returns {payload is ActionEvent}
 */
export function isActionEvent(payload) {
  if (typeof payload?.action !== "string" || payload.action === "") return false;
  const { kind, value, held = false } = payload;
  const fitsKind =
    kind === "axis" ? Number.isFinite(value) : (kind === "press" || kind === "release") && value === undefined;
  return (
    fitsKind &&
    typeof held === "boolean" &&
    Object.keys(payload).every((key) => ["kind", "action", "value", "held"].includes(key))
  );
}

/** @type {(event: ActionEvent) => number} */
export const valueOf = (event) => (event.kind === "axis" ? event.value : Number(event.kind === "press"));

/** The last event of each action that is not 0. */
export class HeldSet {
  /** @type {Map<string, ActionEvent>} */
  #active = new Map();

  /** @param {ActionEvent} event */
  apply(event) {
    // Deleting first keeps the order in which they came, for games in which the later of two keys wins.
    this.#active.delete(event.action);
    if (valueOf(event) !== 0) this.#active.set(event.action, { ...event, held: true });
  }

  /** @param {string} action */
  value(action) {
    const event = this.#active.get(action);
    return event ? valueOf(event) : 0;
  }

  /** @returns {ActionEvent[]} Events that bring a fresh state to this one, with no edges. */
  events() {
    return Array.from(this.#active.values(), (event) => ({ ...event }));
  }
}

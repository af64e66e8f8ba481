// JSON that loses nothing, where JSON.stringify would turn -0 into 0, NaN into null and a Map into {}.

/**
 * Encodes a state, for replayd to compare. A Map is an array of {id, value} and a Set of
 * primitives is an array of {id}, because replayd matches those by id and reports their order.
 * @param {unknown} state
 * @returns {string}
 */
export function stringifyState(state) {
  return new Encoder("the state", false).encode(state) ?? "null";
}

/**
 * Encodes a value that must come back from JSON.parse as it is now, and refuses any other.
 * @param {unknown} value
 * @param {string} what Names the value in errors.
 * @returns {string}
 */
export function stringifyExact(value, what) {
  return new Encoder(what, true).encode(value) ?? "null";
}

/**
 * Keeps the sign of -0, and writes NaN and the infinities as strings.
 * @param {number} value
 */
export function numberJSON(value) {
  if (!Number.isFinite(value)) return `"${value}"`;
  return Object.is(value, -0) ? "-0" : String(value);
}

class Encoder {
  /** @type {(string | number)[]} */
  #path = [];
  /** @type {object[]} */
  #parents = [];
  #what;
  #exact;

  /**
   * @param {string} what
   * @param {boolean} exact
   */
  constructor(what, exact) {
    this.#what = what;
    this.#exact = exact;
  }

  /**
   * @param {unknown} value
   * @returns {string | undefined} Undefined for a value that is no data, such as a function.
   */
  encode(value) {
    if (value === null || typeof value === "string" || typeof value === "boolean") return JSON.stringify(value);
    if (typeof value === "number" && (Number.isFinite(value) || !this.#exact)) return numberJSON(value);
    if (typeof value === "object") {
      if (this.#parents.includes(value)) {
        throw this.#refuse(
          "refers to an object that contains it; copy out the fields that matter, not an engine's own objects",
        );
      }
      this.#parents.push(value);
      const text = this.#object(value);
      this.#parents.pop();
      return text;
    }
    if (this.#exact) {
      throw this.#notJSON(typeof value === "number" || value === undefined ? String(value) : `a ${typeof value}`);
    }
    return typeof value === "bigint" ? String(value) : undefined;
  }

  /**
   * @param {object} value
   * @returns {string | undefined}
   */
  #object(value) {
    if (Array.isArray(value)) return this.#items(value);
    if (this.#exact) {
      // By depth and not by identity, because each iframe has an Object.prototype of its own.
      const prototype = Object.getPrototypeOf(value);
      if (prototype && Object.getPrototypeOf(prototype)) {
        throw this.#notJSON(`an instance of ${value.constructor?.name}`);
      }
      return this.#members(value);
    }
    if (value instanceof Map) return this.#items(Array.from(value, ([id, member]) => ({ id, value: member })));
    if (value instanceof Set) return this.#items(Array.from(value, (id) => (typeof id === "object" ? id : { id })));
    if (value instanceof ArrayBuffer) return this.#items(new Uint8Array(value));
    if (value instanceof DataView) return this.#items(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    if (ArrayBuffer.isView(value)) return this.#items(/** @type {Uint8Array} */ (value));
    if (value instanceof Promise) throw this.#refuse("is a promise");
    const plain = "toJSON" in value && typeof value.toJSON === "function" ? value.toJSON() : value;
    return plain === value ? this.#members(value) : this.encode(plain);
  }

  /** @param {ArrayLike<unknown>} items */
  #items(items) {
    return `[${Array.from(items, (item, index) => this.#child(index, item) ?? "null").join()}]`;
  }

  /** @param {object} object */
  #members(object) {
    const members = [];
    for (const [key, member] of Object.entries(object)) {
      const text = member === undefined ? undefined : this.#child(key, member);
      if (text !== undefined) members.push(`${JSON.stringify(key)}:${text}`);
    }
    return `{${members.join()}}`;
  }

  /**
   * @param {string | number} name
   * @param {unknown} value
   */
  #child(name, value) {
    this.#path.push(name);
    const text = this.encode(value);
    this.#path.pop();
    return text;
  }

  /** @param {string} found */
  #notJSON(found) {
    return this.#refuse(`is ${found}, which JSON would not bring back in a replay`);
  }

  /** @param {string} fault */
  #refuse(fault) {
    const path = this.#path.map((name) => (typeof name === "number" ? `[${name}]` : `.${name}`)).join("");
    return new TypeError(`${this.#what}${path && `, at ${path.replace(/^\./, "")},`} ${fault}`);
  }
}

/** Holds `size` entries, and drops the least recently used. */
export class Lru {
  #entries = new Map();

  constructor(size) {
    this.size = size;
  }

  has(key) {
    return this.#entries.has(key);
  }

  get(key) {
    return this.#entries.get(key);
  }

  set(key, value) {
    this.#entries.delete(key);
    this.#entries.set(key, value);
    if (this.#entries.size > this.size) {
      this.#entries.delete(this.#entries.keys().next().value);
    }
  }
}

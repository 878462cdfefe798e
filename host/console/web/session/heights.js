// Where each row of a list is. The sums go over plain numbers, which is several times faster than over the items.
/** @import { Item } from "../types.js" */

/** For a row that has never been drawn. */
const GUESS = 72;

export class Heights {
  /** @type {Item[]} */
  #items = [];
  /** @type {number[]} */
  #heights = [];

  /** @param {Item[]} items The same array may only have grown at its end. */
  track(items) {
    if (items !== this.#items) [this.#items, this.#heights] = [items, []];
    for (const item of items.slice(this.#heights.length)) this.#heights.push(item.height ?? GUESS);
  }

  /** Says whether that is news. @param {Item} item @param {number} height */
  measure(item, height) {
    const index = item.height === height ? -1 : this.#items.lastIndexOf(item);
    if (index >= 0) this.#heights[index] = item.height = height;
    return index >= 0;
  }

  /** The top of this row, or else the end of the last. @param {Item} [item] */
  offsetOf(item) {
    const index = item ? this.#items.lastIndexOf(item) : -1;
    return this.#sum(0, index < 0 ? this.#heights.length : index);
  }

  /** The row that has this place, or the nearest, and how far into it that is. @param {number} place */
  at(place) {
    const heights = this.#heights;
    let [index, into] = [0, Math.max(place, 0)];
    while (index < heights.length - 1 && into >= heights[index]) into -= heights[index++];
    return { index, item: this.#items.at(index), into };
  }

  /** The rows between two places, and the heights of the others. @param {number} from @param {number} to */
  between(from, to) {
    const [start, end] = [this.at(from).index, this.at(to).index + 1];
    return { above: this.#sum(0, start), shown: this.#items.slice(start, end), below: this.#sum(end, this.#heights.length) };
  }

  /** @param {number} start @param {number} end */
  #sum(start, end) {
    const heights = this.#heights;
    let sum = 0;
    for (let index = start; index < end; index++) sum += heights[index];
    return sum;
  }
}

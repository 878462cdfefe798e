// A scrolling list that has elements only for the rows in and near view.
/** @import { Item, Row } from "../types.js" */
import { h } from "../ui/dom.js";
import { Heights } from "./heights.js";

const OVERSCAN = 600;
/** This near the end, the list follows what is added. */
const NEAR_END = 24;

export class RowWindow {
  #above = h("div");
  #rows = h("div", "rows");
  #below = h("div");
  element = h("div", { class: "conversation", tabindex: 0 }, this.#above, this.#rows, this.#below);
  /** @type {Map<Item, Row & { version: number }>} */
  #drawn = new Map();
  /** What stays still while heights above it change. @type {{ item?: Item, into: number, top: number }} */
  #anchor = { into: 0, top: 0 };
  /** How far it could scroll when it was last measured. */
  #range = 0;
  #heights = new Heights();
  #follows = true;
  #isDue = false;
  #source;

  /**
   * @param {{ items: () => Item[], draw: (item: Item) => Row, placed: (isNearTop: boolean, follows: boolean) => void }} source
   * @param {AbortSignal} signal
   */
  constructor(source, signal) {
    this.#source = source;
    this.element.addEventListener("scroll", () => this.update(), { passive: true });
    // What the user unfolds is not to be scrolled away.
    this.#rows.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("summary, button")) this.#follows = false;
    });
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "Home" && event.key !== "End") return;
      event.preventDefault();
      if (event.key === "End") this.toEnd();
      else [this.#follows, this.element.scrollTop] = [false, 0];
    });
    const observer = new ResizeObserver(() => {
      if (!this.element.offsetParent) return;
      this.#locate();
      this.#settle();
      this.update();
    });
    observer.observe(this.#rows);
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  /** Draws what has changed, once, before the next frame. */
  update() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      if (this.element.offsetParent) this.#layOut();
    });
  }

  toEnd() {
    this.#follows = true;
    this.#anchor.top = this.element.scrollTop;
    this.update();
  }

  /** Takes the user's scrolling in, and gives the place that is to be at the top. */
  #locate() {
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    const moved = scrollTop - this.#anchor.top;
    const left = scrollHeight - scrollTop - clientHeight;
    // The browser scrolls too, when a size has changed, and that is not the user leaving the end.
    if (moved < 0 && left > 1 && scrollHeight - clientHeight === this.#range) this.#follows = false;
    else if (moved > 0 && left <= NEAR_END) this.#follows = true;
    const { item: last, into: before } = this.#anchor;
    this.#heights.track(this.#source.items());
    const place = this.#follows || !last ? this.#heights.offsetOf() - clientHeight : this.#heights.offsetOf(last) + before + moved;
    const { item, into } = this.#heights.at(place);
    this.#anchor = { item, into, top: scrollTop };
    return place;
  }

  #layOut() {
    const place = this.#locate();
    const { above, shown, below } = this.#heights.between(place - OVERSCAN, Math.max(place, 0) + this.element.clientHeight + OVERSCAN);
    this.#above.style.height = `${above}px`;
    this.#below.style.height = `${below}px`;
    this.#show(shown);
    if (this.#settle()) this.update();
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    this.#follows ||= scrollHeight - scrollTop - clientHeight < 1;
    this.#source.placed(scrollTop < OVERSCAN, this.#follows);
  }

  /** @param {Item[]} shown */
  #show(shown) {
    const kept = new Set(shown);
    for (const [item, { element }] of this.#drawn) {
      if (kept.has(item)) continue;
      if (element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
      element.remove();
      this.#drawn.delete(item);
    }
    let next = this.#rows.firstElementChild;
    for (const item of shown) {
      const row = this.#drawn.get(item) ?? { ...this.#source.draw(item), version: -1 };
      this.#drawn.set(item, row);
      if (row.element === next) next = next.nextElementSibling;
      else this.#rows.insertBefore(row.element, next);
      if (row.version !== item.version) row.update?.();
      row.version = item.version;
    }
  }

  /** Measures the rows, and scrolls by as much as the guesses were wrong. Says whether any was. */
  #settle() {
    let hasChanged = false;
    for (const [item, { element }] of this.#drawn) {
      if (this.#heights.measure(item, element.getBoundingClientRect().height)) hasChanged = true;
    }
    const { item, into } = this.#anchor;
    const top = this.#follows ? this.element.scrollHeight : this.#heights.offsetOf(item) + into;
    if (Math.abs(top - this.element.scrollTop) >= 1) this.element.scrollTop = top;
    this.#anchor.top = this.element.scrollTop;
    this.#range = this.element.scrollHeight - this.element.clientHeight;
    return hasChanged;
  }
}

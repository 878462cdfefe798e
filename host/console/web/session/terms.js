// The choice of mode, model, effort and review.
/** @import { Choice, Model } from "../types.js" */
import { get, me } from "../api.js";
import { select } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { complain } from "../ui/toast.js";
import { t } from "../words.js";

const MODES = [["agent", t`Agent`], ["plan", t`Plan`], ["ask", t`Ask`]];
const REVIEWS = [["off", t`No review`], ["each", t`Review each edit`], ["set", t`Review at the end`]];
const EFFORTS = [
  ["none", t`No reasoning`], ["minimal", t`Minimal effort`], ["low", t`Low effort`], ["medium", t`Medium effort`],
  ["high", t`High effort`], ["xhigh", t`Very high effort`], ["max", t`Most effort`],
];

/** @type {Promise<Model[]> | undefined} */
let fetched;

/** Each provider is asked, so the list is kept until a setting changes. @returns {Promise<Model[]>} */
export function models() {
  return (fetched ??= get("/models").catch((error) => {
    complain(error);
    forgetModels();
    return [];
  }));
}

export function forgetModels() {
  fetched = undefined;
}

export class Terms {
  element = h("div", "terms");
  /** @type {Choice} */
  #shown = {};
  /** @type {Model[]} */
  #models = [];
  #choose;

  /** @param {(choice: Choice) => Promise<void>} choose */
  constructor(choose) {
    this.#choose = choose;
    this.#draw();
    models().then((found) => {
      this.#models = found;
      this.#draw();
    });
  }

  /** @param {Choice} terms */
  show(terms) {
    if (JSON.stringify(terms) === JSON.stringify(this.#shown)) return;
    this.#shown = terms;
    this.#draw();
  }

  #draw() {
    /** @type {(name: keyof Choice, label: string, options: string[][], unset: string) => HTMLElement} */
    const menu = (name, label, options, unset) => {
      const value = this.#shown[name] ?? "";
      const own = options.some(([key]) => key === value) ? [] : [[value, value || unset]];
      return select(label, [...own, ...options], value, (chosen) => this.#choose({ [name]: chosen }).catch((error) => {
        complain(error);
        this.#draw();
      }));
    };
    redraw(this.element,
      menu("mode", t`Mode`, MODES, t`Default mode`),
      menu("model", t`Model`, this.#models.map(({ name }) => [name, name]), t`Default model`),
      menu("effort", t`Effort`, EFFORTS, t`Default effort`),
      me.roles.includes("write") && menu("review", t`Review`, REVIEWS, t`Default review`));
  }
}

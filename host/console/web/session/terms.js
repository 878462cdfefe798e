// The choice of mode, model, effort and review.
/** @import { Choice, Model } from "../types.js" */
import { get, me } from "../api.js";
import { select } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { complain } from "../ui/toast.js";
import { t } from "../words.js";

const MODES = [["agent", t("console-mode-agent")], ["plan", t("console-mode-plan")], ["ask", t("console-mode-ask")]];
const REVIEWS = [["off", t("console-review-off")], ["each", t("console-review-each")], ["set", t("console-review-set")]];
const EFFORTS = [
  ["none", t("console-effort-none")], ["minimal", t("console-effort-minimal")], ["low", t("console-effort-low")], ["medium", t("console-effort-medium")],
  ["high", t("console-effort-high")], ["xhigh", t("console-effort-very-high")], ["max", t("console-effort-most")],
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
      menu("mode", t("console-mode"), MODES, t("console-mode-default")),
      menu("model", t("console-model"), this.#models.map(({ name }) => [name, name]), t("console-model-default")),
      menu("effort", t("console-effort"), EFFORTS, t("console-effort-default")),
      me.roles.includes("write") && menu("review", t("console-review"), REVIEWS, t("console-review-default")));
  }
}

// The parts of a page: its heading, its tabs, and lists that the server fills.
/** @import { Child } from "../types.js" */
import { request } from "../api.js";
import { retold, t } from "../words.js";
import { iconButton } from "./controls.js";
import { h, redraw } from "./dom.js";
import { causeOf, tell } from "./toast.js";

/** @type {(title: Child, ...actions: Child[]) => HTMLElement} */
export function heading(title, ...actions) {
  function open() {
    document.body.classList.add("menu");
    document.querySelector(".sidebar")?.querySelector("a")?.focus();
  }
  return h("header", "heading", iconButton("menu", t("console-menu"), open, "quiet narrow"),
    h("h1", { class: "grow clip", tabindex: -1 }, title), h("div", "actions", actions));
}

/** Hides the sidebar of a narrow window, and gives the focus back to the button that opened it. */
export function closeMenu() {
  if (!document.body.classList.contains("menu")) return;
  document.body.classList.remove("menu");
  document.querySelector(".heading")?.querySelector("button")?.focus();
}

/** What scrolls under a heading. @type {(...content: Child[]) => HTMLElement} */
export const page = (...content) => h("div", { class: "page", tabindex: -1 }, h("div", "column", content));

/** Links to a page's parts, each a name and a label. @type {(base: string, parts: string[][], current: string) => HTMLElement} */
export const tabs = (base, parts, current) =>
  h("nav", { class: "tabs", "aria-label": t("console-sections") }, parts.map(([name, label]) =>
    h("a", { href: `${base}/${name}`, "aria-current": name === current && "page" }, label)));

/** @type {(title: string, about: string, content: Child, ...actions: Child[]) => HTMLElement} */
export const section = (title, about, content, ...actions) =>
  h("section", { "aria-label": title },
    h("div", "lead", h("div", "grow", h("h2", "", title), h("p", "muted", about)), actions), content);

/** One row of a list. @type {(key: string, title: Child, about: Child, ...actions: Child[]) => HTMLElement} */
export const entry = (key, title, about, ...actions) =>
  h("li", { "data-key": key }, h("div", "grow", h("div", "title", title), h("div", "about", about)), h("div", "actions", actions));

/** @type {(rows: HTMLElement[], none: string) => HTMLElement} */
export const entries = (rows, none) => (rows.length > 0 ? h("ul", "entries", rows) : h("p", "none", none));

/** A list that is fetched, and fetched again after each change made through it. @template Item */
export class Listing {
  element = h("div", "", h("p", "none", t("console-loading")));
  #draw;
  #path;

  /** @param {string} path @param {string} none @param {(item: Item) => HTMLElement} row @param {(item: Item) => number} [rank] The highest come first. */
  constructor(path, none, row, rank = () => 0) {
    this.#path = path;
    this.#draw = (/** @type {Item[]} */ items) => entries(items.toSorted((one, other) => rank(other) - rank(one)).map(row), none);
    this.load();
  }

  async load() {
    const fault = (/** @type {unknown} */ error) => h("p", { class: "none fault", role: "alert" }, causeOf(error));
    redraw(this.element, await request("GET", this.#path).then(this.#draw, fault));
  }

  /** @param {string} method @param {string} path @param {unknown} [body] */
  async change(method, path, body) {
    const answer = await request(method, path, body);
    if (answer?.message) tell(retold(answer.message, t("console-done", { said: answer.message })));
    await this.load();
  }
}

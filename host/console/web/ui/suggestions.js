// A list under a text box, chosen from with the arrow keys while the box keeps the focus.
import { fill, h, isComposing, newId } from "./dom.js";

const MOST = 60;

/** @typedef {{ label: string, about: string, action: () => void }} Suggestion */

export class Suggestions {
  /** @type {Suggestion[]} */
  #offered = [];
  #chosen = 0;
  #input;

  /** @param {HTMLElement} input @param {string} label */
  constructor(input, label) {
    this.#input = input;
    const onmousedown = (/** @type {MouseEvent} */ event) => event.preventDefault();
    this.element = h("ul", { id: newId(), class: "suggestions", role: "listbox", "aria-label": label, tabindex: -1, hidden: true, onmousedown });
    input.setAttribute("aria-controls", this.element.id);
    input.ariaAutoComplete = "list";
  }

  /** @param {Suggestion[]} suggestions */
  offer(suggestions) {
    this.#offered = suggestions.slice(0, MOST);
    this.element.hidden = suggestions.length === 0;
    if (this.#input.role === "combobox") this.#input.ariaExpanded = String(suggestions.length > 0);
    fill(this.element, this.#offered.map(({ label, about, action }) =>
      h("li", { id: newId(), role: "option", onclick: action }, h("span", "clip", label), h("span", "clip small muted", about))));
    this.#choose(0);
  }

  /** Whether the key was one of its own. @param {KeyboardEvent} event */
  handle(event) {
    const count = this.#offered.length;
    if (count === 0 || isComposing(event) || event.shiftKey) return false;
    if (event.key === "ArrowDown") this.#choose((this.#chosen + 1) % count);
    else if (event.key === "ArrowUp") this.#choose((this.#chosen + count - 1) % count);
    else if (event.key === "Enter" || event.key === "Tab") this.#offered[this.#chosen].action();
    else return false;
    event.preventDefault();
    return true;
  }

  /** @param {number} index */
  #choose(index) {
    this.#chosen = index;
    const options = [...this.element.children];
    options.forEach((option, place) => (option.ariaSelected = String(place === index)));
    options[index]?.scrollIntoView({ block: "nearest" });
    if (options[index]) this.#input.setAttribute("aria-activedescendant", options[index].id);
    else this.#input.removeAttribute("aria-activedescendant");
  }
}

// Builds elements. A string only ever becomes a text node or an attribute's value.
/** @import { Child } from "../types.js" */

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/** @type {(child: Child) => (Node | string)[]} */
const nodes = (child) => (Array.isArray(child) ? child.flatMap(nodes) : child ? [child] : []);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes] Or just its classes. A function under `onNAME` is a listener.
 * @param {...Child} children
 */
export function h(tag, attributes = "", ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes || null } : attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  for (const node of nodes(children)) element.append(node);
  return element;
}

/** @type {(parent: Element, ...children: Child[]) => void} */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const node of nodes(children)) parent.append(node);
}

const CONTROLS = "a, button, input, select, summary, textarea";

/** What tells a control from the others, across a redraw. @param {Element} control */
function identity(control) {
  const own = control.matches("summary") ? "" : (control.getAttribute("href") ?? control.ariaLabel ?? control.textContent);
  return `${control.closest("[data-key]")?.getAttribute("data-key")} ${own}`;
}

/** Fills an element anew, and keeps the keyboard's place in it. @type {(parent: HTMLElement, ...children: Child[]) => void} */
export function redraw(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const place = focused && identity(focused);
  const top = parent.scrollTop;
  fill(parent, children);
  parent.scrollTop = top;
  if (!place) return;
  parent.tabIndex = -1;
  const same = [...parent.querySelectorAll(CONTROLS)].find((control) => identity(control) === place);
  (same instanceof HTMLElement ? same : parent).focus({ preventScroll: true });
}

/** Whether an input method takes the key. Safari ends the composition before the Enter that confirms it, and only the code tells.
 * @param {KeyboardEvent} event */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

let ids = 0;

export const newId = () => `id${++ids}`;

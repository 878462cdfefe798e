// Buttons, badges and the other small parts that pages are made of.
/** @import { Child } from "../types.js" */
import { ago, moment, stateOf, t } from "../words.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { announce, complain } from "./toast.js";

/** It does not act twice at once, and shows why its action has failed.
 * @type {(label: Child, action: () => unknown, classes?: string) => HTMLButtonElement} */
export function button(label, action, classes = "") {
  async function onclick() {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      complain(error);
    }
    element.ariaBusy = null;
  }
  const element = h("button", { type: "button", class: classes || null, onclick }, label);
  return element;
}

/** @type {(name: string, label: string, action: () => unknown, classes?: string) => HTMLButtonElement} */
export function iconButton(name, label, action, classes = "quiet") {
  const element = button(icon(name), action, `square ${classes}`);
  element.title = element.ariaLabel = label;
  return element;
}

/** @param {() => string} text */
export function copyButton(text) {
  const element = iconButton("copy", t("console-copy"), async () => {
    if (!navigator.clipboard) throw new Error(t("console-copy-refused"));
    await navigator.clipboard.writeText(text());
    announce(t("console-copied"));
    element.replaceChildren(icon("check"));
    setTimeout(() => element.replaceChildren(icon("copy")), 1500);
  });
  return element;
}

/** @type {(label: string, isOn: boolean, action: () => unknown) => HTMLButtonElement} */
export function toggle(label, isOn, action) {
  return Object.assign(button("", action, "switch"), { role: "switch", ariaLabel: label, ariaChecked: String(isOn) });
}

/** @type {(label: string, options: string[][], value: string, change: (value: string) => unknown) => HTMLSelectElement} */
export function select(label, options, value, change) {
  /** @type {HTMLSelectElement} */
  const element = h("select", { "aria-label": label, title: label, onchange: () => change(element.value) },
    options.map(([name, text]) => h("option", { value: name, selected: name === value }, text)));
  return element;
}

/** @type {(label: string, tone?: string) => HTMLElement} */
export const badge = (label, tone = "") => h("span", `badge ${tone}`, label);

/** @param {string} state */
export const stateBadge = (state) => badge(...stateOf(state));

/** @param {string} time */
export const when = (time) => h("time", { datetime: time, title: moment(time) }, ago(time));

/** @type {(title: string, ...about: Child[]) => HTMLElement} */
export const empty = (title, ...about) => h("div", "empty", h("h2", "", title), about.map((part) => h("p", "", part)));

/** Its body is built when it is first unfolded.
 * @type {(summary: Child, body: () => Child, isOpen: boolean, classes?: string) => HTMLDetailsElement} */
export function fold(summary, body, isOpen, classes = "") {
  const build = () => element.open && element.children.length === 1 && element.append(h("div", "", body()));
  const element = h("details", { class: classes || null, open: isOpen, ontoggle: build }, h("summary", "", icon("chevron"), summary));
  build();
  return element;
}

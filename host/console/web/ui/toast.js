// Brief messages in a corner, and words for a screen reader alone.
import { t } from "../words.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

const MOST = 3;
const SHOWN_MS = 6000;

const toasts = h("div", { class: "toasts", "aria-live": "polite" });
const spoken = h("div", { class: "unseen", "aria-live": "polite" });
document.body.append(toasts, spoken);

/** @param {unknown} error */
export function causeOf(error) {
  const cause = error instanceof Error ? error.message : String(error);
  // The server's sentences are written to follow a colon. One that starts with a name keeps its case.
  return cause.replace(/^(?:an?|cannot|give|it|no|only|that|the|there|this|too|you|your) /, (word) => word[0].toUpperCase() + word.slice(1));
}

/** @type {(text: string, isBad: boolean) => HTMLElement} */
function show(text, isBad) {
  const close = h("button", { class: "quiet square", "aria-label": t("console-dismiss"), onclick: () => toast.remove() }, icon("close"));
  /** @type {HTMLElement} */
  const toast = h("div", { class: `toast ${isBad ? "bad" : "good"}`, role: isBad && "alert" },
    icon(isBad ? "warning" : "check"), h("span", "grow", text), close);
  for (const other of toasts.children) if (other.textContent === text) other.remove();
  toasts.append(toast);
  if (toasts.children.length > MOST) toasts.firstElementChild?.remove();
  return toast;
}

/** @param {string} text */
export function tell(text) {
  const toast = show(text, false);
  setTimeout(() => toast.remove(), SHOWN_MS);
}

/** It stays until it is dismissed. @param {unknown} error */
export function complain(error) {
  show(causeOf(error), true);
}

/** @param {string} text */
export function announce(text) {
  spoken.replaceChildren(h("p", "", text));
}

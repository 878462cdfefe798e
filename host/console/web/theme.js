// Light and dark: the system's choice, unless the user has made one.

const KEY = "palisade.theme";
const system = matchMedia("(prefers-color-scheme: dark)");

export const isDark = () => document.documentElement.dataset.theme === "dark";

function apply() {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? (system.matches ? "dark" : "light");
  document.querySelector("meta[name=theme-color]")?.setAttribute("content", getComputedStyle(document.body).backgroundColor);
  for (const drawn of document.querySelectorAll(".diagram")) drawn.dispatchEvent(new Event("retheme"));
}

/** To switch back to the system's theme is to follow the system again. */
export function switchTheme() {
  if (isDark() === system.matches) localStorage.setItem(KEY, isDark() ? "light" : "dark");
  else localStorage.removeItem(KEY);
  apply();
}

system.addEventListener("change", apply);
apply();

// The user's language, and its messages. The server has parsed their Fluent files: see src/messages.rs.
/** @import { Catalogue, Pattern } from "./types.js" */

const KEY = "palisade.language";

const root = document.documentElement;
/** The tags of all that there are. */
export const tags = root.dataset.languages?.split(" ") ?? [];
/** The user's own choice, if they have made one. */
export const chosen = tags.find((tag) => tag === localStorage.getItem(KEY));
/** Without a choice it is the server's: the config's, or else the browser's. */
export const language = (root.lang = chosen ?? root.lang);

// Every module that has a text waits for this one, so nothing is drawn in another language first.
/** @type {Catalogue} */
const { names, messages, sentences } = (await import(`/messages/${language}.js`)).default;
export { names, sentences };

const written = (/** @type {string} */ tag) => new Intl.Locale(tag).maximize().baseName.split("-", 2).join();
/** The language as the browser's region writes it, such as `de-CH`. */
export const locale = navigator.languages.find((tag) => /^[a-z]{2,3}-[A-Z]{2}$/.test(tag) && written(tag) === written(language)) ?? language;

const plurals = new Intl.PluralRules(language);
const numbers = new Intl.NumberFormat(locale, { useGrouping: false });

/** @param {string | undefined} tag With none, the choice is the server's again. */
export function choose(tag) {
  if (tag) localStorage.setItem(KEY, tag);
  else localStorage.removeItem(KEY);
  location.reload();
}

/** @type {(pattern: Pattern, values: Record<string, string | number>) => string} */
function format(pattern, values) {
  return pattern.map((part) => {
    if (typeof part === "string") return part;
    const [name, variants, usual = 0] = part;
    const value = values[name];
    if (!variants) return typeof value === "number" ? numbers.format(value) : value;
    const keys = [String(value), typeof value === "number" && plurals.select(value)];
    return format((variants.find(([key]) => keys.includes(key)) ?? variants[usual])[1], values);
  }).join("");
}

/** For an id that is not written out. @type {(id: string, values: Record<string, string | number>) => string} */
export const worded = (id, values) => format(messages[id] ?? [id], values);

/**
 * Every text that the user reads. It is only ever text, and so are its values.
 * @param {string} id Written out, so that a test can check it and the names of the values.
 * @param {Record<string, string | number>} [values]
 */
export const t = (id, values = {}) => worded(id, values);

// The user's language, and its messages. The server has parsed their Fluent files: see src/messages.rs.
/** @import { Catalogue, Pattern } from "./types.js" */

const KEY = "palisade.language";
/** Causes within causes are followed so far. */
const DEPTH = 6;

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
export { names };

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

/**
 * Every text that the user reads. It is only ever text, and so are its values.
 * @param {string} id Written out, so that a test can check it and the names of the values.
 * @param {Record<string, string | number>} [values]
 */
export const t = (id, values = {}) => format(messages[id] ?? [id], values);

/** What each variable stands for, if the whole text matches. @type {(text: string, english: Pattern) => Record<string, string> | undefined} */
function read(text, english) {
  /** @type {Record<string, string>} */
  const values = {};
  let at = 0;
  for (const [index, part] of english.entries()) {
    if (typeof part === "string") {
      if (!text.startsWith(part, at)) return undefined;
      at += part.length;
      continue;
    }
    const after = String(english[index + 1] ?? "");
    const end = index + 2 >= english.length ? text.length - after.length : text.indexOf(after, at);
    if (end < at) return undefined;
    [values[part[0]], at] = [text.slice(at, end), end];
  }
  return at === text.length && /^(?:0|[1-9]\d{0,8})$/.test(values.count ?? "0") ? values : undefined;
}

/** A sentence of the server's, which is English in its API, translated if it is a known one.
 * @type {(text: string, otherwise?: string, depth?: number) => string} */
export function retold(text, otherwise = text, depth = 0) {
  for (const [id, english] of depth > DEPTH ? [] : sentences) {
    const values = read(text, english);
    if (!values) continue;
    for (const name of ["cause", "part"]) values[name] &&= retold(values[name], undefined, depth + 1);
    return format(messages[id], { ...values, count: Number(values.count) });
  }
  return otherwise;
}

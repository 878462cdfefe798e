// Requests to the server, and the login that they carry.
/** @import { Me } from "./types.js" */
import { retold, t } from "./words.js";

// Not a cookie: those go to every port of a host.
const KEY = "palisade.token";
const PATIENCE_MS = 120_000;

/** The server's refusal, or with status 0 its silence. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The server's sentences are English, so its code is said first. @param {{ code: string, message: string }} error */
function reasonFor({ code, message }) {
  const cause = retold(message);
  switch (code) {
    case "unauthenticated": return t("console-error-unauthenticated");
    case "invalid": return t("console-error-invalid", { cause });
    case "forbidden": case "foreign_origin": case "unknown_host": return t("console-error-forbidden", { cause });
    case "not_found": return t("console-error-not-found", { cause });
    case "conflict": return t("console-error-conflict", { cause });
    case "full": return t("console-error-full", { cause });
    case "rate_limited": return t("console-error-rate-limited", { cause });
    case "too_large": return t("console-error-too-large", { cause });
    case "unavailable": return t("console-error-unavailable", { cause });
    default: return t("console-error-failed", { cause });
  }
}

/** Who has logged in. @type {Me} */
export const me = { name: "", owner: false, roles: [], folder: "" };

export const hasLogin = () => localStorage.getItem(KEY) !== null;

/** Tags a path under `/api`, and escapes the names in it. */
export const at = (/** @type {TemplateStringsArray} */ parts, /** @type {(string | number)[]} */ ...names) =>
  String.raw({ raw: parts }, ...names.map((name) => encodeURIComponent(name)));

/** @type {(method: string, path: string, body: unknown, signal: AbortSignal) => Promise<Response>} */
export async function send(method, path, body, signal) {
  const token = path === "/auth/login" ? null : localStorage.getItem(KEY);
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  /** @type {RequestInit} */
  const request = { method, headers, signal, cache: "no-store" };
  if (body instanceof Blob) request.body = body;
  else if (body !== undefined) {
    headers.set("Content-Type", "application/json");
    request.body = JSON.stringify(body);
  }
  const response = await fetch(`/api${path}`, request).catch(() => {
    throw new Refusal(0, t("console-no-answer"));
  });
  if (response.ok) return response;
  if (response.status === 401 && token && token === localStorage.getItem(KEY)) forget();
  const refusal = await response.json().catch(() => null);
  throw new Refusal(response.status, refusal?.error?.message ? reasonFor(refusal.error) : t("console-odd-answer", { status: response.status }));
}

/** @type {(method: string, path: string, body?: unknown) => Promise<any>} */
export async function request(method, path, body) {
  const text = await (await send(method, path, body, AbortSignal.timeout(PATIENCE_MS))).text();
  return text ? JSON.parse(text) : null;
}

/** @param {string} path */
export const get = (path) => request("GET", path);

/** @type {(path: string, body?: unknown) => Promise<any>} */
export const post = (path, body) => request("POST", path, body);

/** Trades the server's token, which is not kept, for one that expires, if `isWanted` agrees to whose it is.
 * @type {(token: string, isWanted?: (user: Me) => Promise<boolean>) => Promise<void>} */
export async function logIn(token, isWanted = async () => true) {
  const login = await post("/auth/login", { token });
  if (await isWanted(login.user)) localStorage.setItem(KEY, login.token);
}

export async function logOut() {
  await post("/auth/logout");
  sessionStorage.clear();
  forget();
}

/** A reload leaves nothing of the last user in the page. */
function forget() {
  localStorage.removeItem(KEY);
  location.reload();
}

// Another tab has logged in or out.
addEventListener("storage", (event) => event.key === KEY && location.reload());

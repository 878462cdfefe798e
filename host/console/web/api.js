// Requests to the server, and the login that they carry.
/** @import { Me } from "./types.js" */
import { t } from "./words.js";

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
  if (body !== undefined) {
    headers.set("Content-Type", "application/json");
    request.body = JSON.stringify(body);
  }
  const response = await fetch(`/api${path}`, request).catch(() => {
    throw new Refusal(0, t`The server does not answer. Is palisade serve still running?`);
  });
  if (response.ok) return response;
  if (response.status === 401 && token && token === localStorage.getItem(KEY)) forget();
  const refusal = await response.json().catch(() => null);
  throw new Refusal(response.status, refusal?.error?.message ?? t`The server answered with status ${response.status}.`);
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

/** Trades the server's token, which is not kept, for one that expires. @param {string} token */
export async function logIn(token) {
  localStorage.setItem(KEY, (await post("/auth/login", { token })).token);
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

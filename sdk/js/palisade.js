// Write a Palisade plugin in JavaScript: a tool is an exported `tool(...)` with typed parameters.

/**
 * @typedef {"read" | "write" | "execute" | "external"} Effect
 * @typedef {"session" | "project" | "user"} Span
 * @typedef {"denied" | "not-found" | "invalid" | "conflict" | "limit" | "timed-out" | "cancelled"
 *   | "unauthenticated" | "rate-limited" | "failed"} Kind
 * @typedef {{type: string, description?: string, enum?: unknown[], items?: Schema}} Schema
 */

/**
 * `value` is never set: it carries the argument's type to the tool's function.
 * @template T
 * @typedef {{schema: Schema, optional?: boolean, value?: [T]}} Parameter
 */

const MAX_FILE_BYTES = 16 << 20;
const EFFECTS = ["read", "write", "execute", "external"];

/** @type {Record<string, (value: unknown) => boolean>} */
const TYPES = {
  string: (value) => typeof value === "string",
  integer: Number.isInteger,
  number: Number.isFinite,
  boolean: (value) => typeof value === "boolean",
  array: Array.isArray,
};

/** An error for the model to read. It should name the cause and the way out. */
export class ToolError extends Error {
  /** @param {Kind} kind @param {string} message @param {string} [code] */
  constructor(kind, message, code) {
    super(message);
    this.kind = kind;
    this.code = code;
  }
}

/** @type {(description?: string) => Parameter<string>} */
export const string = (description) => ({ schema: { type: "string", description } });
/** @type {(description?: string) => Parameter<number>} */
export const integer = (description) => ({ schema: { type: "integer", description } });
/** @type {(description?: string) => Parameter<number>} */
export const number = (description) => ({ schema: { type: "number", description } });
/** @type {(description?: string) => Parameter<boolean>} */
export const boolean = (description) => ({ schema: { type: "boolean", description } });
/** @type {<const T extends string>(choices: T[], description?: string) => Parameter<T>} */
export const choice = (choices, description) => ({ schema: { type: "string", description, enum: choices } });
/** @type {<T>(item: Parameter<T>, description?: string) => Parameter<T[]>} */
export const list = (item, description) => ({ schema: { type: "array", description, items: item.schema } });
/** @type {<T>(parameter: Parameter<T>) => Parameter<T | undefined>} */
export const optional = ({ schema }) => ({ schema, optional: true });

/** @param {any} value @param {Schema} schema @returns {boolean} */
function fits(value, { type, enum: choices, items }) {
  if (!TYPES[type](value) || (choices && !choices.includes(value))) return false;
  return !items || value.every((/** @type {unknown} */ item) => fits(item, items));
}

class Tool {
  /**
   * @param {string} description @param {Effect[]} effects
   * @param {Record<string, Parameter<unknown>>} parameters @param {(values: any) => unknown} run
   */
  constructor(description, effects, parameters, run) {
    if (!description) throw new TypeError("a tool needs a description: the model reads it");
    if (!effects.every((effect) => EFFECTS.includes(effect))) {
      throw new TypeError(`unknown effect; use any of: ${EFFECTS.join(", ")}`);
    }
    this.description = description;
    this.effects = effects;
    this.parameters = new Map(Object.entries(parameters));
    this.run = run;
  }

  schema() {
    const all = [...this.parameters];
    const properties = Object.fromEntries(all.map(([name, { schema }]) => [name, schema]));
    return {
      type: "object",
      properties,
      required: all.filter(([, it]) => !it.optional).map(([name]) => name),
    };
  }

  /** @param {Record<string, unknown>} values */
  problem(values) {
    for (const [name, value] of Object.entries(values)) {
      const schema = this.parameters.get(name)?.schema;
      if (!schema) return `unknown field \`${name}\``;
      if (!fits(value, schema))
        return `\`${name}\` must fit ${JSON.stringify({ ...schema, description: undefined })}`;
    }
    const missing = this.schema().required.find((name) => !Object.hasOwn(values, name));
    return missing && `missing field \`${missing}\``;
  }
}

/**
 * Makes a tool, which has the name that plugin.js exports it under. Its effects are the most that it
 * can do. `run` can be async, and a result that is not a string is sent as JSON.
 * @template {Record<string, Parameter<unknown>>} P
 * @param {{description: string, effects?: Effect[], parameters?: P}} about
 * @param {(values: {[K in keyof P]: P[K] extends Parameter<infer T> ? T : never}) => unknown} run
 */
export function tool({ description, effects, parameters }, run) {
  return new Tool(description, effects ?? [], parameters ?? {}, run);
}

/** @type {Record<string, any>} */
let interfaces = {};

/** The raw bindings of a WIT interface, such as `processes`. @param {string} name */
export function bindings(name) {
  if (!interfaces[name])
    throw new ToolError("denied", `\`${name}\` needs Palisade, and its capability in plugin.toml.`);
  return interfaces[name];
}

/**
 * Lends the work a way to hold handles, and closes them after it: a call can have only 64.
 * @template T @param {(hold: (handle: any) => any) => T} work
 */
function ask(work) {
  /** @type {any[]} */
  const held = [];
  try {
    return work((handle) => held[held.push(handle) - 1]);
  } catch (error) {
    throw fromHost(error);
  } finally {
    for (const handle of held.reverse()) handle[Symbol.dispose ?? Symbol.for("dispose")]();
  }
}

/** @param {any} error */
function fromHost(error) {
  const { kind, message, code } = error?.payload ?? {};
  return kind ? new ToolError(kind, message, code) : error;
}

/** @param {string | Uint8Array} content */
const bytes = (content) => (typeof content === "string" ? new TextEncoder().encode(content) : content);

/** @param {Uint8Array[]} parts */
function joined(parts) {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** A file of the workspace, of up to 16 MiB. @param {string} path @returns {Uint8Array} */
export function readBytes(path) {
  return ask((hold) => {
    const file = hold(bindings("files").File.open(path));
    if (file.size() > MAX_FILE_BYTES)
      throw new ToolError("limit", `${path} has more than ${MAX_FILE_BYTES} bytes.`);
    return file.read(BigInt(0), MAX_FILE_BYTES);
  });
}

/** The same as text: UTF-8, or UTF-16 with a byte-order mark. @param {string} path */
export function readText(path) {
  const content = readBytes(path);
  const encoding = { 65534: "utf-16le", 65279: "utf-16be" }[(content[0] << 8) | content[1]];
  return new TextDecoder(encoding ?? "utf-8").decode(content);
}

/** Creates a file and its folders, or replaces one. @param {string} path @param {string | Uint8Array} content */
export function write(path, content) {
  ask(() => bindings("files").write(path, bytes(content)));
}

/** @param {string} path @param {string} [glob] */
function selection(path, glob) {
  const chosen = new (bindings("tree").Selection)(path);
  if (glob) chosen.glob(glob);
  return chosen;
}

/**
 * The files under a folder that are not ignored, up to 100,000 entries.
 * @param {string} [glob] @returns {string[]}
 */
export function walk(path = ".", glob = undefined) {
  /** @type {{entries: {path: string, kind: string}[], more: boolean}} */
  const { entries, more } = ask((hold) => hold(selection(path, glob)).walk(100_000));
  if (more) throw new ToolError("limit", `${path} has too many files. Name a part of it.`);
  return entries.filter(({ kind }) => kind === "file").map((entry) => entry.path);
}

/**
 * The first lines that match a regular expression, in ripgrep's syntax.
 * @param {string} pattern @param {{path?: string, glob?: string, limit?: number}} [options]
 */
export function search(pattern, { path = ".", glob, limit = 1000 } = {}) {
  /** @type {{path: string, line: bigint, text: string}[]} */
  const hits = ask((hold) => hold(selection(path, glob)).search(pattern, limit).hits);
  return hits.map((hit) => ({ ...hit, line: Number(hit.line) }));
}

/**
 * Sends a request to a granted host, which adds the plugin's secrets. Any status is a response.
 * @param {string} method @param {string} url
 * @param {{headers?: Record<string, string>, body?: string | Uint8Array}} [options]
 * @returns {{status: number, headers: Record<string, string>, body: Uint8Array, text: () => string}}
 */
export function request(method, url, { headers = {}, body = "" } = {}) {
  return ask((hold) => {
    const outgoing = hold(new (bindings("client").Request)(method, url));
    for (const [name, value] of Object.entries(headers)) outgoing.header(name, value);
    outgoing.body(bytes(body));
    const response = hold(outgoing.send());
    const parts = [];
    do parts.push(response.read(1 << 20));
    while (parts.at(-1).length > 0);
    const content = joined(parts);
    const text = () => new TextDecoder().decode(content);
    return {
      status: response.status(),
      headers: Object.fromEntries(response.headers()),
      body: content,
      text,
    };
  });
}

/**
 * Runs a program in the sandbox. The status is minus its signal, if one ended it.
 * @param {string} program @param {string[]} words @returns {{status: number, output: string}}
 */
export function run(program, ...words) {
  return ask((hold) => {
    const command = hold(new (bindings("processes").Command)(program, words));
    command.mergeOutput();
    const child = hold(command.spawn());
    const parts = [];
    for (let cursor = BigInt(0); ;) {
      const { skipped, data, next, exit } = child.read("stdout", cursor, 1000);
      if (skipped) parts.push(bytes(`\n[${skipped} bytes are left out.]\n`));
      parts.push(data);
      cursor = next;
      if (exit)
        return {
          status: exit.tag === "code" ? exit.val : -exit.val,
          output: new TextDecoder().decode(joined(parts)),
        };
    }
  });
}

/** Where the user has said that a secret goes. @type {(secret: string) => string} */
export const origin = (secret) => ask(() => bindings("secrets").origin(secret));

/** A secret's value, if the user agrees. @type {(secret: string) => string} */
export const reveal = (secret) => ask(() => bindings("secrets").reveal(secret));

/** One of the plugin's own values. @type {(span: Span, key: string) => string | undefined} */
export const getState = (span, key) => ask(() => bindings("state").get(span, key));

/** Stores a value, or with none removes the key. @type {(span: Span, key: string, value?: string) => void} */
export const setState = (span, key, value) => ask(() => bindings("state").set(span, key, value));

/** The plugin's keys, sorted. @type {(span: Span) => string[]} */
export const stateKeys = (span) => ask(() => bindings("state").keys(span));

/** Shows the user text while the call runs. @type {(text: string) => void} */
export const progress = (text) => bindings("report").progress(text);

/** Adds a line to Palisade's log. @type {(message: string) => void} */
export const log = (message) => bindings("report").log(message);

/**
 * Makes the component's exports. Only `palisade plugin build` calls this.
 * @param {object} manifest @param {Record<string, unknown>} exported @param {Record<string, unknown>} imported
 */
export function serve(manifest, exported, imported) {
  interfaces = imported;
  const all = new Map(
    Object.entries(exported).flatMap(([name, it]) => (it instanceof Tool ? [[name, it]] : [])),
  );

  function describe() {
    const tools = [...all].map(([name, it]) => ({
      name,
      description: it.description,
      schema: JSON.stringify(it.schema()),
      effects: Object.fromEntries(it.effects.map((effect) => [effect, true])),
      attributes: [],
    }));
    return { ...manifest, tools, attributes: [] };
  }

  /** @param {string} name @param {string} text */
  async function call(name, text) {
    try {
      const found = all.get(name);
      if (!found) throw new ToolError("not-found", `There is no tool named ${name}.`);
      // Models write null for an argument that they leave out.
      const values = Object.fromEntries(
        Object.entries(JSON.parse(text)).filter(([, value]) => value !== null),
      );
      const problem = found.problem(values);
      if (problem) throw new ToolError("invalid", `Wrong arguments for ${name}: ${problem}.`);
      const result = await found.run(values);
      if (typeof result === "string") return [{ mediaType: "text/plain", data: bytes(result) }];
      return [{ mediaType: "application/json", data: bytes(JSON.stringify(result ?? null)) }];
    } catch (thrown) {
      const error = fromHost(thrown);
      const { kind, message, code } =
        error instanceof ToolError ? error : new ToolError("failed", String(error));
      // The bindings return a `payload` as the error. Anything else traps, with no cause.
      throw Object.assign(new Error(message), { payload: { kind, message, code } });
    }
  }

  return { about: { describe }, tools: { call } };
}

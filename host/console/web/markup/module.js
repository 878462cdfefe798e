// Calls the Wasm module that host/markup is built into.

/** @typedef {{ memory: WebAssembly.Memory } & Record<"reserve" | "result" | "markdown" | "diagram", (argument?: number) => number>} Exports */

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiling;

async function compile() {
  const { ok, body } = await fetch("/markup.wasm.gz");
  if (!ok || !body) throw new Error("cannot fetch /markup.wasm.gz");
  return WebAssembly.compile(await new Response(body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

export const compiled = () => (compiling ??= compile());

/** @type {(instance: WebAssembly.Instance, name: "markdown" | "diagram", text: string, option?: number) => any} */
export function convert(instance, name, text, option) {
  const exports = /** @type {Exports} */ (instance.exports);
  const bytes = new TextEncoder().encode(text);
  const place = exports.reserve(bytes.length);
  new Uint8Array(exports.memory.buffer, place, bytes.length).set(bytes);
  const length = exports[name](option);
  return JSON.parse(new TextDecoder().decode(new Uint8Array(exports.memory.buffer, exports.result(), length)));
}

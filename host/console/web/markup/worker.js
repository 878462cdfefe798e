// Lays one diagram out at a time, where a slow one holds up nothing and can be ended.
import { convert } from "./module.js";

addEventListener("message", ({ data: { module, source, isDark } }) => {
  try {
    postMessage(convert(new WebAssembly.Instance(module), "diagram", source, Number(isDark)));
  } catch (error) {
    postMessage({ fault: String(error) });
  }
});

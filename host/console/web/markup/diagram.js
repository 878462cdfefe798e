// Mermaid diagrams. The drawing is only ever an image, in which nothing runs and nothing is fetched.
import { isDark } from "../theme.js";
import { button, copyButton } from "../ui/controls.js";
import { showDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { spelled } from "../ui/plain.js";
import { causeOf } from "../ui/toast.js";
import { t } from "../words.js";
import { compiled } from "./module.js";

const MOST_CHARACTERS = 50_000;
const SECONDS = 10;
const CACHED = 64;

/** @typedef {{ svg?: string, fault?: string }} Drawing */

/** @type {Map<string, Drawing>} */
const cache = new Map();
/** @type {Worker | undefined} */
let worker;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

// The page's one Trusted Types policy, which gives one address whatever it is asked.
const policy = { createScriptURL: () => "/markup/worker.js" };
const address = (Reflect.get(globalThis, "trustedTypes")?.createPolicy("worker", policy) ?? policy).createScriptURL("");

/** @type {(source: string, dark: boolean) => Promise<Drawing>} */
async function layOut(source, dark) {
  if (source.length > MOST_CHARACTERS) return { fault: t("console-diagram-too-long", { most: MOST_CHARACTERS }) };
  const module = await compiled();
  const own = (worker ??= new Worker(address, { type: "module" }));
  const done = new AbortController();
  /** @type {Drawing} */
  const drawing = await new Promise((resolve) => {
    function abandon(/** @type {string} */ fault) {
      if (done.signal.aborted) return;
      own.terminate();
      worker = undefined;
      resolve({ fault });
    }
    setTimeout(() => abandon(t("console-diagram-too-slow", { seconds: SECONDS })), SECONDS * 1000);
    own.addEventListener("error", () => abandon(t("console-diagram-no-renderer")), done);
    own.addEventListener("message", ({ data }) => resolve(data), done);
    own.postMessage({ module, source, isDark: dark });
  });
  done.abort();
  return drawing;
}

/** @param {string} source */
export function diagram(source) {
  const code = h("pre", { tabindex: 0 }, h("code", "", spelled(source)));
  const [picture, actions, remark] = [h("div", "picture"), h("span", "actions"), h("p", "remark")];
  const figure = h("figure", { class: "block diagram", onretheme: draw },
    h("figcaption", "", h("span", "grow", "mermaid"), actions, copyButton(() => source)), remark, picture, code);

  function show(/** @type {Drawing} */ { svg, fault = "" }) {
    remark.textContent = svg ? "" : t("console-diagram-failed", { cause: fault });
    [picture.hidden, code.hidden] = [!svg, Boolean(svg)];
    if (!svg) return fill(actions);
    const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    // With its size known at once, its row does not grow when it has loaded.
    const [width, height] = ["width", "height"].map((side) => new RegExp(` ${side}="([\\d.]+)"`).exec(svg)?.[1]);
    const image = () => h("img", { src, width, height, alt: t("console-diagram"), onerror: () => show({ fault: t("console-diagram-unshown") }) });
    const swap = button(t("console-diagram-source"), () => {
      code.hidden = !code.hidden;
      swap.ariaPressed = String(!code.hidden);
    }, "quiet");
    swap.ariaPressed = "false";
    fill(picture, image());
    fill(actions, swap, button(t("console-diagram-enlarge"), () =>
      showDialog(t("console-diagram"), "full", h("div", { class: "picture", tabindex: 0 }, image())), "quiet"));
  }

  function draw() {
    const dark = isDark();
    const key = `${dark} ${source}`;
    const known = cache.get(key);
    if (known) return show(known);
    queue = queue.then(async () => {
      // It has been scrolled past while it waited.
      if (!figure.isConnected) return;
      const drawing = cache.get(key) ?? (await layOut(source, dark).catch((error) => ({ fault: causeOf(error) })));
      cache.set(key, drawing);
      if (cache.size > CACHED) cache.delete(cache.keys().next().value ?? key);
      if (dark === isDark()) show(drawing);
    });
  }

  picture.hidden = true;
  draw();
  return figure;
}

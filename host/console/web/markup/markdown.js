// Markdown as elements. Only the kinds of node named here are ever built, so HTML in it stays text.
/** @import { Child } from "../types.js" */
import { h } from "../ui/dom.js";
import { spelled } from "../ui/plain.js";
import { t } from "../words.js";
import { codeBlock } from "./code.js";
import { diagram } from "./diagram.js";
import { compiled, convert } from "./module.js";

/** A longer text is shown as it was written. */
const MOST_CHARACTERS = 200_000;
const SCHEMES = new Set(["http:", "https:", "mailto:"]);
/** A page's own headings are above them. */
const HEADINGS = /** @type {const} */ (["h2", "h3", "h4", "h5", "h6", "h6"]);
/** @type {Record<string, keyof HTMLElementTagNameMap>} */
const TAGS = {
  break: "br", emphasis: "em", item: "li", paragraph: "p", quote: "blockquote", rule: "hr", strong: "strong", struck: "del",
};

/** @typedef {string | [kind: string, detail: any, children: any[]]} Tree */

/** @type {{ module: WebAssembly.Module, instance: WebAssembly.Instance } | undefined} */
let parser;

export async function loadParser() {
  const module = await compiled();
  parser = { module, instance: await WebAssembly.instantiate(module) };
}

/** @type {(text: string) => Tree[]} */
function parse(text) {
  if (parser && text.length <= MOST_CHARACTERS) {
    try {
      return convert(parser.instance, "markdown", text);
    } catch (error) {
      console.error(error);
      // A trap leaves its memory in no state to go on with.
      parser.instance = new WebAssembly.Instance(parser.module);
    }
  }
  return [["html", null, [text]]];
}

/** @type {(target: string, label: Child) => Child} */
function link(target, label) {
  const url = URL.parse(target);
  if (!url || !SCHEMES.has(url.protocol) || url.origin === location.origin) return h("span", { title: target }, label);
  return h("a", { href: url.href, title: url.href, target: "_blank", rel: "noopener noreferrer" }, label);
}

/** @type {(sides: string[], rows: [string, null, Tree[][]][]) => HTMLElement} */
function table(sides, rows) {
  const [head, ...body] = rows.map(([kind, , cells]) => h("tr", "", cells.map((cell, column) =>
    h(kind === "head" ? "th" : "td", sides[column], build(/** @type {Tree} */ (cell), true)))));
  return h("div", { class: "scrolls", tabindex: 0 }, h("table", "", h("thead", "", head), h("tbody", "", body)));
}

/** @type {(tree: Tree, isWhole: boolean) => Child} */
function build(tree, isWhole) {
  if (typeof tree === "string") return tree;
  const [kind, detail, children] = tree;
  const inner = () => children.map((child) => build(child, isWhole));
  switch (kind) {
    case "fence": {
      const [language, text] = [detail.split(/[\s,]/)[0].toLowerCase(), children.join("").replace(/\n$/, "")];
      return language === "mermaid" && isWhole ? diagram(text) : codeBlock(text, language);
    }
    case "code": return h("code", "", spelled(children.join("")));
    case "heading": return h(HEADINGS[detail - 1], "", inner());
    case "list": return detail === null ? h("ul", "", inner()) : h("ol", { start: detail }, inner());
    case "check": return h("input", { type: "checkbox", disabled: true, checked: detail, "aria-label": t("console-state-done") });
    // Past the parser's depth, a table has lost its rows or its cells.
    case "table": return children.every((row) => row[2]?.every?.(Array.isArray)) ? table(detail, children) : h("p", "", inner());
    case "link": return link(detail, inner());
    // To fetch it would tell its host whatever the model has put in the address.
    case "image": return link(detail, [t("console-image"), " ", children.length > 0 ? inner() : detail]);
    case "html": return h("p", "verbatim", inner());
    default: return h(TAGS[kind] ?? "span", "", inner());
  }
}

/** Text that grows. Only the blocks that have changed are built again, so a selection in the others stays. */
export class Markdown {
  element = h("div", "markdown");
  /** @type {string[]} */
  #drawn = [];

  /** @param {string} text @param {boolean} isWhole Whether no more will come. */
  show(text, isWhole) {
    const blocks = parse(text);
    blocks.forEach((block, index) => {
      const isSettled = isWhole || index < blocks.length - 1;
      const json = JSON.stringify(block);
      const key = /mermaid/i.test(json) ? `${isSettled}${json}` : json;
      if (key === this.#drawn[index]) return;
      this.#drawn[index] = key;
      const [old, fresh] = [this.element.children[index], h("div", "", build(block, isSettled))];
      if (old) old.replaceWith(fresh);
      else this.element.append(fresh);
    });
    this.#drawn.length = blocks.length;
    while (this.element.children.length > blocks.length) this.element.lastElementChild?.remove();
    return this.element;
  }
}

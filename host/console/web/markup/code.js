// Blocks of code, with comments, strings, numbers and the usual keywords told apart.
import { copyButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { spelled } from "../ui/plain.js";
import { t } from "../words.js";

const MOST_COLOURED = 20_000;
const KEYWORDS = `as async await break case catch class const continue def defer do done elif else enum esac except export
  extends false False fi finally fn for from func function if impl import in interface let loop match mod mut new nil None
  null package private pub public raise return self static struct switch then this throw trait true True try type use var
  void where while with yield`.split(/\s+/).join("|");

/** One rough grammar serves every language: a wrong guess costs a colour, never a character.
 * @type {(comment: string, quoted: string) => RegExp} */
const grammar = (comment, quoted) =>
  new RegExp(String.raw`(${comment})|("(?:\\.|[^"\\\n])*"|${quoted})|(\b\d[\w.]*)|\b(${KEYWORDS})\b`, "g");
const [SLASHES, QUOTED] = [String.raw`//.*|/\*[^]*?(?:\*/|$)`, String.raw`'(?:\\.|[^'\\\n])*'`];
const KINDS = ["comment", "string", "literal", "keyword"];

/** @type {[languages: string, grammar: RegExp][]} */
const FAMILIES = [
  ["c cpp c++ cs csharp go java javascript js json jsonc jsx kotlin php swift ts tsx typescript", grammar(SLASHES, QUOTED)],
  ["rs rust wit", grammar(SLASHES, String.raw`'(?:\\.|[^'\\\n])'`)],
  ["bash dockerfile py python rb ruby sh shell toml yaml yml zsh", grammar(String.raw`(?<!\S)#.*`, QUOTED)],
];
const GRAMMARS = new Map(FAMILIES.flatMap(([languages, rules]) => languages.split(" ").map((name) => [name, rules])));

/** @type {(text: string, language: string) => import("../types.js").Child} */
function coloured(text, language) {
  if (text.length > MOST_COLOURED) return spelled(text);
  if (language === "diff") {
    return text.split(/(?<=\n)/).map((line) => h("span", { "+": "good", "-": "bad" }[line[0]] ?? "", spelled(line)));
  }
  const rules = GRAMMARS.get(language);
  if (!rules) return spelled(text);
  // Between each two stretches of plain text, `split` puts every group of the match.
  return text.split(rules).map((part, index) => {
    const kind = KINDS[(index % (KINDS.length + 1)) - 1];
    return part && (kind ? h("span", kind, spelled(part)) : spelled(part));
  });
}

/** @type {(text: string, language: string) => HTMLElement} */
export const codeBlock = (text, language) =>
  h("figure", "block", h("figcaption", "", h("span", "grow clip", language || t("console-plain-text")), copyButton(() => text)),
    h("pre", { tabindex: 0 }, h("code", "", coloured(text, language))));

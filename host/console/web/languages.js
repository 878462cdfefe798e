// The choice of language. Each is named in itself, for a user who cannot read the present one.
import { choose, chosen, names, t, tags } from "./messages.js";
import { button } from "./ui/controls.js";
import { showDialog } from "./ui/dialog.js";
import { h } from "./ui/dom.js";
import { icon } from "./ui/icons.js";

export function showLanguages() {
  const choices = [undefined, ...tags].map((tag) => {
    const isChosen = tag === chosen;
    const name = h("span", { class: "grow", lang: tag }, tag ? names[tag] : t("console-language-automatic"));
    const choice = button([name, isChosen && icon("check")], () => (isChosen ? dialog.close() : choose(tag)), "quiet");
    return Object.assign(choice, { ariaPressed: String(isChosen), autofocus: isChosen });
  });
  const dialog = showDialog(t("console-language"), "languages", h("div", "", choices));
}

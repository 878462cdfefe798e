// Asks for a token.
import { logIn } from "../api.js";
import "../theme.js";
import { form } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { t } from "../words.js";

/** @param {string} fault Why the last try has failed, if one has. */
export function showLogin(fault) {
  const hint = t`Paste the address that palisade serve has printed, or the token that its owner has given you.`;
  const login = form([{ name: "token", label: t`Token`, kind: "password", hint }], async ({ token }) => {
    await logIn(token.trim().split("#token=").at(-1) ?? "");
    location.reload();
  }, h("button", "primary grow", t`Log in`));
  login.querySelector(".fault")?.append(fault);
  document.body.prepend(h("main", "login", h("div", "", h("img", { src: "/icon.svg", alt: "" }), h("h1", "", t`Log in to Palisade`), login)));
  login.querySelector("input")?.focus();
}

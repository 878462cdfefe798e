// Asks for a token.
import { logIn } from "../api.js";
import { showLanguages } from "../languages.js";
import "../theme.js";
import { iconButton } from "../ui/controls.js";
import { form } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { t } from "../words.js";

/** @param {string} fault Why the last try has failed, if one has. */
export function showLogin(fault) {
  const hint = t("console-login-hint");
  const login = form([{ name: "token", label: t("console-login-token"), kind: "password", hint }], async ({ token }) => {
    await logIn(token.trim().split("#token=").at(-1) ?? "");
    location.reload();
  }, h("button", "primary grow", t("console-log-in")));
  login.querySelector(".fault")?.append(fault);
  const top = h("header", "", h("img", { src: "/icon.svg", alt: "" }), iconButton("language", t("console-language"), showLanguages));
  document.body.prepend(h("main", "login", h("div", "", top, h("h1", "", t("console-login-title")), login)));
  login.querySelector("input")?.focus();
}

// Asks for a token, and whether to take one that has come in a link.
/** @import { Me } from "../types.js" */
import { logIn } from "../api.js";
import { showLanguages } from "../languages.js";
import "../theme.js";
import { iconButton } from "../ui/controls.js";
import { confirmLoss, form } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { t } from "../words.js";

/** Any user can send their own link to another, and then read what that one types. @param {Me} user */
export async function confirmLink({ name, owner }) {
  return owner || new Promise((resolve) => {
    confirmLoss(t("console-link-question", { name }), t("console-link-consequence", { name }), t("console-log-in"), () => {
      // The drafts are the last user's.
      sessionStorage.clear();
      resolve(true);
    }).addEventListener("close", () => resolve(false));
  });
}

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

// What is around every page: the sidebar, and the move from one page to the next.
import { at, logOut, me } from "./api.js";
import { listenForKeys, showPalette, showShortcuts } from "./keys.js";
import { showLanguages } from "./languages.js";
import { lists, refresh, titleOf, watch } from "./lists.js";
import { resolve, routes } from "./routes.js";
import { listen } from "./stream.js";
import { switchTheme } from "./theme.js";
import { button, empty, iconButton } from "./ui/controls.js";
import { h, redraw } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { closeMenu, heading } from "./ui/layout.js";
import { causeOf } from "./ui/toast.js";
import { stateOf, t } from "./words.js";

const RECENT = 30;

const main = h("main");
const links = h("nav", { class: "links", "aria-label": t("console-pages") });
const recent = h("nav", { class: "recent", "aria-label": t("console-recent-sessions") });
let visit = new AbortController();
let title = "";

export function openFrame() {
  const skip = button(t("console-skip"), focusPage, "skip");
  const shade = h("div", { class: "shade", onclick: closeMenu });
  const offline = h("div", { class: "banner", role: "status" }, t("console-offline"));
  document.body.prepend(h("div", "frame", skip, sidebar(), shade, h("div", "stage", offline, main)));
  listenForKeys();
  listen();
  if (document.hidden) refresh("approvals");
  addEventListener("hashchange", () => location.hash.startsWith("#token=") || navigate());
  watch(["sessions", "approvals", "inbox"], drawLinks);
  navigate();
}

function sidebar() {
  const folder = me.folder.split("/").findLast(Boolean) ?? me.folder;
  const brand = h("div", "brand", h("img", { src: "/icon.svg", alt: "" }),
    h("div", "grow", h("strong", "", "Palisade"), h("div", { class: "clip small muted", title: me.folder }, folder)),
    iconButton("search", t("console-go-to-button"), showPalette));
  const user = h("div", "user",
    h("span", { class: "grow clip muted", title: me.roles.join(", ") }, me.name),
    iconButton("keyboard", t("console-shortcuts"), showShortcuts),
    iconButton("language", t("console-language"), showLanguages),
    iconButton("theme", t("console-switch-theme"), switchTheme),
    iconButton("leave", t("console-log-out"), logOut));
  const onclick = (/** @type {MouseEvent} */ event) => {
    if (event.target instanceof Element && event.target.closest("a")) closeMenu();
  };
  return h("aside", { class: "sidebar", onclick }, brand,
    h("a", { class: "button new", href: "#/" }, icon("plus"), t("console-new-session")), links, recent, user);
}

function drawLinks() {
  const current = (/** @type {string} */ href) => location.hash === href && "page";
  redraw(links, routes().map(({ name, title: label, count }) => {
    const href = `#/${name}`;
    const isWithin = name !== "sessions" && location.hash.startsWith(`${href}/`) && "true";
    return h("a", { href, "aria-current": current(href) || isWithin }, icon(name), h("span", "grow", label),
      Boolean(count?.()) && h("span", "count", String(count?.())));
  }));
  redraw(recent, lists.sessions.length > 0 && h("h2", "", t("console-recent")), lists.sessions.slice(0, RECENT).map((session) => {
    const href = at`#/sessions/${session.id}`;
    const [label, tone] = stateOf(session.state);
    return h("a", { href, "aria-current": current(href) }, h("span", "grow clip", titleOf(session)),
      session.state !== "idle" && h("span", { class: `dot ${tone}`, role: "img", "aria-label": label, title: label }));
  }));
  const open = lists.sessions.find((session) => location.hash === at`#/sessions/${session.id}`);
  const waiting = lists.approvals.length > 0 ? `(${lists.approvals.length}) ` : "";
  document.title = `${waiting}${open ? titleOf(open) : title} · Palisade`;
}

function focusPage() {
  const first = main.querySelector(".composer textarea") ?? main.querySelector(".page") ?? main.querySelector("h1");
  if (first instanceof HTMLElement) first.focus();
}

async function navigate() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const view = h("div", "view");
  main.replaceChildren(view);
  closeMenu();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  try {
    const found = resolve(location.hash);
    title = found.title;
    drawLinks();
    const drawn = found.page(view, signal, found.name);
    focusPage();
    await drawn;
  } catch (error) {
    if (signal.aborted) return;
    title = t("console-page-failed");
    main.replaceChildren(h("div", "view", heading(title), empty(causeOf(error), h("a", { href: "#/" }, t("console-start-session")))));
    drawLinks();
    focusPage();
  }
}

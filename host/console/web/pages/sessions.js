// Every session, with a search.
/** @import { Page, Session } from "../types.js" */
import { at, me } from "../api.js";
import { lists, titleOf, watch } from "../lists.js";
import { confirmDeletion } from "../session/page.js";
import { iconButton, stateBadge, when } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { entries, entry, heading, page } from "../ui/layout.js";
import { facts, folded, spent, t } from "../words.js";

const MOST = 200;

/** @param {Session} session */
function row(session) {
  const { id, turns, user, usage, state, used } = session;
  return entry(id,
    [h("a", { href: at`#/sessions/${id}`, class: "clip" }, titleOf(session)), state !== "idle" && stateBadge(state)],
    facts(user !== me.name && user, t("console-turn-count", { count: turns }), spent(usage)),
    when(used), iconButton("trash", t("console-delete-named", { name: titleOf(session) }), () => confirmDeletion(session)));
}

/** @type {Page} */
export function sessionsPage(view, signal) {
  const list = h("div");
  const search = h("input", { type: "search", "aria-label": t("console-sessions-search"), placeholder: t("console-search"), oninput: draw });
  function draw() {
    const sought = folded(search.value);
    const found = lists.sessions.filter(({ name, about, user }) => folded(`${name} ${about} ${user}`).includes(sought));
    redraw(list, entries(found.slice(0, MOST).map(row), sought ? t("console-sessions-no-match") : t("console-sessions-none")),
      found.length > MOST && h("p", "muted", t("console-sessions-latest", { most: MOST })));
  }
  view.append(heading(t("console-sessions"), search), page(list));
  watch(["sessions"], draw, signal);
}

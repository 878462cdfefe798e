// Every session, with a search.
/** @import { Page, Session } from "../types.js" */
import { at, me } from "../api.js";
import { lists, titleOf, watch } from "../lists.js";
import { confirmDeletion } from "../session/page.js";
import { iconButton, stateBadge, when } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { entries, entry, heading, page } from "../ui/layout.js";
import { facts, plural, spent, t } from "../words.js";

const MOST = 200;

/** @param {Session} session */
function row(session) {
  const { id, turns, user, usage, state, used } = session;
  return entry(id,
    [h("a", { href: at`#/sessions/${id}`, class: "clip" }, titleOf(session)), state !== "idle" && stateBadge(state)],
    facts(user !== me.name && user, plural(turns, t`1 turn`, t`${turns} turns`), spent(usage)),
    when(used), iconButton("trash", t`Delete ${titleOf(session)}`, () => confirmDeletion(session)));
}

/** @type {Page} */
export function sessionsPage(view, signal) {
  const list = h("div");
  const search = h("input", { type: "search", "aria-label": t`Search sessions`, placeholder: t`Search`, oninput: draw });
  function draw() {
    const sought = search.value.toLowerCase();
    const found = lists.sessions.filter(({ name, about, user }) => `${name} ${about} ${user}`.toLowerCase().includes(sought));
    redraw(list, entries(found.slice(0, MOST).map(row), sought ? t`No session matches.` : t`There is no session yet.`),
      found.length > MOST && h("p", "muted", t`These are the latest ${MOST}. Search for the others.`));
  }
  view.append(heading(t`Sessions`, search), page(list));
  watch(["sessions"], draw, signal);
}

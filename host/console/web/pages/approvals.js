// Every question that waits, of any session or task.
/** @import { Approval, Page } from "../types.js" */
import { at } from "../api.js";
import { lists, titleOf, watch } from "../lists.js";
import { approvals } from "../session/approval.js";
import { empty } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { heading, page } from "../ui/layout.js";
import { t } from "../words.js";

/** @param {Approval} approval */
function origin({ session, task }) {
  if (task) return h("a", { href: at`#/tasks/${task}` }, lists.tasks.find(({ id }) => id === task)?.name ?? t`Open its task`);
  const listed = lists.sessions.find(({ id }) => id === session);
  return h("a", { href: at`#/sessions/${session ?? ""}` }, listed ? titleOf(listed) : t`Open its session`);
}

/** @type {Page} */
export function approvalsPage(view, signal) {
  const none = empty(t`Nothing waits for you`, t`When a session or a task needs more than its sandbox allows, it asks here.`);
  watch(["approvals"], () => (none.hidden = lists.approvals.length > 0), signal);
  view.append(heading(t`Approvals`), page(none, approvals(() => true, signal, origin)));
}

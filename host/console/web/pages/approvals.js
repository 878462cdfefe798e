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
  if (task) return h("a", { href: at`#/tasks/${task}` }, lists.tasks.find(({ id }) => id === task)?.name ?? t("console-open-task"));
  const listed = lists.sessions.find(({ id }) => id === session);
  return h("a", { href: at`#/sessions/${session ?? ""}` }, listed ? titleOf(listed) : t("console-open-session"));
}

/** @type {Page} */
export function approvalsPage(view, signal) {
  const none = empty(t("console-approvals-none"), t("console-approvals-about"));
  watch(["approvals"], () => (none.hidden = lists.approvals.length > 0), signal);
  view.append(heading(t("console-approvals")), page(none, approvals(() => true, signal, origin)));
}

// The queue, and a form that adds to it.
/** @import { Page, Task } from "../types.js" */
import { at, post } from "../api.js";
import { faults, lists, refresh, watch } from "../lists.js";
import { models } from "../session/terms.js";
import { button, empty, stateBadge, when } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h, redraw } from "../ui/dom.js";
import { entries, entry, heading, page } from "../ui/layout.js";
import { causeOf } from "../ui/toast.js";
import { facts, money, plural, t } from "../words.js";

const MOST = 500;
const PRIORITIES = [["user", t`First`], ["scheduled", t`With scheduled work`], ["background", t`In the background`]];

/** @param {Task} task */
export function factsOf({ id, user, priority, files, cost_usd: cost }) {
  const changed = files.length > 0 && plural(files.length, t`1 file`, t`${files.length} files`);
  return facts(id, user, priority !== "user" && Object.fromEntries(PRIORITIES)[priority], changed, cost ? money(cost) : "");
}

async function add() {
  const options = [["", t`Default model`], ...(await models()).map(({ name }) => [name, name])];
  ask(t`New task`, t`Add to the queue`, [
    { name: "prompt", label: t`What to do`, kind: "lines", hint: t`It works on the last commit, in a worktree of its own.` },
    { name: "priority", label: t`Priority`, options: PRIORITIES },
    { name: "model", label: t`Model`, options },
  ], async ({ prompt, priority, model }) => {
    const task = await post("/tasks", { prompt, priority, choice: model ? { model } : {} });
    await refresh("tasks");
    location.assign(at`#/tasks/${task.id}`);
  });
}

/** @type {Page} */
export function tasksPage(view, signal) {
  const list = h("div");
  const adding = button(t`New task`, add, "primary");
  view.append(heading(t`Tasks`, adding), page(list));
  watch(["tasks"], () => {
    const fault = faults.get("tasks");
    adding.hidden = Boolean(fault);
    const rows = lists.tasks.slice(0, MOST).map((task) => entry(task.id,
      h("a", { href: at`#/tasks/${task.id}`, class: "clip" }, task.name), factsOf(task), when(task.updated), stateBadge(task.state)));
    if (fault) redraw(list, empty(t`The queue cannot be read`, causeOf(fault)));
    else if (rows.length === 0) redraw(list, empty(t`There is no task yet`, t`A task works on its own while you do something else, and ends in a diff for you to review.`));
    else redraw(list, entries(rows, ""), lists.tasks.length > MOST && h("p", "muted", t`These are the latest ${MOST}.`));
  }, signal);
}

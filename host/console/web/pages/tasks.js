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
import { facts, language, money, t } from "../words.js";

const MOST = 500;
const PRIORITIES = [["user", t("console-priority-user")], ["scheduled", t("console-priority-scheduled")], ["background", t("console-priority-background")]];

/** @param {Task} task */
export function factsOf({ id, user, priority, files, cost_usd: cost }) {
  const changed = files.length > 0 && t("console-file-count", { count: files.length });
  return facts(id, user, priority !== "user" && Object.fromEntries(PRIORITIES)[priority], changed, cost ? money(cost) : "");
}

async function add() {
  const options = [["", t("console-model-default")], ...(await models()).map(({ name }) => [name, name])];
  ask(t("console-task-new"), t("console-task-add"), [
    { name: "prompt", label: t("console-task-prompt"), kind: "lines", hint: t("console-task-prompt-hint") },
    { name: "priority", label: t("console-priority"), options: PRIORITIES },
    { name: "model", label: t("console-model"), options },
  ], async ({ prompt, priority, model }) => {
    const task = await post("/tasks", { prompt, priority, choice: { model: model || null, language } });
    await refresh("tasks");
    location.assign(at`#/tasks/${task.id}`);
  });
}

/** @type {Page} */
export function tasksPage(view, signal) {
  const list = h("div");
  const adding = button(t("console-task-new"), add, "primary");
  view.append(heading(t("console-tasks"), adding), page(list));
  watch(["tasks"], () => {
    const fault = faults.get("tasks");
    adding.hidden = Boolean(fault);
    const rows = lists.tasks.slice(0, MOST).map((task) => entry(task.id,
      h("a", { href: at`#/tasks/${task.id}`, class: "clip" }, task.name), factsOf(task), when(task.updated), stateBadge(task.state)));
    if (fault) redraw(list, empty(t("console-tasks-failed"), causeOf(fault)));
    else if (rows.length === 0) redraw(list, empty(t("console-tasks-none"), t("console-tasks-about")));
    else redraw(list, entries(rows, ""), lists.tasks.length > MOST && h("p", "muted", t("console-tasks-latest", { most: MOST })));
  }, signal);
}

// One task: what it does, what it has changed, and what can be done with it.
/** @import { Page, Task } from "../types.js" */
import { at, get, me, post, request } from "../api.js";
import { lists, refresh, watch } from "../lists.js";
import { approvals } from "../session/approval.js";
import { Conversation } from "../session/conversation.js";
import { button, empty, iconButton, stateBadge } from "../ui/controls.js";
import { ask, confirmLoss } from "../ui/dialog.js";
import { fileDiff, filesOf } from "../ui/diff.js";
import { fill, h, redraw } from "../ui/dom.js";
import { heading, page } from "../ui/layout.js";
import { causeOf, tell } from "../ui/toast.js";
import { retold, t } from "../words.js";
import { factsOf } from "./tasks.js";

const AT_WORK = ["queued", "running", "waiting"];
const UNFOLDED_FILES = 20;

/** @param {Task} task */
function actionsFor({ id, state, roles, diff_bytes: bytes }) {
  async function act(/** @type {string} */ verb, /** @type {unknown} */ body = undefined) {
    await post(at`/tasks/${id}/${verb}`, body);
    await refresh("tasks");
  }
  if (AT_WORK.includes(state)) return button(t("console-task-cancel"), () => act("cancel"));
  const resume = () => ask(t("console-task-continue-title"), t("console-task-add"),
    [{ name: "prompt", label: t("console-task-continue-prompt"), kind: "lines" }], (values) => act("continue", values));
  const remove = () => confirmLoss(t("console-task-delete"), t("console-task-delete-loss"), t("console-delete"), async () => {
    location.assign("#/tasks");
    await request("DELETE", at`/tasks/${id}`);
    await refresh("tasks");
  });
  const apply = () => act("apply").then(() => tell(t("console-task-applied")));
  return [
    iconButton("trash", t("console-delete"), remove),
    roles.every((role) => me.roles.includes(role)) && button(t("console-task-continue"), resume),
    state !== "applied" && bytes > 0 && me.roles.includes("write") && button(t("console-task-apply"), apply, "primary"),
  ];
}

/** @param {Task} task */
async function changesOf({ id, state, diff_bytes: bytes }) {
  if (AT_WORK.includes(state)) return empty(t("console-task-open"), t("console-task-open-about"));
  if (bytes === 0) return empty(t("console-task-unchanged"));
  try {
    return filesOf((await get(at`/tasks/${id}/diff`)).diff).map((file, index) => fileDiff(file, index < UNFOLDED_FILES));
  } catch (error) {
    return empty(t("console-task-no-diff"), causeOf(error));
  }
}

/** @type {Page} */
export async function taskPage(view, signal, id) {
  const [title, actions, summary, diffs] = [h("span"), h("span", "actions"), h("div", "summary"), h("div", "changes")];
  const conversation = new Conversation(signal);
  const parts = [{ label: t("console-task-activity"), element: conversation.element }, { label: t("console-task-changes"), element: page(diffs) }];
  const switches = parts.map(({ label }, index) => button(label, () => showPart(index)));
  function showPart(/** @type {number} */ shown) {
    parts.forEach(({ element }, index) => (element.hidden = index !== shown));
    switches.forEach((one, index) => (one.ariaPressed = String(index === shown)));
  }
  switches[1].hidden = !me.roles.includes("read");
  showPart(0);
  view.append(heading(title, actions), h("div", "column", summary, h("div", "tabs", switches)), ...parts.map(({ element }) => element),
    h("div", "dock", approvals(({ task }) => task === id, signal)));

  let updated = "";
  async function draw(/** @type {Task} */ task) {
    if (Date.parse(task.updated) < Date.parse(updated) || task.updated === updated) return;
    updated = task.updated;
    title.textContent = task.name;
    view.classList.toggle("idle", !AT_WORK.includes(task.state));
    redraw(actions, actionsFor(task));
    fill(summary, h("p", "", stateBadge(task.state), h("span", "muted", factsOf(task))), task.cause && h("p", "fault", retold(task.cause)),
      task.uncommitted && h("p", "small muted", t("console-task-uncommitted")));
    const changes = !switches[1].hidden && (await changesOf(task));
    if (task.updated === updated) fill(diffs, changes);
  }

  /** @type {Task} */
  const first = await get(at`/tasks/${id}`);
  if (first.state === "done" && first.diff_bytes > 0 && !switches[1].hidden) showPart(1);
  draw(first);
  watch(["tasks"], () => lists.tasks.filter((task) => task.id === id).forEach(draw), signal);
  await conversation.open(at`/tasks/${id}`, false);
}

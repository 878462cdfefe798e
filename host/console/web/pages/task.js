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
import { t } from "../words.js";
import { factsOf } from "./tasks.js";

const AT_WORK = ["queued", "running", "waiting"];
const UNFOLDED_FILES = 20;

/** @param {Task} task */
function actionsFor({ id, state, roles, diff_bytes: bytes }) {
  async function act(/** @type {string} */ verb, /** @type {unknown} */ body = undefined) {
    await post(at`/tasks/${id}/${verb}`, body);
    await refresh("tasks");
  }
  if (AT_WORK.includes(state)) return button(t`Cancel the task`, () => act("cancel"));
  const resume = () => ask(t`Continue the task`, t`Add to the queue`, [{ name: "prompt", label: t`What to do next`, kind: "lines" }],
    (values) => act("continue", values));
  const remove = () => confirmLoss(t`Delete this task?`, t`Changes that have not been applied are lost with it.`, t`Delete`, async () => {
    location.assign("#/tasks");
    await request("DELETE", at`/tasks/${id}`);
    await refresh("tasks");
  });
  const apply = () => act("apply").then(() => tell(t`The changes are in the workspace.`));
  return [
    iconButton("trash", t`Delete`, remove),
    roles.every((role) => me.roles.includes(role)) && button(t`Continue`, resume),
    state !== "applied" && bytes > 0 && me.roles.includes("write") && button(t`Apply`, apply, "primary"),
  ];
}

/** @param {Task} task */
async function changesOf({ id, state, diff_bytes: bytes }) {
  if (AT_WORK.includes(state)) return empty(t`It has not ended`, t`Its changes are shown when it has.`);
  if (bytes === 0) return empty(t`It has changed nothing`);
  try {
    return filesOf((await get(at`/tasks/${id}/diff`)).diff).map((file, index) => fileDiff(file, index < UNFOLDED_FILES));
  } catch (error) {
    return empty(t`Its changes cannot be shown`, causeOf(error));
  }
}

/** @type {Page} */
export async function taskPage(view, signal, id) {
  const [title, actions, summary, diffs] = [h("span"), h("span", "actions"), h("div", "summary"), h("div", "changes")];
  const conversation = new Conversation(signal);
  const parts = [{ label: t`Activity`, element: conversation.element }, { label: t`Changes`, element: page(diffs) }];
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
    fill(summary, h("p", "", stateBadge(task.state), h("span", "muted", factsOf(task))), task.cause && h("p", "fault", task.cause),
      task.uncommitted && h("p", "small muted", t`It does not see the changes that were uncommitted when it was added.`));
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

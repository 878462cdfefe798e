// What automations have reported.
/** @import { Letter, Page } from "../types.js" */
import { at, post, request } from "../api.js";
import { lists, refresh, watch } from "../lists.js";
import { badge, button, empty, fold, stateBadge, when } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { heading, page } from "../ui/layout.js";
import { t } from "../words.js";

/** @type {Page} */
export function inboxPage(view, signal) {
  const list = h("div");
  const unfolded = new Set();

  function row(/** @type {Letter} */ { name, title, source, time, read, failed, text, task }) {
    const remove = () => request("DELETE", at`/inbox/${name}`).then(() => refresh("inbox"));
    const summary = [h("span", `grow clip ${read ? "" : "title"}`, title), !read && badge(t("console-inbox-new"), "accent"), failed && stateBadge("failed"),
      h("span", "small muted wide", source), when(time)];
    const body = () => [text && h("pre", "report", text),
      h("div", "actions end", task && h("a", { class: "button", href: at`#/tasks/${task}` }, t("console-open-task")), button(t("console-delete"), remove))];
    const details = fold(summary, body, unfolded.has(name));
    details.firstElementChild?.addEventListener("click", async () => {
      if (unfolded.delete(name)) return;
      unfolded.add(name);
      if (!read) await post(at`/inbox/${name}/read`).then(() => refresh("inbox"));
    });
    return h("li", { "data-key": name }, details);
  }

  view.append(heading(t("console-inbox")), page(list));
  watch(["inbox"], () => redraw(list, lists.inbox.length > 0
    ? h("ul", "entries letters", lists.inbox.map(row))
    : empty(t("console-inbox-none"), t("console-inbox-about"), h("a", { href: "#/automations" }, t("console-inbox-switch-on")))), signal);
}

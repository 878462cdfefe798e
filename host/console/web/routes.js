// The console's pages, by the first part of their address.
/** @import { Page } from "./types.js" */
import { me } from "./api.js";
import { lists } from "./lists.js";
import { approvalsPage } from "./pages/approvals.js";
import { auditPage } from "./pages/audit.js";
import { automationsPage } from "./pages/automations.js";
import { costsPage } from "./pages/costs.js";
import { inboxPage } from "./pages/inbox.js";
import { pluginsPage } from "./pages/plugins.js";
import { sessionsPage } from "./pages/sessions.js";
import { settingsPage } from "./pages/settings.js";
import { taskPage } from "./pages/task.js";
import { tasksPage } from "./pages/tasks.js";
import { sessionPage } from "./session/page.js";
import { t } from "./words.js";

/**
 * @typedef {object} Route
 * @property {string} name In the address, and of its icon.
 * @property {string} title
 * @property {string} key What goes to it, after `g`.
 * @property {Page} page
 * @property {Page} [one] For an address that names one of its items.
 * @property {boolean} [owners] Whether only the owner has it.
 * @property {() => number} [count] What waits there.
 */

/** @type {Route[]} */
const ROUTES = [
  { name: "sessions", title: t("console-sessions"), key: "s", page: sessionsPage, one: sessionPage },
  { name: "tasks", title: t("console-tasks"), key: "t", page: tasksPage, one: taskPage },
  { name: "approvals", title: t("console-approvals"), key: "a", page: approvalsPage, count: () => lists.approvals.length },
  { name: "inbox", title: t("console-inbox"), key: "i", page: inboxPage, owners: true, count: unread },
  { name: "automations", title: t("console-automations"), key: "u", page: automationsPage, owners: true },
  { name: "plugins", title: t("console-plugins"), key: "p", page: pluginsPage, owners: true },
  { name: "costs", title: t("console-costs"), key: "c", page: costsPage },
  { name: "audit", title: t("console-audit"), key: "l", page: auditPage, owners: true },
  { name: "settings", title: t("console-settings"), key: "e", page: settingsPage, owners: true },
];

function unread() {
  return lists.inbox.filter((letter) => !letter.read).length;
}

/** Those that this user may open. */
export const routes = () => ROUTES.filter((route) => me.owner || !route.owners);

/** @type {(hash: string) => { page: Page, title: string, name: string }} */
export function resolve(hash) {
  const [, first = "", name = ""] = hash.split("/").map(decodeURIComponent);
  if (!first) return { page: sessionPage, title: t("console-new-session"), name };
  const route = routes().find((one) => one.name === first);
  if (!route) throw new Error(t("console-page-unknown"));
  return { page: (name && route.one) || route.page, title: route.title, name };
}

// The lists that the server says have changed, kept up to date for whoever shows them.
/** @import { Lists, Session } from "./types.js" */
import { get, me, Refusal } from "./api.js";
import { complain } from "./ui/toast.js";
import { t } from "./words.js";

/** @type {Lists} */
export const lists = { sessions: [], approvals: [], tasks: [], inbox: [] };

const changes = new EventTarget();
/** Those being fetched, and whether each has changed again since. @type {Map<keyof Lists, boolean>} */
const fetching = new Map();
/** Why a list is missing, such as a policy that forbids it. @type {Map<keyof Lists, string>} */
export const faults = new Map();

/** @param {keyof Lists} topic */
export async function refresh(topic) {
  if (!Object.hasOwn(lists, topic) || (topic === "inbox" && !me.owner)) return;
  const isFetching = fetching.has(topic);
  fetching.set(topic, isFetching);
  if (isFetching) return;
  try {
    lists[topic] = await get(`/${topic}`);
    faults.delete(topic);
  } catch (error) {
    if (!(error instanceof Refusal)) complain(error);
    // Silence is shown as a lost connection, and every list is fetched again when that is back.
    else if (error.status !== 0 && error.status !== 401) {
      if (!faults.has(topic) && topic !== "tasks") complain(error);
      faults.set(topic, error.message);
      if (error.status === 429) setTimeout(() => refresh(topic), 2000);
    }
  }
  const isStale = fetching.get(topic);
  fetching.delete(topic);
  changes.dispatchEvent(new Event(topic));
  if (isStale) await refresh(topic);
}

/** Calls `draw` now, and whenever one of these lists has been fetched.
 * @type {(topics: (keyof Lists)[], draw: () => void, signal?: AbortSignal) => void} */
export function watch(topics, draw, signal) {
  for (const topic of topics) changes.addEventListener(topic, draw, { signal });
  draw();
}

/** @param {Session} session */
export const titleOf = (session) => (session.name === session.id ? session.about || t("console-new-session") : session.name);

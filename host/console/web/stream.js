// The tab's one stream of events, which resumes where it broke off.
/** @import { Event } from "./types.js" */
import { Refusal, send } from "./api.js";
import { refresh } from "./lists.js";
import { complain } from "./ui/toast.js";

/** The server sends a comment every 15 s, so a longer silence is a dead connection. */
const SILENCE_MS = 45_000;
const LONGEST_PAUSE_MS = 8000;
const HIDDEN_POLL_MS = 10_000;

/** @typedef {{ path: string, after: number, take: (event: Event) => void }} Subject */

/** What is followed besides the lists. @type {Subject | null} */
let subject = null;
let connection = new AbortController();

/** Has each event of a session or a task, from the one after this number, until `signal` ends.
 * @type {(path: string, after: number, take: Subject["take"], signal: AbortSignal) => void} */
export function follow(path, after, take, signal) {
  if (signal.aborted) return;
  subject = { path, after, take };
  signal.addEventListener("abort", () => {
    subject = null;
    connect();
  });
  connect();
}

export function listen() {
  // A browser has six connections to a server, for all its tabs, so a hidden tab gives its own up.
  document.addEventListener("visibilitychange", () => connect());
  addEventListener("online", () => connect());
  setInterval(() => document.hidden && refresh("approvals"), HIDDEN_POLL_MS);
  connect();
}

async function connect(pause = 250) {
  connection.abort();
  if (document.hidden) return;
  const own = (connection = new AbortController());
  let isWhole = false;
  try {
    await read(subject, own.signal, () => {
      isWhole = true;
      document.body.classList.remove("offline");
    });
  } catch (error) {
    if (own.signal.aborted) return;
    if (error instanceof Refusal && subject && [400, 403, 404].includes(error.status)) {
      complain(error);
      subject = null;
    } else if (!isWhole) document.body.classList.add("offline");
  }
  const next = isWhole ? 250 : Math.min(pause * 2, LONGEST_PAUSE_MS);
  setTimeout(() => own.signal.aborted || connect(next), next);
}

/** @type {(followed: Subject | null, signal: AbortSignal, opened: () => void) => Promise<void>} */
async function read(followed, signal, opened) {
  const silence = new AbortController();
  let timer = setTimeout(() => silence.abort(), SILENCE_MS);
  const path = followed ? `${followed.path}/events?changes=true&after=${followed.after}` : "/events";
  const { body } = await send("GET", path, undefined, AbortSignal.any([signal, silence.signal]));
  if (!body) return;
  opened();
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk = await reader.read(); !chunk.done && !signal.aborted; chunk = await reader.read()) {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(), SILENCE_MS);
    const frames = (rest + chunk.value).split("\n\n");
    rest = frames.pop() ?? "";
    for (const frame of frames) {
      try {
        dispatch(frame.split("\n"), followed);
      } catch (error) {
        // It is no fault of the connection, and the next event may be sound.
        reportError(error);
      }
    }
  }
}

/** @type {(lines: string[], followed: Subject | null) => void} */
function dispatch(lines, followed) {
  const field = (/** @type {string} */ name) => lines.find((line) => line.startsWith(name))?.slice(name.length).trim();
  const data = field("data:");
  if (!data) return;
  const value = JSON.parse(data);
  if (field("event:") === "changed") value.topics.forEach(refresh);
  else if (followed && value.seq > followed.after) {
    followed.after = value.seq;
    followed.take(value);
  }
}

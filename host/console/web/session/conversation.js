// The rows of a session or a task: its newest page first, then its stream, and older pages on the way up.
/** @import { Event } from "../types.js" */
import { get } from "../api.js";
import { follow } from "../stream.js";
import { iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { announce, complain } from "../ui/toast.js";
import { stateOf, t } from "../words.js";
import { drawRow } from "./rows.js";
import { showTimeline } from "./timeline.js";
import { Transcript } from "./transcript.js";
import { RowWindow } from "./window.js";

const [FIRST_PAGE, LATER_PAGE] = [200, 1000];

export class Conversation {
  #transcript = new Transcript();
  #path = "";
  /** Where the next older page ends, if there is one. @type {number | undefined} */
  #before;
  /** The end of a step whose start is in that page. @type {Event[]} */
  #heldBack = [];
  /** @type {Promise<void> | undefined} */
  #loading;
  #signal;
  #window;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#signal = signal;
    const toEnd = iconButton("down", t("console-to-end"), () => this.toEnd(), "to-end");
    toEnd.hidden = true;
    this.#window = new RowWindow({
      items: () => this.#transcript.items,
      draw: (item) => drawRow(item, (seq) => this.showTimeline(seq)),
      placed: (isNearTop, follows) => {
        if (follows && document.activeElement === toEnd) this.#window.element.focus();
        toEnd.hidden = follows;
        if (isNearTop) this.#loadOlder();
      },
    }, signal);
    Object.assign(this.#window.element, { role: "region", ariaLabel: t("console-conversation") });
    this.element = h("div", "scroller", this.#window.element, toEnd);
  }

  /** @param {string} path @param {boolean} hasHistory @param {(event: Event) => void} [observe] Gets each live event. */
  async open(path, hasHistory, observe) {
    this.#path = path;
    const page = hasHistory ? await get(`${path}/history?limit=${FIRST_PAGE}`) : { events: [], more: false, after: 0 };
    let events = this.#whole(page);
    // A step can be longer than a page, and its calls have to be known before their ends arrive.
    while (events.length === 0 && this.#before !== undefined) events = this.#whole(await this.#older());
    for (const event of events) this.#transcript.take(event);
    this.#window.update();
    follow(path, page.after, (event) => {
      this.#transcript.take(event);
      this.#window.update();
      if (event.type === "turn_finished") announce(t("console-turn-ended", { outcome: stateOf(event.outcome)[0] }));
      observe?.(event);
    }, this.#signal);
  }

  get waiting() {
    return this.#transcript.waiting;
  }

  toEnd() {
    this.#window.toEnd();
  }

  /** Of the turn that has this event, or else the last. */
  showTimeline(seq = Infinity) {
    return showTimeline(seq, () => this.#transcript.events, async () => {
      const had = this.#before !== undefined;
      await this.#loadOlder();
      return had;
    });
  }

  #older() {
    return get(`${this.#path}/history?limit=${LATER_PAGE}&before=${this.#before}`);
  }

  /** A page from its first whole step on. @param {{ events: Event[], more: boolean }} page */
  #whole({ events, more }) {
    this.#before = more ? events[0]?.seq : undefined;
    const all = [...events, ...this.#heldBack];
    const start = this.#before === undefined ? 0 : all.findIndex(({ type }) => type === "turn_started" || type === "reply");
    this.#heldBack = start < 0 ? all : all.slice(0, start);
    return all.slice(this.#heldBack.length);
  }

  #loadOlder() {
    if (this.#before === undefined) return undefined;
    return (this.#loading ??= this.#older().then((page) => {
      const older = new Transcript();
      for (const event of this.#whole(page)) older.take(event);
      this.#transcript.items = older.items.concat(this.#transcript.items);
      this.#transcript.events = older.events.concat(this.#transcript.events);
      this.#loading = undefined;
      this.#window.update();
    }, async (error) => {
      complain(error);
      // Or it would be asked again with every frame.
      await new Promise((resolve) => setTimeout(resolve, 2000));
      this.#loading = undefined;
    }));
  }
}

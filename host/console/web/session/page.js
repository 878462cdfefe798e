// One session. A new one is made on the server only when it is first needed.
/** @import { Choice, Event, Message, Page, Session } from "../types.js" */
import { at, get, me, post, Refusal, request } from "../api.js";
import { lists, refresh, titleOf, watch } from "../lists.js";
import { iconButton } from "../ui/controls.js";
import { ask, confirmLoss } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { heading } from "../ui/layout.js";
import { facts, language, spent, t } from "../words.js";
import { Activity } from "./activity.js";
import { approvals } from "./approval.js";
import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { Terms } from "./terms.js";

/** @type {Page} */
export const sessionPage = (view, signal, id) => new SessionView(view, signal, id).open();

/** @param {Session} session */
export const confirmDeletion = (session, then = () => {}) =>
  confirmLoss(t("console-delete-session"), t("console-delete-session-loss"), t("console-delete"), async () => {
    then();
    await request("DELETE", at`/sessions/${session.id}`);
    await refresh("sessions");
  });

class SessionView {
  /** @type {Session | undefined} */
  #session;
  /** @type {Promise<void> | undefined} */
  #opening;
  /** What has been chosen before there is a session. @type {Choice} */
  #choice = {};
  /** Messages and choices reach the server in the order that they were made. @type {Promise<unknown>} */
  #last = Promise.resolve();
  /** Whether the session has been told to answer in this language. It can have been begun in another. */
  #hasLanguage = false;
  #state = "idle";
  /** The last message that the server has accepted, from any tab. @type {string | undefined} */
  #queued;
  #title = h("span");
  #facts = h("span", "small muted wide");
  #activity = new Activity();
  #terms = new Terms((choice) => this.#inOrder(() => this.#choose(choice)));
  #actions = h("span", { class: "actions", hidden: true },
    iconButton("timeline", t("console-timeline"), () => this.#conversation.showTimeline()),
    iconButton("edit", t("console-rename"), () => this.#rename()),
    iconButton("trash", t("console-delete"), () => this.#session && confirmDeletion(this.#session, () => location.assign("#/"))));
  #conversation;
  #composer;
  #view;
  #signal;
  #id;

  /** @param {HTMLElement} view @param {AbortSignal} signal @param {string} id */
  constructor(view, signal, id) {
    this.#view = view;
    this.#signal = signal;
    this.#id = id;
    this.#conversation = new Conversation(signal);
    this.#composer = new Composer({
      send: (message, waits) => this.#inOrder(() => this.#send(message, waits)),
      stop: () => this.#inOrder(() => post(`${this.#path}/cancel`)),
      verbs: () => this.#inOrder(() => this.#verbs()),
    }, this.#terms.element, view, signal);
    this.#composer.keepDraft(id);
    this.#title.textContent = id ? "" : t("console-new-session");
    const welcome = h("div", "welcome", h("img", { src: "/icon.svg", alt: "" }), h("h2", "", t("console-welcome")),
      h("p", "muted", t("console-welcome-about")));
    view.classList.add("session");
    view.classList.toggle("fresh", !id);
    view.append(heading(this.#title, this.#facts, this.#actions), welcome, this.#conversation.element,
      h("div", "dock", this.#activity.element, approvals(({ session }) => session === this.#id, signal), this.#composer.element));
  }

  get #path() {
    return at`/sessions/${this.#id}`;
  }

  async open() {
    if (this.#id) await this.#ready();
  }

  /** @template Result @param {() => Promise<Result>} action */
  #inOrder(action) {
    const result = this.#last.then(action, action);
    this.#last = result;
    return result;
  }

  #ready() {
    return (this.#opening ??= this.#connect().catch((error) => {
      this.#opening = undefined;
      throw error;
    }));
  }

  async #connect() {
    /** @type {Session} */
    const session = await (this.#id ? get(this.#path) : post("/sessions", { ...this.#choice, language }));
    if (!this.#id) {
      this.#hasLanguage = true;
      this.#id = session.id;
      this.#composer.keepDraft(session.id);
      if (!this.#signal.aborted) history.replaceState(null, "", `#${this.#path}`);
    }
    this.#show(session);
    await this.#conversation.open(this.#path, true, (event) => this.#take(event));
    this.#activity.setWaiting(this.#conversation.waiting);
    let isCurrent = false;
    watch(["sessions"], () => {
      const listed = lists.sessions.find(({ id }) => id === this.#id);
      if (listed && isCurrent) this.#show(listed);
      isCurrent = true;
    }, this.#signal);
  }

  /** @param {Session} session */
  #show(session) {
    this.#session = session;
    this.#title.textContent = titleOf(session);
    this.#facts.textContent = facts(session.user !== me.name && session.user, session.terms?.profile, spent(session.usage));
    this.#actions.hidden = false;
    this.#terms.show(session.terms ?? {});
    this.#setState(session.state);
  }

  /** @param {string} state */
  #setState(state) {
    this.#state = state;
    this.#view.classList.toggle("idle", state === "idle");
    this.#activity.setState(state);
    this.#composer.setBusy(state !== "idle");
  }

  /** @param {Event} event */
  #take(event) {
    this.#activity.take(event);
    if (event.type === "prompt_queued" || event.type === "prompt_ended") this.#activity.setWaiting(this.#conversation.waiting);
    if (event.type === "prompt_queued") this.#queued = event.text;
    else if (event.type === "turn_started") {
      this.#view.classList.remove("fresh");
      // A terminal's turn has no `prompt_ended`.
      if (event.user) this.#setState("running");
    } else if (event.type === "prompt_ended" && event.waiting === 0) {
      const { sent } = this.#composer;
      this.#composer.sent = undefined;
      if (!event.began && event.outcome !== "done" && sent?.text === this.#queued) sent?.restore();
      this.#setState("idle");
    }
  }

  /** @param {Message} message @param {boolean} waits */
  async #send(message, waits) {
    await this.#ready();
    if (!this.#hasLanguage) await request("PATCH", this.#path, { language });
    this.#hasLanguage = true;
    this.#view.classList.remove("fresh");
    this.#conversation.toEnd();
    const { text, images } = message;
    if (this.#state === "idle") {
      this.#setState("running");
      return post(`${this.#path}/messages`, message).catch((error) => {
        this.#setState("idle");
        throw error;
      });
    }
    if (!waits && images.length === 0 && !text.startsWith("/")) {
      try {
        return await this.#activity.steer(text, post(`${this.#path}/steer`, message));
      } catch (error) {
        // The turn has ended meanwhile, so this begins the next.
        if (!(error instanceof Refusal) || error.status !== 409) throw error;
      }
    }
    return post(`${this.#path}/messages`, message);
  }

  /** @param {Choice} choice */
  async #choose(choice) {
    if (this.#id) return this.#show(await request("PATCH", this.#path, choice));
    this.#choice = { ...this.#choice, ...choice };
    this.#terms.show(this.#choice);
  }

  async #verbs() {
    await this.#ready();
    // Only its process knows them, and an empty choice starts that.
    if (this.#session?.verbs.length === 0) await this.#choose({});
    return this.#session?.verbs ?? [];
  }

  #rename() {
    const value = this.#session?.name === this.#id ? "" : this.#session?.name;
    ask(t("console-rename-title"), t("console-rename"), [{ name: "name", label: t("console-name"), value }], async ({ name }) => {
      this.#show(await request("PATCH", this.#path, { name }));
      await refresh("sessions");
    });
  }
}

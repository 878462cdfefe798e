// What a session is doing, and the messages that it has not taken yet.
/** @import { Event } from "../types.js" */
import { fill, h } from "../ui/dom.js";
import { t } from "../words.js";

/** @typedef {{ text: string, steers: boolean }} Pending */

export class Activity {
  #doing = h("span");
  #status = h("p", { hidden: true }, h("span", "spinner"), this.#doing);
  #list = h("div");
  element = h("div", "activity", this.#status, this.#list);
  /** @type {Pending[]} */
  #pending = [];

  /** @param {string} state As a session has it. */
  setState(state) {
    this.#status.hidden = state !== "running";
    if (state !== "running" || !this.#doing.textContent) this.#doing.textContent = t`Working…`;
  }

  /** Shows a message until the session takes it, or `sending` fails. @param {Pending} message @param {Promise<unknown>} sending */
  async expect(message, sending) {
    this.#show([...this.#pending, message]);
    try {
      await sending;
    } catch (error) {
      this.#show(this.#pending.filter((other) => other !== message));
      throw error;
    }
  }

  /** @param {Event} event */
  take(event) {
    let doing = t`Working…`;
    if (event.type === "waiting") doing = t`The model has been silent for ${event.seconds} s…`;
    else if (event.type === "calling") doing = t`Writing a call…`;
    if (this.#doing.textContent !== doing) this.#doing.textContent = doing;

    const first = this.#pending.find(({ steers }) => !steers);
    if (event.type === "steered") this.#show(this.#pending.filter(({ steers }) => !steers));
    else if (event.type === "turn_started") this.#show(this.#pending.filter((message) => message !== first));
    else if (event.type === "prompt_ended") this.#show(this.#pending.filter((message) => !message.steers && (event.began || message !== first)));
  }

  /** @param {Pending[]} pending */
  #show(pending) {
    this.#pending = pending;
    fill(this.#list, pending.map(({ text, steers }) =>
      h("p", "", h("span", "badge", steers ? t`Steering` : t`Next`), h("span", "clip", text.slice(0, 200)))));
  }
}

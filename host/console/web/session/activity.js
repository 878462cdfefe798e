// What a session is doing, and the messages that it has not taken yet.
/** @import { Event } from "../types.js" */
import { fill, h } from "../ui/dom.js";
import { t } from "../words.js";

/** @type {(label: string, text: string) => HTMLElement} */
const line = (label, text) => h("p", "", h("span", "badge", label), h("span", "clip", text.slice(0, 200)));

export class Activity {
  #doing = h("span");
  #status = h("p", { hidden: true }, h("span", "spinner"), this.#doing);
  #steering = h("div");
  #waiting = h("div");
  element = h("div", "activity", this.#status, this.#steering, this.#waiting);

  /** @param {string} state As a session has it. */
  setState(state) {
    this.#status.hidden = state !== "running";
    if (state !== "running" || !this.#doing.textContent) this.#doing.textContent = t`Working…`;
  }

  /** @param {string[]} texts */
  setWaiting(texts) {
    fill(this.#waiting, texts.map((text) => line(t`Next`, text)));
  }

  /** Shows text until the turn takes it, or `sending` fails. @param {string} text @param {Promise<unknown>} sending */
  async steer(text, sending) {
    const shown = this.#steering.appendChild(line(t`Steering`, text));
    await sending.catch((error) => {
      shown.remove();
      throw error;
    });
  }

  /** @param {Event} event */
  take(event) {
    let doing = t`Working…`;
    if (event.type === "waiting") doing = t`The model has been silent for ${event.seconds} s…`;
    else if (event.type === "calling") doing = t`Writing a call…`;
    else if (event.type === "summarising") doing = t`Summarising the history…`;
    if (event.type !== "prompt_queued" && this.#doing.textContent !== doing) this.#doing.textContent = doing;
    if (event.type === "steered" || event.type === "prompt_ended") fill(this.#steering);
  }
}

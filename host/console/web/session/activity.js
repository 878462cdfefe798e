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
    if (state !== "running" || !this.#doing.textContent) this.#doing.textContent = t("console-working");
  }

  /** @param {string[]} texts */
  setWaiting(texts) {
    fill(this.#waiting, texts.map((text) => line(t("console-queued"), text)));
  }

  /** Shows text until the turn takes it, or `sending` fails. @param {string} text @param {Promise<unknown>} sending */
  async steer(text, sending) {
    const shown = this.#steering.appendChild(line(t("console-steering"), text));
    await sending.catch((error) => {
      shown.remove();
      throw error;
    });
  }

  /** @param {Event} event */
  take(event) {
    let doing = t("console-working");
    if (event.type === "waiting") doing = t("console-silent", { seconds: event.seconds });
    else if (event.type === "calling") doing = t("console-calling");
    else if (event.type === "summarising") doing = t("console-summarising");
    if (event.type !== "prompt_queued" && this.#doing.textContent !== doing) this.#doing.textContent = doing;
    if (event.type === "steered" || event.type === "prompt_ended") fill(this.#steering);
  }
}

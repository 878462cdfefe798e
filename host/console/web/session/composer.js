// The message box: text, commands and attachments, and the buttons that send and stop.
/** @import { Message, Verb } from "../types.js" */
import { me } from "../api.js";
import { iconButton } from "../ui/controls.js";
import { h, isComposing } from "../ui/dom.js";
import { Suggestions } from "../ui/suggestions.js";
import { complain } from "../ui/toast.js";
import { retold, t } from "../words.js";
import { Attachments } from "./attachments.js";
import { microphone } from "./microphone.js";

/** A longer draft does not outlive the page. */
const DRAFT_CHARACTERS = 100_000;
/** A space, or Chinese and Japanese, which have none between words. */
const UNSPACED = /[\s\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\uff00-\uffef]/u;

/**
 * @typedef {object} Addressee
 * @property {(message: Message, waits: boolean) => Promise<void>} send With `waits`, it is not to steer.
 * @property {() => Promise<void>} stop
 * @property {() => Promise<Verb[]>} verbs
 */

export class Composer {
  #input = h("textarea", { rows: 1, "aria-label": t("console-message") });
  #attachments = new Attachments();
  #suggestions = new Suggestions(this.#input, t("console-commands"));
  #send = iconButton("send", t("console-send"), () => this.#submit(false), "primary");
  #stop = iconButton("stop", t("console-stop"), () => this.#addressee.stop(), "");
  #addressee;
  #draftKey = "";
  /** The last message, which can be put back. @type {{ text: string, restore: () => void } | undefined} */
  sent;

  /** @param {Addressee} addressee @param {HTMLElement} terms @param {HTMLElement} dropZone @param {AbortSignal} signal */
  constructor(addressee, terms, dropZone, signal) {
    this.#addressee = addressee;
    const picker = h("input", { type: "file", multiple: true, hidden: true });
    picker.addEventListener("change", async () => {
      await this.#attachments.add(picker.files ?? []);
      picker.value = "";
    });
    this.element = h("div", "composer", this.#suggestions.element, this.#attachments.element, this.#input,
      h("div", "tools", iconButton("attach", t("console-attach"), () => picker.click()), picker, terms,
        microphone((text) => this.#insert(text), signal), this.#stop, this.#send));

    this.#input.addEventListener("input", () => this.#write(this.#input.value));
    this.#input.addEventListener("keydown", (event) => this.#press(event));
    this.#input.addEventListener("blur", () => this.#suggestions.offer([]));
    this.#input.addEventListener("paste", (event) => {
      // Office programs put a picture of the text beside the text.
      if (!event.clipboardData?.files.length || event.clipboardData.types.includes("text/rtf")) return;
      event.preventDefault();
      this.#attachments.add(event.clipboardData.files);
    });
    dropZone.addEventListener("dragover", (event) => this.element.classList.toggle("dropping", event.dataTransfer?.types.includes("Files")));
    dropZone.addEventListener("dragleave", () => this.element.classList.remove("dropping"));
    dropZone.addEventListener("drop", (event) => {
      this.element.classList.remove("dropping");
      this.#attachments.add(event.dataTransfer?.files ?? []);
    });
    this.setBusy(false);
  }

  /** Keeps what is typed across a reload, under this session's name. @param {string} name */
  keepDraft(name) {
    sessionStorage.removeItem(this.#draftKey);
    this.#draftKey = `palisade.draft.${me.name}.${name}`;
    this.#write(this.#input.value || (sessionStorage.getItem(this.#draftKey) ?? ""));
  }

  /** @param {boolean} isBusy */
  setBusy(isBusy) {
    if (!isBusy && document.activeElement === this.#stop) this.#input.focus();
    this.#stop.hidden = !isBusy;
    this.#send.title = this.#send.ariaLabel = isBusy ? t("console-steer") : t("console-send");
    this.#input.placeholder = isBusy ? t("console-message-hint-busy") : t("console-message-hint");
  }

  /** @param {string} text */
  #write(text) {
    if (this.#input.value !== text) this.#input.value = text;
    if (text && text.length <= DRAFT_CHARACTERS) sessionStorage.setItem(this.#draftKey, text);
    else sessionStorage.removeItem(this.#draftKey);
    if (!CSS.supports("field-sizing", "content")) this.#input.rows = Math.min(text.split("\n").length + 1, 12);
    this.#suggest().catch(complain);
  }

  /** At the caret, with a space between it and a neighbouring word. @param {string} text */
  #insert(text) {
    const { value, selectionStart: from, selectionEnd: to } = this.#input;
    const gap = (/** @type {string} */ one, /** @type {string} */ other) => (one && other && !UNSPACED.test(one + other) ? " " : "");
    this.#input.setRangeText(gap(value.charAt(from - 1), text.charAt(0)) + text + gap(text.slice(-1), value.charAt(to)), from, to, "end");
    this.#write(this.#input.value);
    this.#input.focus();
  }

  async #suggest() {
    const typed = () => /^\/(\S*)$/.exec(this.#input.value)?.[1].toLowerCase();
    const verbs = typed() === undefined ? [] : await this.#addressee.verbs();
    const word = typed();
    // A command that is typed out is sent by Enter.
    const found = word === undefined || verbs.some(({ name }) => name === word) ? [] : verbs.filter(({ name }) => name.includes(word));
    found.sort((one, other) => one.name.indexOf(word ?? "") - other.name.indexOf(word ?? ""));
    this.#suggestions.offer(found.map(({ name, hint, about }) =>
      ({ label: `/${name} ${retold(hint)}`, about: retold(about), action: () => this.#write(`/${name} `) })));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (isComposing(event) || this.#suggestions.handle(event)) return;
    if (event.key === "Escape") {
      if (!this.#suggestions.element.hidden) this.#suggestions.offer([]);
      else if (!this.#stop.hidden) this.#stop.click();
    } else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      this.#submit(event.altKey).catch(complain);
    }
  }

  /** @param {boolean} waits */
  async #submit(waits) {
    const [text, held] = [this.#input.value, this.#attachments.held];
    if (!text.trim() && held.length === 0) return;
    const message = this.#attachments.message(text);
    const restore = () => {
      this.sent = undefined;
      this.#write([text, this.#input.value].filter(Boolean).join("\n"));
      this.#attachments.hold([...held, ...this.#attachments.held]);
    };
    this.sent = { text, restore };
    this.#write("");
    this.#attachments.hold([]);
    this.#input.focus();
    try {
      await this.#addressee.send(message, waits);
    } catch (error) {
      restore();
      throw error;
    }
  }
}

// Dictation: records, has the server transcribe that, and hands the text over. Nothing is sent to the model.
import { get, Refusal, send } from "../api.js";
import { iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { announce, complain } from "../ui/toast.js";
import { t } from "../words.js";

const MAX_SECONDS = 600;
/** @typedef {"idle" | "opening" | "recording" | "transcribing" | "failed"} State */

/** @returns {Promise<MediaStream>} */
async function open() {
  if (!isSecureContext) throw new Error(t("console-voice-insecure"));
  if (!navigator.mediaDevices || !("MediaRecorder" in window)) throw new Error(t("console-voice-unsupported"));
  // First, so that nobody speaks in vain.
  const { ready, reason } = await get("/recognize");
  if (!ready) throw new Error(t("console-voice-unready", { reason }));
  return navigator.mediaDevices.getUserMedia({ audio: true }).catch(({ name }) => {
    if (name === "NotAllowedError" || name === "SecurityError") throw new Error(t("console-voice-denied"));
    throw new Error(name === "NotFoundError" ? t("console-voice-no-microphone") : t("console-voice-busy"));
  });
}

class Dictation {
  /** @type {State} */
  #state = "idle";
  /** Aborted when the present recording is given up. */
  #attempt = new AbortController();
  /** @type {MediaRecorder | undefined} */
  #recorder;
  /** One that the server could not take yet. @type {Blob | undefined} */
  #kept;
  #status = h("span");
  #discard = iconButton("close", t("console-voice-discard"), () => this.discard());
  #button = iconButton("microphone", t("console-voice-record"), () => void this.#press().catch(complain));
  #take;
  element = h("div", "microphone", this.#status, this.#discard, this.#button);

  /** @param {(text: string) => void} take */
  constructor(take) {
    this.#take = take;
    this.#enter("idle");
  }

  /** @param {State} state */
  #enter(state) {
    this.#state = state;
    const [label, status] = {
      idle: [t("console-voice-record"), ""],
      opening: [t("console-voice-opening"), t("console-voice-opening")],
      recording: [t("console-voice-stop"), "0:00"],
      transcribing: [t("console-voice-transcribing"), t("console-voice-transcribing")],
      failed: [t("console-voice-retry"), t("console-voice-kept")],
    }[state];
    if (state === "idle" && document.activeElement === this.#discard) this.#button.focus();
    this.#button.title = this.#button.ariaLabel = label;
    this.#button.ariaDisabled = state === "opening" || state === "transcribing" ? "true" : null;
    this.#button.classList.toggle("recording", state === "recording");
    this.#button.replaceChildren(icon(state === "recording" ? "check" : "microphone"));
    this.#status.textContent = status;
    this.#status.hidden = this.#discard.hidden = state === "idle";
    if (state !== "idle") announce(state === "recording" ? t("console-voice-recording") : status);
  }

  /** Returns whether there was anything to give up. */
  discard() {
    if (this.#state === "idle") return false;
    this.#attempt.abort();
    this.#kept = undefined;
    this.#enter("idle");
    return true;
  }

  async #press() {
    if (this.#state === "recording") return this.#recorder?.stop();
    if (this.#state !== "idle" && this.#state !== "failed") return;
    const { signal } = (this.#attempt = new AbortController());
    try {
      this.#kept ??= await this.#record(signal);
      await this.#transcribe(this.#kept, signal);
    } catch (error) {
      if (signal.aborted) return;
      // These would be refused again. A 400 can come of `voice.language`, which can be put right meanwhile.
      if (error instanceof Refusal && [403, 413].includes(error.status)) this.#kept = undefined;
      this.#enter(this.#kept ? "failed" : "idle");
      throw error;
    }
  }

  /** Until the button is pressed again, the limit is reached or the microphone is unplugged. @param {AbortSignal} signal */
  async #record(signal) {
    this.#enter("opening");
    const stream = await open();
    let clock = 0;
    try {
      signal.throwIfAborted();
      const recorder = (this.#recorder = new MediaRecorder(stream, { audioBitsPerSecond: 64_000 }));
      /** @type {Blob[]} */
      const parts = [];
      recorder.addEventListener("dataavailable", ({ data }) => parts.push(data));
      const stopped = new Promise((resolve) => recorder.addEventListener("stop", resolve));
      signal.addEventListener("abort", () => recorder.stop());
      recorder.start();
      this.#enter("recording");
      const start = performance.now();
      clock = setInterval(() => {
        const seconds = Math.floor((performance.now() - start) / 1000);
        this.#status.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
        if (seconds >= MAX_SECONDS) recorder.stop();
      }, 250);
      await stopped;
      signal.throwIfAborted();
      return new Blob(parts, { type: "application/octet-stream" });
    } finally {
      clearInterval(clock);
      for (const track of stream.getTracks()) track.stop();
    }
  }

  /** @param {Blob} recording @param {AbortSignal} signal */
  async #transcribe(recording, signal) {
    this.#enter("transcribing");
    // One that is stopped at once has no bytes.
    const { text } = recording.size ? await (await send("POST", "/recognize-bytes", recording, signal)).json() : { text: "" };
    signal.throwIfAborted();
    this.#kept = undefined;
    this.#enter("idle");
    if (text) this.#take(text);
    else complain(t("console-voice-no-speech"));
  }
}

/**
 * The button, with its clock.
 * @param {(text: string) => void} take
 * @param {AbortSignal} signal It aborts when the page is left.
 */
export function microphone(take, signal) {
  const dictation = new Dictation(take);
  signal.addEventListener("abort", () => dictation.discard());
  // Before the message box, where Esc would stop the turn as well.
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing && !document.querySelector("dialog[open]") && dictation.discard()) event.stopPropagation();
  }, { capture: true, signal });
  return dictation.element;
}

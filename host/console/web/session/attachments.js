// The files and images that go with the next message.
/** @import { Message } from "../types.js" */
import { iconButton } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { spelled, spelledText } from "../ui/plain.js";
import { complain } from "../ui/toast.js";
import { t } from "../words.js";

const MIB = 1024 * 1024;
const [MOST, MOST_IMAGES, IMAGE_MIB, TEXT_MIB] = [20, 8, 3.5, 1];
const IMAGES = new Set(["image/png", "image/jpeg", "image/gif", "image/webp"]);

/** @typedef {{ name: string, text?: string, address?: string }} Attachment An image has a `data:` address. */

/** @type {(file: File) => Promise<Attachment>} */
async function read(file) {
  const { name, size, type } = file;
  if (IMAGES.has(type)) {
    if (size > IMAGE_MIB * MIB) throw new Error(t("console-attach-large-image", { name, size: IMAGE_MIB }));
    const reader = new FileReader();
    reader.readAsDataURL(file);
    await new Promise((resolve) => reader.addEventListener("loadend", resolve));
    if (reader.error) throw reader.error;
    return { name, address: String(reader.result) };
  }
  if (size > TEXT_MIB * MIB) throw new Error(t("console-attach-large-text", { name, size: TEXT_MIB }));
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes("\0") || text.includes("\ufffd")) {
    throw new Error(t("console-attach-unknown", { name }));
  }
  return { name, text };
}

export class Attachments {
  element = h("ul", { class: "chips", "aria-label": t("console-attachments") });
  /** @type {Attachment[]} */
  held = [];

  /** @param {Iterable<File>} files */
  async add(files) {
    for (const file of Array.from(files)) {
      try {
        const attachment = await read(file);
        const all = [...this.held, attachment];
        if (all.length > MOST || all.filter(({ address }) => address).length > MOST_IMAGES) {
          return complain(t("console-attach-too-many", { name: file.name, most: MOST, images: MOST_IMAGES }));
        }
        this.hold(all);
      } catch (error) {
        complain(error);
      }
    }
  }

  /** @param {Attachment[]} attachments */
  hold(attachments) {
    this.held = attachments;
    redraw(this.element, attachments.map((one) => h("li", "",
      one.address ? h("img", { src: one.address, alt: "" }) : icon("file"),
      h("span", "clip", spelled(one.name)),
      iconButton("close", t("console-remove-named", { name: spelledText(one.name) }), () => this.hold(this.held.filter((other) => other !== one))))));
  }

  /** @type {(text: string) => Message} */
  message(text) {
    return {
      text,
      files: this.held.flatMap((one) => (one.text === undefined ? [] : [{ name: one.name, text: one.text }])),
      images: this.held.flatMap(({ name, address }) => (address ? [{ name, data: address.slice(address.indexOf(",") + 1) }] : [])),
    };
  }
}

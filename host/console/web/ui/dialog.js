// Modal dialogs: a sheet, a form, and a question before something is lost.
/** @import { Child } from "../types.js" */
import { t } from "../words.js";
import { button, iconButton } from "./controls.js";
import { h, isComposing, newId } from "./dom.js";
import { causeOf, complain } from "./toast.js";

/** @type {(title: string, classes: string, ...body: Child[]) => HTMLDialogElement} */
export function showDialog(title, classes, ...body) {
  const id = newId();
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { class: classes, "aria-labelledby": id, onclose: () => dialog.remove() },
    h("header", "", h("h2", { id, class: "grow" }, title), iconButton("close", t("console-close"), () => dialog.close())), body);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string} [value]
 * @property {string} [hint]
 * @property {"password" | "lines"} [kind]
 * @property {string[][]} [options] Each a value and its label.
 * @property {boolean} [optional]
 */

/** @type {(field: Field, isFirst: boolean) => HTMLElement} */
function labelled({ name, label, value = "", hint, kind, options, optional }, isFirst) {
  const [id, hintId] = [newId(), newId()];
  const shared = { id, name, required: !optional && !options, autofocus: isFirst, "aria-describedby": hint && hintId };
  const typed = { ...shared, autocomplete: "off", spellcheck: "false" };
  let control;
  if (options) control = h("select", shared, options.map(([key, text]) => h("option", { value: key, selected: key === value }, text)));
  else if (kind === "lines") control = h("textarea", { ...typed, rows: optional ? 1 : 4 }, value);
  else control = h("input", { ...typed, type: kind ?? "text", value });
  return h("div", "field", h("label", { for: id }, label), control, hint && h("p", { id: hintId, class: "small muted" }, hint));
}

/** A form that stays as it was typed, with the cause, if `submit` fails.
 * @type {(fields: Field[], submit: (values: Record<string, string>) => unknown, ...buttons: Child[]) => HTMLFormElement} */
export function form(fields, submit, ...buttons) {
  const fault = h("p", { class: "fault", role: "alert" });
  async function onsubmit(/** @type {SubmitEvent} */ event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await submit(Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)])));
    } catch (error) {
      // Its dialog can have closed meanwhile.
      if (element.checkVisibility()) fault.textContent = causeOf(error);
      else complain(error);
    }
    element.ariaBusy = null;
  }
  const onkeydown = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Enter" && !isComposing(event) && (event.ctrlKey || event.metaKey) && element.requestSubmit();
  /** @type {HTMLFormElement} */
  const element = h("form", { onsubmit, onkeydown },
    fields.map((field, index) => labelled(field, index === 0)), fault, h("div", "actions end", buttons));
  return element;
}

/** @type {(title: string, verb: string, fields: Field[], submit: (values: Record<string, string>) => unknown) => void} */
export function ask(title, verb, fields, submit) {
  async function finish(/** @type {Record<string, string>} */ values) {
    await submit(values);
    dialog.close();
  }
  const dialog = showDialog(title, "", form(fields, finish, button(t("console-cancel"), () => dialog.close()), h("button", "primary", verb)));
}

/** @type {(title: string, consequence: string, verb: string, action: () => unknown) => HTMLDialogElement} */
export function confirmLoss(title, consequence, verb, action) {
  async function finish() {
    await action();
    dialog.close();
  }
  const cancel = Object.assign(button(t("console-cancel"), () => dialog.close()), { autofocus: true });
  const dialog = showDialog(title, "", h("p", "muted", consequence), form([], finish, cancel, h("button", "danger", verb)));
  return dialog;
}

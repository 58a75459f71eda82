// A form's rows: each is a field with its label, its help and its error.

import { h } from "../dom.js";

/** @import { Field } from "./form.js" */

let made = 0;

export const newID = () => `field-${++made}`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Returns the control that a field's label belongs to, unless the field has several.
 * @param {HTMLElement} element
 */
const controlOf = (element) =>
  element.matches("input, select, textarea") ? element : element.querySelector(":scope > [data-main]");

/**
 * @param {Field} field
 * @param {{ name: string, label: string, help?: string, required?: boolean }} about
 */
export function row({ element, wide }, { name, label, help, required }) {
  const id = newID();
  const control = controlOf(element);
  control?.setAttribute("id", id);
  control?.setAttribute("aria-describedby", `${id}-error ${id}-help`);
  const flag = element.matches('[type="checkbox"]');
  const title = h(control ? "label" : "span", { class: "label", id: `${id}-label`, for: !!control && id }, label);
  const group = control ? {} : { role: "group", "aria-labelledby": `${id}-label` };
  return h(
    "div",
    { class: `form-row${wide ? " wide" : ""}${required && !flag ? " required" : ""}`, "data-name": name, ...group },
    ...(flag ? [h("div", { class: "flag" }, element, title)] : [title, element]),
    h("p", { class: "error", id: `${id}-error`, role: "alert" }),
    h("small", { id: `${id}-help` }, help),
  );
}

/**
 * Shows an error in the row that holds an element, and reports whether there is such a row.
 * @param {Element | null | undefined} element
 * @param {string} detail
 */
export function markError(element, detail) {
  const found = element?.closest(".form-row");
  const note = found?.querySelector(":scope > .error");
  if (!found || !note) return false;
  found.classList.add("faulty");
  note.textContent = `${note.textContent} ${capital(detail)}`.trim();
  found.querySelector("input, select, textarea")?.setAttribute("aria-invalid", "true");
  return true;
}

/** @param {Element} within */
export function clearErrors(within) {
  for (const found of [within, ...within.querySelectorAll(".faulty")].filter((e) => e.matches(".faulty"))) {
    found.classList.remove("faulty");
    found.querySelector(":scope > .error")?.replaceChildren();
    found.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  }
}

/**
 * Marks the controls that the browser finds invalid, and reports whether there are any.
 * @param {Element} within
 */
export function markInvalid(within) {
  const all = /** @type {NodeListOf<HTMLInputElement>} */ (
    within.querySelectorAll(":is(input, select, textarea):invalid")
  );
  const detail = (/** @type {HTMLInputElement} */ c) =>
    c.validity.valueMissing ? "This is needed." : c.validationMessage;
  return [...all].filter((control) => markError(control, detail(control))).length > 0;
}

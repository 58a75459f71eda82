// Forms made from JSON schemas. This file chooses the field for a schema; the fields are in the files beside it.

import { h } from "../dom.js";
import { delay } from "../pace.js";
import { listField, objectField, tableField } from "./groups.js";
import { keyField, memberField, tilesField } from "./pickers.js";
import { choiceField, choicesField, flagField, jsonField, numberField, textField } from "./plain.js";
import { clearErrors, markError, markInvalid } from "./rows.js";

/** @import { Schema } from "../types.js" */

/**
 * @typedef {object} Slot What a field is made from.
 * @property {Schema} schema
 * @property {any} value The value to begin with, or undefined.
 * @property {() => void} changed The field calls it after each change.
 * @property {string} [label]
 * @property {boolean} [required]
 * @property {string} [path] Such as "rules/do", for the properties of a definition.
 * @property {Record<string, Schema>} [defs] The schemas that references name.
 *
 * @typedef {object} Field
 * @property {HTMLElement} element The controls, without label and help.
 * @property {() => any} read It returns undefined if the field is empty.
 * @property {(path: string[]) => Element | null | undefined} [locate] Finds the part that an error's path names.
 * @property {boolean} [wide] Whether it needs the form's whole width. A registered field does, unless it says otherwise.
 *
 * @typedef {(slot: Slot) => Field} Maker
 * @typedef {{ path?: string, detail: string }} FieldError
 */

/** @type {Map<string, Maker>} */
const makers = new Map();

/**
 * Supplies the field of an x-type, or of a definition's property such as "rules/do". For an x-type it makes one
 * value; "step[]" names a whole list of them.
 * @param {string} name
 * @param {Maker} make
 */
export const registerField = (name, make) => makers.set(name, make);

/**
 * Follows a schema's reference. Of alternatives it takes the first that is text, since people can type that.
 * @param {Schema} schema
 * @param {Slot["defs"]} defs
 * @returns {Schema}
 */
export function resolve(schema, defs) {
  if (typeof schema !== "object") return {};
  const { $ref, anyOf, ...own } = schema;
  const other = $ref ? defs?.[$ref.replace(/.*\//, "")] : (anyOf?.find((s) => s.type === "string") ?? anyOf?.[0]);
  return other ? { ...resolve(other, defs), description: $ref && other.description, ...own } : own;
}

/**
 * Makes the field for one value.
 * @param {Slot} given
 * @returns {Field}
 */
export function makeField(given) {
  const defs = { ...given.defs, ...given.schema.$defs };
  const slot = { ...given, defs, schema: resolve(given.schema, defs) };
  const { type, "x-type": meaning } = slot.schema;
  const make = makers.get(slot.path ?? "") ?? makers.get(`${meaning}${type === "array" ? "[]" : ""}`);
  return make ? { wide: true, ...make(slot) } : builtIn(slot)(slot);
}

/**
 * @param {Slot} slot
 * @returns {Maker}
 */
function builtIn({ schema, value, defs }) {
  const { type, "x-type": meaning = "" } = schema;
  if (type === "array") {
    const items = resolve(schema.items ?? {}, defs);
    if (meaning === "point" && items.type === "integer") return tilesField;
    return items.enum || meaning === "access" ? choicesField : listField;
  }
  if (type === "object" && schema.properties) return objectField;
  if (type === "object" && typeof schema.additionalProperties === "object") return tableField;
  if (["tile", "tiles", "point", "place"].includes(meaning)) return tilesField;
  if (meaning === "words") return choicesField;
  if (type === "object" || meaning === "json" || (value && typeof value === "object")) return jsonField;
  if (meaning === "member") return memberField;
  if (schema.enum) return choiceField;
  if (meaning.startsWith("key:")) return keyField;
  if (type === "boolean") return flagField;
  if (type === "integer" || type === "number") return numberField;
  return type || meaning ? textField : jsonField;
}

/**
 * Makes a form. What the user leaves alone is read back as it was given, also properties that the schema lacks.
 * @param {Schema} schema
 * @param {unknown} value
 * @param {() => void} [onChange]
 * @param {string} [section] That of the definition, if it is one.
 */
export function makeForm(schema, value, onChange = () => {}, section = undefined) {
  const field = makeField({ schema, value, changed: onChange, required: true, path: section, label: schema.title });
  const general = h("p", { class: "error", role: "alert" });
  const element = h("div", { class: "form stack" }, field.element, general);

  /**
   * Shows each error at its field, or else under the form, in place of those shown before.
   * @param {FieldError[]} errors
   */
  function showErrors(errors) {
    clearErrors(element);
    const rest = errors.filter(({ path, detail }) => !(path && markError(field.locate?.(path.split("/")), detail)));
    general.textContent = rest.map((error) => error.detail).join(" ");
    if (errors.length > 0) reveal();
  }

  function reveal() {
    const row = element.querySelector(".faulty");
    for (let fold = row?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
    const control = row?.querySelector("input, select, textarea, button");
    if (control instanceof HTMLElement) control.focus({ preventScroll: true });
    (row ?? general).scrollIntoView({ block: "center" });
  }

  return {
    element,
    showErrors,
    /** @returns {any} */
    read: () => field.read(),
    /** Waits for the fields that have marked themselves aria-busy, as their values are still to come from the bot. */
    async settled() {
      while (element.querySelector('[aria-busy="true"]')) await delay(20);
    },
    /** Marks what is missing or malformed, and reports whether all is well. */
    check() {
      showErrors([]);
      const faulty = markInvalid(element);
      if (faulty) reveal();
      return !faulty;
    },
  };
}

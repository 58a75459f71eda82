// A kind's form. The editor works on named values, so a setting that is a bare text or flag is given a name here.

import { makeForm } from "../form/form.js";
import { viewOf } from "./views.js";

/** @import { Kind, Schema } from "../types.js" */
/** @typedef {Record<string, any>} Values */

/** @param {Kind} kind */
const isBare = (kind) => !kind.schema.properties;

/** @type {(kind: Kind, definition: any) => Values} */
export const valuesOf = (kind, definition) => (isBare(kind) ? { value: definition } : (definition ?? {}));

/** @type {(kind: Kind, values: Values) => unknown} */
export function definitionOf(kind, values) {
  if (!isBare(kind)) return values;
  return values.value ?? { string: "", boolean: false, integer: 0, number: 0, array: [] }[kind.schema.type ?? ""] ?? {};
}

/** @type {(kind: Kind) => Schema} */
export const schemaOf = (kind) =>
  isBare(kind)
    ? { type: "object", properties: { value: { ...kind.schema, title: kind.title, description: "" } } }
    : kind.schema;

/**
 * Makes the form. A saved definition's key can't change, and a button enables and disables it.
 * @param {Kind} kind
 * @param {boolean} isNew
 * @param {Values} values
 * @param {() => void} changed
 */
export function makeSheet(kind, isNew, values, changed) {
  const whole = viewOf(kind.section).schema?.(schemaOf(kind), values) ?? schemaOf(kind);
  const shown = Object.entries(whole.properties ?? {}).filter(
    ([name]) => name !== "disabled" && (isNew || name !== "key"),
  );
  return makeForm({ ...whole, properties: Object.fromEntries(shown) }, values, changed, kind.section);
}

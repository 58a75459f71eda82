// The fields for texts, numbers, flags and choices.

import { definitionsOf } from "../definitions.js";
import { h } from "../dom.js";
import { words } from "../words.js";
import { resolve } from "./form.js";
import { newID } from "./rows.js";

/** @import { Schema } from "../types.js" */
/** @import { Maker, Slot } from "./form.js" */

/**
 * Makes a line to type in. Its placeholder is the default, or else an example.
 * @param {Slot} slot
 * @param {string} [text]
 */
export function line({ schema, value, label, required, changed }, text = String(value ?? "")) {
  const example = schema.examples?.[0] ?? (schema["x-type"] === "duration" && "30s or 5m");
  const placeholder = String(schema.default ?? (example ? `such as ${example}` : ""));
  return h("input", {
    value: text,
    placeholder,
    required,
    autocomplete: "off",
    "aria-label": label,
    "data-main": true,
    input: changed,
  });
}

/**
 * Returns a list of suggestions for a line. It is filled when the line gets the focus or the event "suggest", so it is
 * current and costs nothing until then.
 * @param {HTMLInputElement} input
 * @param {() => string[]} values
 */
export function suggestions(input, values) {
  const list = h("datalist", { id: newID() });
  input.setAttribute("list", list.id);
  const fill = () => list.replaceChildren(...values().map((value) => h("option", { value })));
  for (const type of ["focus", "suggest"]) input.addEventListener(type, fill);
  return list;
}

/** @type {Maker} */
export function textField(slot) {
  const { schema, value, label, required, changed } = slot;
  // A line would drop the line breaks.
  if (schema["x-type"] === "text" || String(value).includes("\n")) {
    const area = h("textarea", { rows: 3, required, "aria-label": label, input: changed }, String(value ?? ""));
    return { element: area, wide: true, read: () => area.value || undefined };
  }
  const input = line(slot);
  if (schema["x-type"] === "secret") Object.assign(input, { type: "password", autocomplete: "new-password" });
  const element = h(
    "div",
    { class: "control" },
    input,
    suggestions(input, () => examplesOf(schema)),
  );
  if (schema["x-type"] === "color") element.append(colorWell(input, changed));
  return { element, read: () => input.value.trim() || undefined };
}

/**
 * Returns a schema's examples. Those of who has access include the room's groups.
 * @param {Schema} schema
 */
function examplesOf({ examples = [], "x-type": meaning, "x-section": section = "" }) {
  const groups = meaning === "access" ? definitionsOf(section).map((group) => `group:${group.key}`) : [];
  return [...examples, ...groups];
}

/**
 * @param {HTMLInputElement} input
 * @param {() => void} changed
 */
function colorWell(input, changed) {
  const value = /^#[\da-f]{6}$/i.test(input.value) && input.value;
  const well = h("input", { type: "color", value, "aria-label": "Choose the colour" });
  well.addEventListener("input", () => {
    input.value = well.value;
    changed();
  });
  return well;
}

/** @type {Maker} */
export function numberField(slot) {
  const input = line(slot);
  const { type, minimum = "", maximum = "" } = slot.schema;
  Object.assign(input, { type: "number", step: type === "integer" ? 1 : "any", min: minimum, max: maximum });
  return { element: input, read: () => (input.value === "" ? undefined : input.valueAsNumber) };
}

/** @type {Maker} */
export function flagField({ schema, value, label, required, changed }) {
  const box = h("input", {
    type: "checkbox",
    checked: !!(value ?? schema.default),
    "aria-label": label,
    change: changed,
  });
  return { element: box, read: () => (required || box.checked !== !!schema.default ? box.checked : undefined) };
}

/** @type {Maker} */
export function choiceField({ schema, value, label, required, changed }) {
  const all = [...new Set([...(schema.enum ?? []), value ?? ""])].filter((choice) => choice !== "");
  const none = schema.default ? `Default (${words(String(schema.default))})` : required ? "Choose…" : "Default";
  const select = h(
    "select",
    { required, "aria-label": label, change: changed },
    h("option", { value: "" }, none),
    ...all.map((choice) => h("option", { value: choice, selected: choice === value }, words(String(choice)))),
  );
  return { element: select, read: () => all[select.selectedIndex - 1] };
}

/**
 * Any number of the choices, as a list or as a text with commas.
 * @type {Maker}
 */
export function choicesField({ schema, value, defs, changed }) {
  /** @type {string[]} */
  const chosen = String(value ?? schema.default ?? "")
    .split(",")
    .filter(Boolean);
  const item = { ...schema, ...resolve(schema.items ?? {}, defs) };
  const all = [...new Set([...(item.enum ?? item["x-choices"] ?? examplesOf(item)), ...chosen])];
  const boxes = all.map((choice) =>
    h("input", { type: "checkbox", value: choice, checked: chosen.includes(choice), change: changed }),
  );
  return {
    element: h(
      "div",
      { class: "choices" },
      ...boxes.map((box) => h("label", { class: "flag" }, box, box.value.replace(":", " "))),
    ),
    wide: true,
    read() {
      const ticked = all.filter((_, i) => boxes[i].checked);
      // Leaving it out would mean the default, and not none.
      if (ticked.length === 0 && !schema.default) return undefined;
      return schema.type === "array" ? ticked : ticked.join();
    },
  };
}

/**
 * A value of any shape. What is not JSON is taken as a text, unless it looks like an attempt at JSON.
 * @type {Maker}
 */
export function jsonField({ schema, value, label, required, changed }) {
  const bare = typeof value === "string" && parse(value) === undefined && !/^\s*[[{]/.test(value);
  const text = bare ? value : (JSON.stringify(value, null, 2) ?? "");
  const area = h("textarea", { rows: Math.min(text.split("\n").length, 8), required, "aria-label": label }, text);
  area.addEventListener("input", () => {
    const broken = parse(area.value) === undefined && (schema.type === "object" ? /\S/ : /^\s*[[{]/).test(area.value);
    area.setCustomValidity(broken ? 'Write it as JSON, such as {"name": "value"}.' : "");
    changed();
  });
  return { element: area, read: () => parse(area.value) ?? (area.value.trim() || undefined) };
}

/** @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Returns a list, or undefined if it is empty.
 * @template T
 * @param {T[]} list
 */
export const filled = (list) => (list.length > 0 ? list : undefined);

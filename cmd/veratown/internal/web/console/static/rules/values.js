// The fields for a clause's values. The bot takes each as text, and a step's may hold placeholders.

import { definitionsOf } from "../definitions.js";
import { h } from "../dom.js";
import { registerField } from "../form/form.js";
import { objectField } from "../form/groups.js";
import { pickButton } from "../form/pickers.js";
import { line, suggestions } from "../form/plain.js";
import { pickTiles } from "../map/pick.js";
import { fullName, state } from "../state.js";
import { choiceWord, pathWords } from "./reading.js";

/** @import { Maker } from "../form/form.js" */
/** @import { Schema } from "../types.js" */
/** @import { Form, Parameter, Sort, Values } from "./grammar.js" */

const languages = new Map([
  ["cn", "Chinese"],
  ["tw", "Traditional Chinese"],
  ["de", "German"],
  ["fr", "French"],
  ["es", "Spanish"],
  ["ru", "Russian"],
  ["ua", "Ukrainian"],
]);

/** @type {(value: string, text: string, chosen?: string) => HTMLOptionElement} */
const option = (value, text, chosen) => h("option", { value, selected: value === chosen }, text);

/**
 * Names a member in a select. It has no leading mark of direction, so that typing the name finds it.
 * @param {number} member
 */
export const optionName = (member) => fullName(member).replace(/^\u2068(.*)\u2069/, "$1\u200e");

/**
 * Reports whether the steps around an element have a member, or a text. The rule's form and "each" say so.
 * @param {Element} element
 * @param {"member" | "text"} what
 */
export const has = (element, what) =>
  element.closest(`[data-has-${what}]`)?.getAttribute(`data-has-${what}`) !== "false";

/**
 * Returns the placeholders that a field can hold, each with its meaning.
 * @param {Element} element
 * @param {boolean} numeric
 */
function placeholders(element, numeric) {
  const variables = definitionsOf("variables").filter(
    ({ definition: { per, type } }) =>
      (per === "room" || has(element, "member")) && (!numeric || (type ?? "number") === "number"),
  );
  return [
    ...(has(element, "member") && !numeric ? [["{member}", "The member's name"]] : []),
    ...(has(element, "text") ? [["{text}", "What they said or did"]] : []),
    ...variables.map(({ key }) => [`{${key}}`, `The value of ${key}`]),
  ];
}

/**
 * Returns a button that offers placeholders, and the list that it opens.
 * @param {HTMLInputElement} input
 * @param {boolean} numeric
 */
function inserter(input, numeric) {
  const list = h("div", { class: "placeholders", hidden: true });
  const button = h("button", { type: "button", class: "insert writes", "aria-expanded": "false" }, "Insert…");
  const show = (/** @type {boolean} */ open) => {
    list.hidden = !open;
    button.ariaExpanded = String(open);
  };
  const insert = (/** @type {string} */ text) => {
    if (numeric) input.select();
    input.setRangeText(text, input.selectionStart ?? 0, input.selectionEnd ?? 0, "end");
    input.focus();
    input.dispatchEvent(new Event("input"));
    show(false);
  };
  button.addEventListener("click", () => {
    const chips = placeholders(input, numeric).map(([text, meaning]) =>
      h("button", { type: "button", value: text, click: () => insert(text) }, meaning),
    );
    list.replaceChildren(
      ...(chips.length > 0 ? chips : [h("small", {}, "Add a variable, and its value can go here.")]),
    );
    show(!!list.hidden);
  });
  input.setSelectionRange(input.value.length, input.value.length);
  return [button, list];
}

/** @type {Maker} */
function textValue(slot) {
  const input = line(slot);
  const offered = slot.schema.examples && suggestions(input, () => slot.schema.examples ?? []);
  const numeric = slot.schema["x-type"] === "step-number";
  const element = h("div", { class: "control with-placeholders" }, input, offered, ...inserter(input, numeric));
  return { element, wide: !numeric, read: () => input.value.trim() || undefined };
}

/** @type {Maker} */
function memberValue(slot) {
  const { schema, value, label, required, changed } = slot;
  const choices = new Map([
    ["", required ? "Choose…" : "Nobody in particular"],
    ["{member}", "The member"],
  ]);
  if (schema.examples?.includes("all")) choices.set("all", "Everyone");
  for (const { number } of state.live?.room.members ?? []) choices.set(`@${number}`, optionName(number));
  const other = line(slot);
  Object.assign(other, { placeholder: "A number, such as @1234", required: false });
  other.removeAttribute("data-main");
  const chosen = choices.has(value ?? "") ? value : "other";
  const options = [...choices, ["other", "Someone else…"]].map(([v, text]) => option(v, text, chosen));
  const select = h("select", { required, "aria-label": label, "data-main": true }, ...options);
  other.hidden = chosen !== "other";
  select.addEventListener("change", () => {
    other.hidden = select.value !== "other";
    changed();
  });
  return {
    element: h("div", { class: "stack" }, select, other),
    wide: false,
    read: () => (other.hidden ? select.value : other.value.trim()) || undefined,
  };
}

/** @type {Maker} */
function choiceValue({ schema, value = "", label, required, changed }) {
  const all = [...new Set(["", ...(schema.enum ?? []), value])];
  const options = all.map((choice) => option(choice, choiceWord(choice) || (required ? "Choose…" : "—"), value));
  const select = h("select", { required, "aria-label": label, change: changed }, ...options);
  return { element: select, wide: false, read: () => select.value || undefined };
}

/** @type {Maker} */
function clockValue(slot) {
  const input = Object.assign(line(slot), { type: "time" });
  return { element: input, wide: false, read: () => input.value || undefined };
}

/** @type {Maker} */
function variantValue(slot) {
  const [, code = "cn", text = ""] = /^(\w+):(.*)$/s.exec(slot.value ?? "") ?? [];
  const options = [...new Set([...languages.keys(), code])].map((c) => option(c, languages.get(c) ?? c, code));
  const select = h("select", { "aria-label": "Language", change: slot.changed }, ...options);
  const field = textValue({ ...slot, value: text, label: "Text" });
  field.element.prepend(select);
  return { ...field, read: () => field.read() && `${select.value}:${field.read()}` };
}

/** @type {Maker} */
function pathValue(slot) {
  const input = line(slot, pathWords(slot.value ?? []));
  const pick = pickButton("Pick on the map", async () => {
    const tiles = await pickTiles({ mode: "path", prompt: "Click each tile in order, the member's own first" });
    if (!tiles) return;
    input.value = tiles.join(" ");
    slot.changed();
  });
  return {
    element: h("div", { class: "control" }, input, pick),
    read: () => input.value.match(/[^\s,]+/g) ?? undefined,
  };
}

export function registerValues() {
  registerField("step-text", textValue);
  registerField("step-number", textValue);
  registerField("step-member", memberValue);
  registerField("step-variants", variantValue);
  registerField("step-path[]", pathValue);
  registerField("clause-choice", choiceValue);
  registerField("clause-clock", clockValue);
}

/**
 * @param {Sort} sort
 * @param {Parameter} field
 * @returns {Schema}
 */
function schemaOf(sort, { name, type, label, help, example, list, choices }) {
  const about = {
    title: label,
    description: ["text", "member"].includes(name) || ["variants", "place"].includes(type) ? undefined : help,
  };
  if (type === "boolean") return { ...about, type };
  const plain = sort === "step" ? "step-text" : "string";
  const special = new Map([
    ["string", plain],
    ["integer", sort === "step" ? "step-number" : "string"],
    ["member", "step-member"],
    ["variants", "step-variants"],
    ["path", "step-path"],
    ["clock", "clause-clock"],
  ]);
  const meaning = choices ? "clause-choice" : (special.get(type) ?? type);
  const helpers = name === "helper" ? state.status?.helpers.map((helper) => helper.key) : undefined;
  const one = { type: "string", "x-type": meaning, enum: choices, examples: example ? [example] : helpers };
  return list ? { ...about, type: "array", "x-type": meaning, items: one } : { ...about, ...one };
}

/**
 * Makes the fields of a form. Those that are empty, optional and not in its sentence are folded away.
 * @param {Sort} sort
 * @param {Form} form
 * @param {Values} values
 * @param {() => void} changed
 */
export function valuesField(sort, { fields = [], reads = "" }, values, changed) {
  const isRare = (/** @type {Parameter} */ f) =>
    !f.required && !values[f.name] && f.type !== "boolean" && (f.list || !reads.includes(`{${f.name}}`));
  const group = (/** @type {Parameter[]} */ some) => {
    const given = some.filter(({ name }) => values[name]);
    const shown = (/** @type {Parameter} */ { name, list, type }) =>
      list ? values[name] : type === "boolean" ? values[name][0] === "true" : values[name][0];
    const properties = Object.fromEntries(some.map((f) => [f.name, schemaOf(sort, f)]));
    // A text may be given in other languages alone.
    const required = some.filter((f) => f.required && !(f.name === "text" && values.variants)).map((f) => f.name);
    const value = Object.fromEntries(given.map((f) => [f.name, shown(f)]));
    return objectField({ schema: { properties, required }, value, required: true, changed });
  };
  const [usual, rare] = [group(fields.filter((f) => !isRare(f))), group(fields.filter(isRare))];
  return {
    element: h(
      "div",
      { class: "stack" },
      usual.element,
      fields.some(isRare) && h("details", {}, h("summary", {}, "More"), rare.element),
    ),
    /** @returns {Values} */
    read() {
      const hidden = Object.entries(values).filter(([name]) => !fields.some((f) => f.name === name));
      const all = Object.entries({ ...usual.read(), ...rare.read() });
      return Object.fromEntries([...hidden, ...all.map(([name, value]) => [name, [value].flat().map(String)])]);
    },
  };
}

// The fields for a list of conditions and a list of steps.

import { h } from "../dom.js";
import { objectField } from "../form/groups.js";
import { clauseField, focusOn } from "./clause.js";
import { formsOf } from "./grammar.js";
import { fieldList } from "./order.js";
import { palette } from "./palette.js";
import { has } from "./values.js";

/** @import { Field } from "../form/form.js" */
/** @import { Form } from "./grammar.js" */
/** @import { Step } from "./reading.js" */

/** @type {Form} */
const oneOf = { name: "one_of", group: "Flow", title: "One of several, at random" };
/** @type {Form} */
const each = { name: "each", group: "Flow", title: "For each member in a location" };

/** @param {{ value: string[] | undefined, changed: () => void }} slot */
export function conditionsField({ value, changed }) {
  const list = fieldList("condition", changed, false);
  const add = (/** @type {string | Form} */ given) => list.add(clauseField("condition", given, changed, list.element));
  const offered = async () =>
    (await formsOf("condition")).filter((f) => f.no_member || f.name === "variable" || has(list.element, "member"));
  for (const text of value ?? []) add(text);
  list.element.append(palette("+ Add a condition", offered, add));
  return list;
}

/**
 * @param {Step | Step[] | undefined} value
 * @param {() => void} changed
 */
export function stepsField(value, changed) {
  const list = fieldList("step", changed, true);
  const line = (/** @type {string | Form} */ given) => clauseField("step", given, changed, list.element);
  const block = (/** @type {Exclude<Step, string>} */ step) => (step.one_of ? oneOfField : eachField)(step, changed);
  const offered = async () => [...(await formsOf("step")), oneOf, ...(list.element.closest(".each") ? [] : [each])];
  for (const step of [value ?? []].flat()) list.add(typeof step === "string" ? line(step) : block(step));
  list.element.append(
    palette("+ Add a step", offered, (form) => {
      // The steps that are complete fold up, so that the rule stays in view.
      for (const fold of list.element.querySelectorAll(".clause:not(:has(:invalid, .problem:not(:empty))) > details")) {
        fold.removeAttribute("open");
      }
      const field = form === oneOf ? block({ one_of: [[], []] }) : form === each ? block({}) : line(form);
      list.add(field);
      focusOn(field.element);
      changed();
    }),
  );
  return list;
}

/**
 * @param {string} kind
 * @param {string} title
 * @param {Node[]} parts
 */
const blockOf = (kind, title, ...parts) =>
  h("div", { class: `block form-row ${kind}` }, h("p", {}, title), ...parts, h("p", { class: "error", role: "alert" }));

/**
 * @param {Exclude<Step, string>} step
 * @param {() => void} changed
 * @returns {Field}
 */
function oneOfField(step, changed) {
  const choices = fieldList("choice", changed, false);
  /** @param {Step | Step[]} choice */
  function add(choice) {
    const steps = stepsField(choice, changed);
    // A choice of one step is written without a list, and one of none does nothing.
    choices.add({ ...steps, read: () => (steps.all().length === 1 ? steps.read()?.[0] : (steps.read() ?? [])) });
  }
  const click = () => {
    add([]);
    changed();
  };
  for (const choice of step.one_of ?? []) add(choice);
  choices.element.append(h("button", { type: "button", class: "add writes", click }, "+ Add a choice"));
  const element = blockOf("one-of", "One of these, at random", choices.element);
  return {
    element,
    read: () => ({ one_of: choices.read() ?? [] }),
    locate: ([, ...rest]) => choices.locate(rest) ?? element,
  };
}

/**
 * @param {Exclude<Step, string>} step
 * @param {() => void} changed
 * @returns {Field}
 */
function eachField(step, changed) {
  const properties = { each: { type: "string", title: "Location", "x-type": "key:location" } };
  const place = objectField({ schema: { properties, required: ["each"] }, value: step, required: true, changed });
  const steps = stepsField(step.do, changed);
  const element = blockOf("each", "For each member in a location", place.element, steps.element);
  element.dataset.hasMember = "true";
  return {
    element,
    read: () => ({ each: place.read().each, do: steps.read() }),
    locate: ([, ...rest]) => steps.locate(rest) ?? element,
  };
}

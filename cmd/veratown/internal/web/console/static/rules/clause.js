// One trigger, condition or step: its sentence, which opens to its form.

import { messageOf } from "../api.js";
import { h, say } from "../dom.js";
import { clearErrors } from "../form/rows.js";
import { throttle } from "../pace.js";
import { parse, print } from "./grammar.js";
import { sentence } from "./reading.js";
import { has, valuesField } from "./values.js";

/** @import { Field } from "../form/form.js" */
/** @import { Clause, Form, Sort, Values } from "./grammar.js" */

const PRINT_MS = 100;

/**
 * Returns the values that a new clause begins with.
 * @param {Form} form
 * @param {Element} within
 * @returns {Values}
 */
function firstValues({ fields = [] }, within) {
  const member = has(within, "member") && fields.find((f) => f.type === "member" && f.name === "member");
  const relation = fields.find((f) => f.name === "relation" && f.required);
  return { ...(member && { member: ["{member}"] }), ...(relation && { relation: [">="] }) };
}

/**
 * Makes the field of a line, or of a form that was just chosen. A line that is left alone is read back as it was.
 * @param {Sort} sort
 * @param {string | Form} given
 * @param {() => void} changed
 * @param {Element} within What it will be put in.
 * @returns {Field & { clause: () => Clause, ready: Promise<unknown> }}
 */
export function clauseField(sort, given, changed, within) {
  const isNew = typeof given !== "string";
  /** @type {Clause} */
  let clause = isNew
    ? { text: given.name, form: given, values: firstValues(given, within) }
    : { text: given, values: {} };
  const summary = h("summary", {}, ...sentence(clause));
  const body = h("div", { class: "stack" });
  const fold = h("details", { open: isNew }, summary, body);
  const problem = h("p", { class: "problem", role: "status" });
  // While the clause has no line, this keeps the form from being saved.
  const guard = h("input", { hidden: true });
  const element = h(
    "div",
    { class: "clause form-row" },
    fold,
    problem,
    guard,
    h("p", { class: "error", role: "alert" }),
  );

  const write = throttle(PRINT_MS, async () => {
    const asked = clause;
    const answer = await print(sort, asked).catch((error) => ({ line: "", problem: messageOf(error) }));
    if (asked !== clause) return;
    // The form itself marks a field that is still empty.
    const told = body.querySelector(":invalid") ? "" : (answer.problem ?? "");
    clause.text = answer.line || (clause.form?.name ?? "");
    guard.setCustomValidity(answer.line ? "" : told);
    say(problem, told);
    element.ariaBusy = null;
    changed();
  });

  /** @param {Partial<Clause>} changes */
  function edit(changes) {
    clause = { ...clause, ...changes };
    summary.replaceChildren(...sentence(clause));
    clearErrors(element);
    guard.setCustomValidity("");
    if (clause.form) {
      element.ariaBusy = "true";
      write();
    }
    changed();
  }

  /** Makes the form when it is first opened, so that a long rule opens at once. */
  function fill() {
    const { form, values, text, not } = clause;
    if (body.firstChild || !fold.open) return;
    if (!form) {
      const input = h("input", { value: text, "aria-label": "As in chat" });
      input.addEventListener("input", () => edit({ text: input.value }));
      body.append(input);
      return;
    }
    const fields = valuesField(sort, form, values, () => edit({ values: fields.read() }));
    const opposite = h("input", { type: "checkbox", name: "not", checked: not });
    opposite.addEventListener("change", () => edit({ not: opposite.checked }));
    body.append(fields.element);
    if (sort === "condition") body.append(h("label", { class: "flag" }, opposite, "The opposite must be true"));
    if (!form.fields?.length || sort === "trigger") body.append(h("small", {}, form.help));
  }

  const ready = (isNew ? Promise.resolve(clause) : parse(sort, given)).then((found) => {
    if (!isNew) clause = { ...found };
    summary.replaceChildren(...sentence(clause));
    fold.addEventListener("toggle", fill);
    fill();
    if (!isNew) return;
    edit({});
    focusOn(fold);
  });

  return {
    element,
    ready,
    clause: () => clause,
    read: () => clause.text,
    locate() {
      fold.open = true;
      ready.then(fill);
      return element;
    },
  };
}

/**
 * Gives the focus to the first control that is still to be filled in.
 * @param {Element} within
 */
export function focusOn(within) {
  const wanted = [":is(input, select):invalid:not([hidden])", ".add", "input:not([hidden]), select", "summary"];
  const control = wanted
    .map((selector) => [...within.querySelectorAll(selector)].find((e) => e.checkVisibility()))
    .find(Boolean);
  if (control instanceof HTMLElement) control.focus();
}

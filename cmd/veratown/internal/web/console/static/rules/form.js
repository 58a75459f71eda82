// A rule's form: when, if, then.

import { findDefinition } from "../definitions.js";
import { h } from "../dom.js";
import { objectField } from "../form/groups.js";
import { clearErrors } from "../form/rows.js";
import { clauseField, focusOn } from "./clause.js";
import { formsOf } from "./grammar.js";
import { conditionsField, stepsField } from "./lists.js";
import { palette } from "./palette.js";

/** @import { Field, Maker, Slot } from "../form/form.js" */
/** @import { Form } from "./grammar.js" */

/** The properties of a rule's short form, which is for entering a location. */
const SHORT = ["location", "whisper", "whispers", "itemset", "grant", "take"];
const WHEN = ["on", "while", ...SHORT];
const LISTS = ["if", "do", "else", "finally"];

/** @type {Form} */
const whileForm = { name: "while", group: "The room", title: "While some conditions hold" };

/**
 * Returns the editor's own fields for some of a rule's properties.
 * @param {Slot} slot
 * @param {(name: string) => boolean} wanted
 */
function someOf(slot, wanted) {
  const only = (/** @type {object} */ all = {}) =>
    Object.fromEntries(Object.entries(all).filter(([name]) => wanted(name)));
  return objectField({
    ...slot,
    schema: { ...slot.schema, properties: only(slot.schema.properties) },
    value: only(slot.value),
  });
}

/**
 * The trigger, or in its place the conditions of "while" or the short form. It reads as those properties.
 * @param {Slot} slot
 */
function whenField(slot) {
  const { value: rule = {}, changed } = slot;
  const holder = h("div", { class: "stack" });
  const guard = h("input", { hidden: true });
  /** @type {Field & { clause?: ReturnType<typeof clauseField>["clause"] } | undefined} */
  let field;
  let name = "";

  const offered = async () => [...(await formsOf("trigger")), whileForm];
  const chooser = palette("", offered, (form) => {
    if (form === whileForm) show("while", conditionsField({ value: [], changed }));
    else show("on", clauseField("trigger", form, changed, holder));
    focusOn(holder);
    changed();
  });

  /**
   * @param {string} property The one that the field reads as, or "" if it reads as several.
   * @param {typeof field} shown
   */
  function show(property, shown) {
    [name, field] = [property, shown];
    const note =
      name === "while" && "As long as all of these hold. “Then” runs as they begin to, and “Finally” as they stop.";
    holder.replaceChildren(...(note ? [h("small", {}, note)] : []), ...(field ? [field.element] : []));
    holder.hidden = !field;
    chooser.querySelector("button")?.replaceChildren(field ? "Choose another trigger" : "+ Choose what sets it off");
    guard.setCustomValidity(field ? "" : "Choose what sets the rule off.");
  }

  const trigger = rule.on ? clauseField("trigger", rule.on, changed, holder) : undefined;
  if (rule.while) show("while", conditionsField({ value: rule.while, changed }));
  else if (rule.location)
    show(
      "",
      someOf(slot, (property) => SHORT.includes(property)),
    );
  else show("on", trigger);

  return {
    element: h("div", { class: "stack" }, holder, chooser, guard),
    ready: trigger?.ready,
    /** @returns {Record<string, unknown>} */
    read: () => (name ? { [name]: field?.read() } : field?.read()),
    /** @param {string[]} path */
    locate: (path) => field?.locate?.(name ? path.slice(1) : path),
    /** Says which placeholders the steps can use. While that is unknown, they can use all. */
    gives() {
      const { form, values } = field?.clause?.() ?? {};
      const variable = form?.name === "var" && findDefinition("variables", values?.key?.[0] ?? "");
      return {
        member: !form?.no_member && !(variable && variable.definition.per === "room"),
        text: !field || !!form?.has_text,
      };
    },
  };
}

/**
 * @param {string} name
 * @param {string} title
 * @param {string} help
 * @param {Element} element
 */
const part = (name, title, help, element) =>
  h(
    "section",
    { class: "rule-part form-row", "data-name": name, "aria-label": title },
    h("h3", {}, h("span", {}, title), h("small", {}, help)),
    element,
    h("p", { class: "error", role: "alert" }),
  );

/** @type {Maker} */
export function ruleField(given) {
  const rule = given.value ?? {};
  const changed = () => {
    for (const section of Object.values(parts)) if (section.matches(".faulty")) clearErrors(section);
    noteTrigger();
    given.changed();
  };
  const slot = { ...given, value: rule, changed };
  const key = someOf(slot, (name) => name === "key");
  const when = whenField(slot);
  /** @type {Record<string, Field>} */
  const lists = {
    if: conditionsField({ value: rule.if, changed }),
    do: stepsField(rule.do, changed),
    else: stepsField(rule.else, changed),
    finally: stepsField(rule.finally, changed),
  };
  const options = someOf(slot, (name) => !["key", ...WHEN, ...LISTS].includes(name));
  /** @type {Record<string, HTMLElement>} */
  const parts = {
    on: part("on", "When", "", when.element),
    if: part("if", "If", "All of these must hold.", lists.if.element),
    do: part("do", "Then", "One step after the other.", lists.do.element),
    else: part("else", "Else", "If a condition or a step fails.", lists.else.element),
    finally: part("finally", "Finally", "However “Then” ends.", lists.finally.element),
  };
  const inUse = ["finally", "while", "cooldown", "again", "help", "disabled"].some((name) => rule[name]);
  const more = h(
    "details",
    { class: "rule-more", open: inUse },
    h("summary", {}, "Last steps, cooldown and more"),
    h("div", { class: "stack" }, parts.finally, options.element),
  );
  const element = h("div", { class: "rule-form stack" }, key.element, parts.on, parts.if, parts.do, parts.else, more);

  function noteTrigger() {
    const { member, text } = when.gives();
    Object.assign(element.dataset, { hasMember: member, hasText: text });
  }
  noteTrigger();
  when.ready?.then(noteTrigger);

  return {
    element,
    read() {
      const steps = Object.fromEntries(LISTS.map((name) => [name, lists[name].read()]));
      const all = { ...key.read(), ...when.read(), ...steps, ...options.read() };
      // What was there keeps its place, so that a rule that is left alone compares equal.
      const names = [...new Set([...Object.keys(rule), ...Object.keys(all)])];
      return Object.fromEntries(names.filter((name) => all[name] !== undefined).map((name) => [name, all[name]]));
    },
    locate(path) {
      const [name, ...rest] = path;
      if (WHEN.includes(name)) return when.locate(path) ?? parts.on;
      if (LISTS.includes(name)) return lists[name].locate?.(rest) ?? parts[name];
      return key.locate?.(path) ?? options.locate?.(path);
    },
  };
}

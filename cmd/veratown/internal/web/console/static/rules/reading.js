// A rule and its clauses as sentences.

import { h } from "../dom.js";
import { spoken } from "../form/regions.js";
import { nameOf } from "../state.js";
import { count } from "../words.js";
import { parse, parsed } from "./grammar.js";

/** @import { Defined } from "../types.js" */
/** @import { Clause, Parameter, Sort } from "./grammar.js" */
/** @typedef {string | { one_of?: (Step | Step[])[], each?: string, do?: Step[] }} Step */

/** A rule's reading names so many of its steps. */
const NAMED_STEPS = 4;

/** @type {Record<string, string>} */
const choiceWords = {
  ">=": "at least",
  ">": "more than",
  "=": "exactly",
  "!=": "other than",
  "<": "less than",
  "<=": "at most",
  true: "yes",
  false: "no",
};

/** @param {string} choice */
export const choiceWord = (choice) => (Object.hasOwn(choiceWords, choice) ? choiceWords[choice] : choice);

/**
 * @param {Parameter} field
 * @param {string} value
 */
function valueWords({ name, type, choices }, value) {
  if (choices || type === "boolean") return choiceWord(value);
  if (type === "place") return spoken(value).replace(/^(key|name):/, "");
  if (type === "member") return /^@?\d+$/.test(value) ? nameOf(Number(value.replace("@", ""))) : memberWords(value);
  return name === "text" || name === "words" ? `“${value}”` : value;
}

/** @type {(field: Parameter, values: string[]) => string} */
const valuesWords = (field, values) =>
  field.type === "path" ? pathWords(values) : values.map((v) => valueWords(field, v)).join(", ");

/**
 * Writes tiles in order, which the bot has as a flat list of numbers.
 * @param {string[]} numbers
 */
export const pathWords = (numbers) => numbers.join(" ").replace(/(\S+) (\S+)/g, "$1,$2");

/** Nearly every step has these words, so they are not marked as a value. */
const THE_MEMBER = "the member";

/** @param {string} value */
const memberWords = (value) => (value.toLowerCase() === "{member}" ? THE_MEMBER : value);

/**
 * Returns a clause's sentence, with its values marked.
 * @param {Clause} clause
 * @returns {(Node | string)[]}
 */
export function sentence({ text, form, values, not }) {
  if (!form) return [text];
  const template = ((not && form.negated) || form.reads || form.title).replace(
    /\[(.*?\{(\w+)\}.*?)\]/g,
    (_, part, name) => (values[name] ? part : ""),
  );
  const value = (/** @type {Parameter} */ field) => {
    const words = values[field.name] ? valuesWords(field, values[field.name]) : "…";
    return words === THE_MEMBER ? words : h("b", {}, words);
  };
  const fields = form.fields ?? [];
  const unnamed = fields.filter(({ name }) => values[name] && !template.includes(`{${name}}`));
  return [
    ...template.split(/\{(\w+)\}/).map((part, i) => {
      const field = i % 2 === 1 && fields.find(({ name }) => name === part);
      return field ? value(field) : part;
    }),
    ...unnamed.flatMap((field) => [` (${field.label.toLowerCase()}: `, value(field), ")"]),
  ];
}

let due = false;

/**
 * Returns a line's sentence. Until the bot has taken the line apart, that is the line itself.
 * @param {Sort} sort
 * @param {string} text
 */
function reading(sort, text) {
  const clause = parsed(sort, text);
  if (clause) return h("span", {}, ...sentence(clause));
  parse(sort, text).then(() => {
    if (!due) requestAnimationFrame(fillReadings);
    due = true;
  });
  return h("span", { "data-unread": sort }, text);
}

/** It looks in the page, since a list may have copied a reading into an element of its own. */
function fillReadings() {
  due = false;
  for (const span of document.querySelectorAll("[data-unread]")) {
    const clause = parsed(/** @type {Sort} */ (span.getAttribute("data-unread")), span.textContent ?? "");
    if (clause) span.replaceWith(h("span", {}, ...sentence(clause)));
  }
}

/** @param {Step} step */
function stepReading(step) {
  if (typeof step === "string") return reading("step", step);
  if (step.one_of) return `one of ${count(step.one_of.length, "choice")}`;
  return h("span", {}, `${count(step.do?.length ?? 0, "step")} for each member in `, h("b", {}, step.each));
}

/**
 * Reads a rule as "when, if, then".
 * @param {Defined} defined
 */
export function describeRule({ definition }) {
  const rule = /** @type {Record<string, any>} */ (definition);
  /** @type {(word: string, between: string, parts: (Node | string)[]) => (Node | string)[]} */
  const part = (word, between, parts) =>
    parts.flatMap((p, i) => (i > 0 ? [between, p] : [" ", h("i", {}, word), " ", p]));
  const conditions = (/** @type {string[]} */ all = []) => all.map((text) => reading("condition", text));
  /** @type {Step[]} */
  const steps = rule.do ?? [];
  const then = [
    rule.whisper && h("span", {}, "whisper ", h("b", {}, `“${rule.whisper}”`)),
    ...[
      rule.itemset && `itemset apply {member} ${rule.itemset}`,
      rule.grant && `key give {member} ${rule.grant}`,
      rule.take && `key take {member} ${rule.take}`,
      ...steps.slice(0, NAMED_STEPS),
    ].map((step) => step && stepReading(step)),
    steps.length > NAMED_STEPS && `and ${steps.length - NAMED_STEPS} more`,
  ];
  const others = (/** @type {Step[]} */ all = []) =>
    all.length > 1 ? [count(all.length, "step")] : all.map(stepReading);
  return h(
    "span",
    { class: "rule-reading" },
    ...(rule.while
      ? part("While", " and ", conditions(rule.while))
      : part("When", "", [reading("trigger", rule.on ?? `enter ${rule.location}`)])),
    ...part("if", " and ", conditions(rule.if)),
    ...part("then", ", ", then.filter(Boolean)),
    ...part("else", "", others(rule.else)),
    ...part("finally", "", others(rule.finally)),
  );
}

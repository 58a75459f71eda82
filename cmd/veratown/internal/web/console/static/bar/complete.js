// Suggesting the rest of a line: commands, then their arguments.

import { definitionsOf } from "../definitions.js";
import { fullName, nameOf, state } from "../state.js";
import { bare, commandOf, fold, mayGive, wordsOf } from "./line.js";
import { formsAfter, labelOf } from "./usage.js";

/** @import { Command } from "../types.js" */
/** @typedef {{ text: string, note?: string, aka?: string }} Value It is also found by what it is known as. */
/** @typedef {Value & { line: string }} Suggestion The line is the whole of it, once this is picked. */

const MOST = 50;

/** @returns {Value[]} Each member by name, or by number if the name could be misread. */
function members() {
  const numbers = state.live?.room.members.map((m) => m.number) ?? [];
  return numbers.map((n) => {
    const name = nameOf(n);
    const clear = /^\p{L}+$/u.test(name) && numbers.every((m) => m === n || fold(nameOf(m)) !== fold(name));
    return { text: `@${clear ? name : n}`, note: fullName(n), aka: `${name} @${name} @${n} ${n}` };
  });
}

/**
 * @param {string} noun A kind's name, or the word that its commands begin with.
 * @returns {Value[]}
 */
function keys(noun, label = "") {
  const names = (/** @type {import("../types.js").Kind} */ k) => [k.kind, k.noun.replaceAll(" ", ""), k.section];
  const kind =
    state.kinds.find((k) => names(k).includes(noun)) ??
    state.kinds.find((k) => k.feature === noun || k.kind.startsWith(noun));
  return definitionsOf(kind?.section ?? "").map((d) => ({ text: label + d.key, note: kind?.noun, aka: d.key }));
}

/** @param {string[]} texts */
const plain = (texts) => [...new Set(texts)].map((text) => ({ text }));

/**
 * Returns what may stand for a form that has no label.
 * @param {Command[]} commands
 * @param {Command} command
 * @param {string} form
 * @param {string} label The one that it comes after, without its colon.
 * @returns {Value[]}
 */
function valuesOf(commands, command, form, label) {
  const name = /<([^>]*)>/.exec(form)?.[1];
  if (!name) return [{ text: form }];
  const properties = command.arguments?.properties ?? {};
  const schema = properties[label] ?? properties[name];
  const type = schema?.["x-type"] ?? "";
  const choices = schema?.enum ?? schema?.items?.enum;
  if (form.startsWith("@") || type === "member") return members();
  if (choices) return plain(choices);
  if (label === "key" || name === "location") return keys("location");
  if (type.startsWith("key:")) return keys(type.slice("key:".length));
  switch (name) {
    case "place":
    case "tiles":
    case "waypoint":
      return label ? [] : [...keys("location", "key:"), { text: "xy:" }];
    case "key":
    case "destination":
      // The first word of "door edit" names the kind. What is added has a new key.
      if (!label && /^(?!var )\w+ add$| define$/.test(command.name)) return [];
      return keys(label || command.name.split(" ")[0]);
    case "kind":
      return plain(state.kinds.map((k) => k.kind));
    case "helper":
      return plain(state.status?.helpers.map((h) => h.key) ?? []);
    case "room":
      return plain(state.status?.rooms.map((r) => r.key) ?? []);
    case "feature":
      return plain(commands.map((c) => c.feature).sort());
    case "command":
      return plain(commands.filter(mayGive).map((c) => c.name.split(" ")[0]));
  }
  return [];
}

/**
 * Returns the values for the last of these words, which follow the command's name.
 * @param {Command[]} commands
 * @param {Command} command
 * @param {string[]} words
 */
function argumentsFor(commands, command, words) {
  const typed = words[words.length - 1];
  return formsAfter(command.usage, words.slice(0, -1).map(fold)).flatMap((form) => {
    const label = labelOf(form);
    if (!label) return valuesOf(commands, command, form, "");
    const needsValue = form.includes("<");
    if (needsValue && !fold(typed).startsWith(label)) return [{ text: label, note: form.slice(label.length) }];
    return valuesOf(commands, command, form.slice(label.length), label.slice(0, -1)).map((value) => ({
      text: label + value.text,
      note: value.note,
      aka: value.aka?.replace(/\S+/g, (word) => label + word),
    }));
  });
}

/**
 * @param {Value} value
 * @param {string} typed
 */
const begins = ({ text, aka = "" }, typed) => [text, ...aka.split(" ")].some((word) => fold(word).startsWith(typed));

/**
 * Returns the ways in which a line may go on.
 * @param {Command[]} commands
 * @param {string} line
 * @returns {Suggestion[]}
 */
export function suggest(commands, line) {
  const words = wordsOf(bare(line));
  const [last, typed] = [words[words.length - 1], fold(words.join(" "))];
  /** @type {Value[]} */
  const names = commands.filter(mayGive).map((c) => ({ text: c.name, note: c.summary }));
  if (state.session?.role === "admin") names.push(...keys("alias"));
  const found = [
    ...names.filter(({ text }) => text.startsWith(typed)),
    ...names.filter(({ text }) => !text.startsWith(typed) && text.includes(` ${typed}`)),
  ].map((value) => ({ ...value, line: `${value.text} ` }));

  const command = commandOf(commands, words.slice(0, -1));
  if (command && mayGive(command)) {
    const before = line.slice(0, line.length - last.length);
    for (const value of argumentsFor(commands, command, words.slice(command.name.split(" ").length))) {
      const whole = before + value.text + (value.text.endsWith(":") ? "" : " ");
      if (begins(value, fold(last)) && whole !== line) found.push({ ...value, line: whole });
    }
  }
  return [...new Map(found.map((s) => [s.line, s])).values()].slice(0, MOST);
}

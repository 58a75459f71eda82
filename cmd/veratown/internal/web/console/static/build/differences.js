// A change's details in words. The bot writes them with JSON, as in `time: "10s" -> "20s"`.

import { equal, inWords } from "./conflict.js";
import { detailsOf } from "./parts.js";

/** @import { Schema } from "../types.js" */

/**
 * Returns the values before and after, or nothing if the bot has used words of its own.
 * @param {string} text
 */
function sidesOf(text) {
  for (const { index } of text.matchAll(/ -> /g)) {
    try {
      return [text.slice(0, index), text.slice(index + 4)].map((side) =>
        side === "(none)" ? undefined : JSON.parse(side),
      );
    } catch {
      // That arrow is inside a text.
    }
  }
  return undefined;
}

/**
 * Splits a list into the items that another has too, and the rest.
 * @param {unknown[]} list
 * @param {unknown[]} other
 */
function divide(list, other) {
  const left = other.map((item) => JSON.stringify(item));
  const { shared = [], own = [] } = Object.groupBy(list, (item) => {
    const i = left.indexOf(JSON.stringify(item));
    if (i >= 0) left.splice(i, 1);
    return i >= 0 ? "shared" : "own";
  });
  return { shared, own };
}

/**
 * @param {any[]} sides
 * @param {Schema} [schema]
 */
function changesOf([before, after], schema) {
  /** @param {unknown} value */
  const show = (value) =>
    typeof value === "string" ? `“${inWords(value)}”` : inWords(value, schema).replaceAll("\n", "; ");
  // A pair of numbers may be a tile, which changes as a whole.
  const isList = (/** @type {unknown} */ value = []) =>
    Array.isArray(value) && (value.length !== 2 || typeof value[0] !== "number");
  if (!isList(before) || !isList(after)) return [`${show(before)} → ${show(after)}`];
  const [old, now] = [divide(before ?? [], after ?? []), divide(after ?? [], before ?? [])];
  return [
    ...old.own.map((item) => `removed ${show(item)}`),
    ...now.own.map((item) => `added ${show(item)}`),
    ...(equal(old.shared, now.shared) ? [] : [`the order is now ${after.map(show).join(", ")}`]),
  ];
}

/**
 * Lists the details of a change, with the titles that the form has.
 * @param {string[]} [lines]
 * @param {Schema} [schema]
 */
export const differencesOf = (lines = [], schema = {}) =>
  detailsOf(
    lines.flatMap((line) => {
      const [, name, text] = /^(\w+): (.*)/s.exec(line) ?? [];
      if (!name) return [line];
      const field = schema.properties?.[name];
      const sides = sidesOf(text);
      const changes = sides ? changesOf(sides, field) : [text.replaceAll(" -> ", " → ")];
      return changes.map((change) => `${field?.title ?? name}: ${change}`);
    }),
  );

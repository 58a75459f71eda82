// What a kind may add to the Build page. A kind without a view is listed by its summary, and has its form alone.

import { spoken, tilesOf } from "../form/regions.js";
import { count, named } from "../words.js";

/** @import { Defined, Schema } from "../types.js" */

/**
 * @typedef {object} View
 * @property {(defined: Defined) => Node | string} [describe] Its reading, in lists and above its form.
 * @property {(defined: Defined) => Node} [aside] A panel under its form. It is made once each time that a saved one is opened.
 * @property {boolean} [beside] Whether a wide screen has that panel under the map instead.
 * @property {string} [next] What to do once a new one is saved.
 * @property {(schema: Schema, value: Record<string, unknown>) => Schema} [schema] Adapts the kind's schema for one form.
 */

/** @type {Map<string, View>} */
const views = new Map();

/**
 * @param {string} section
 * @param {View} view
 */
export const registerView = (section, view) => views.set(section, view);

/** @param {string} section */
export const viewOf = (section) => views.get(section) ?? {};

/**
 * Returns a definition's summary without the key that it begins with, which is shown anyway.
 * @param {Defined} defined
 */
function summaryOf({ key, summary }) {
  const rest =
    summary.startsWith(key) && /^[ :,]/.test(summary.slice(key.length)) ? summary.slice(key.length + 1) : summary;
  return named(
    rest
      .replace(/\b(xy|rect):[\d,]+\d/g, spoken)
      .replace(/\brows:[\d:;,-]*\d/g, (rows) => count(tilesOf(rows).length, "tile")),
  );
}

/** @param {Defined} defined */
export const describe = (defined) => viewOf(defined.section).describe?.(defined) ?? summaryOf(defined);

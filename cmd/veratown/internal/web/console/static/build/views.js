// What a kind may add to the Build page. A kind without a view is listed by its summary, and has its form alone.

/** @import { Defined, Schema } from "../types.js" */

/**
 * @typedef {object} View
 * @property {(defined: Defined) => Node | string} [describe] Its reading, in lists and above its form.
 * @property {(defined: Defined) => Node} [aside] A panel under its form. It is made once each time that a saved one is opened.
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

/** @param {Defined} defined */
export const describe = (defined) => viewOf(defined.section).describe?.(defined) ?? defined.summary;

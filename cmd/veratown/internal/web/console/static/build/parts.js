// Small pieces that the Build page's screens share.

import { addressOf } from "../address.js";
import { addressOfDefinition, kindOf } from "../definitions.js";
import { h } from "../dom.js";
import { capital } from "../form/rows.js";
import { badge, named } from "../words.js";

/** @import { Child } from "../dom.js" */
/** @import { Change, Defined, Kind } from "../types.js" */

/**
 * A screen's title, under the way back.
 * @param {string} title
 * @param {Kind} [kind] The kind whose list is one step back.
 */
export const heading = (title, kind) =>
  h(
    "div",
    { class: "heading grow" },
    h("a", { href: addressOf({ page: "build" }) }, "Build"),
    kind && h("a", { href: addressOf({ page: "build", path: [kind.section] }) }, kind.title),
    h("h2", { tabindex: -1 }, title),
  );

/**
 * Returns the address of the form for a new definition.
 * @param {string} section
 * @param {string} [copy] The key of one to begin from.
 */
export const addressOfNew = (section, copy = "") =>
  addressOf({ page: "build", path: [section], query: { new: "1", copy } });

/**
 * Names a definition, such as "door vault".
 * @param {{ section: string, key: string }} definition
 */
export const labelOf = ({ section, key }) => `${kindOf(section)?.noun ?? section} ${key}`.trim();

/** @param {{ section: string, key: string }} definition */
export const linkTo = (definition) => h("a", { href: addressOfDefinition(definition) }, capital(labelOf(definition)));

/** @param {Defined} defined */
export const badgesOf = ({ definition, problem, game }) => [
  !!game && badge(`game ${game}`, "busy"),
  !!definition?.disabled && badge("disabled"),
  !!problem && badge("can't work", "bad"),
];

/**
 * A box that stands out.
 * @param {"good" | "warn" | "bad" | "busy"} tone
 * @param {Child[]} children
 */
export const callout = (tone, ...children) => h("div", { class: `callout stack ${tone}` }, ...children);

/**
 * A button that takes no second click until its work is done.
 * @param {string} text
 * @param {string} classes
 * @param {() => unknown} work
 */
export function action(text, classes, work) {
  const button = h("button", { type: "button", class: classes }, text);
  button.addEventListener("click", async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    try {
      await work();
    } finally {
      button.ariaDisabled = null;
    }
  });
  return button;
}

/** @param {Change["verb"]} verb */
export const verbBadge = (verb) =>
  verb === "add" ? badge("added", "good") : verb === "remove" ? badge("removed", "bad") : badge("changed", "busy");

/** @param {string[]} [lines] */
export const detailsOf = (lines = []) =>
  lines.length > 0 && h("ul", { class: "details" }, ...lines.map((line) => h("li", {}, named(line))));

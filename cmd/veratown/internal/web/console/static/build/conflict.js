// Combining unsaved work with what someone else has saved meanwhile.

import { h } from "../dom.js";
import { spoken } from "../form/regions.js";
import { capital, newID } from "../form/rows.js";
import { fullName } from "../state.js";
import { words } from "../words.js";
import { action, callout } from "./parts.js";
import { schemaOf, valuesOf } from "./sheet.js";

/** @import { Defined, Kind, Schema } from "../types.js" */
/** @import { Values } from "./sheet.js" */

/**
 * Compares two values of JSON, whatever the order of their properties.
 * @type {(a: any, b: any) => boolean}
 */
export function equal(a, b) {
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return a === b;
  return Object.keys({ ...a, ...b }).every((name) => equal(a[name], b[name]));
}

/**
 * Returns my list with their additions and without what they took out.
 * @param {unknown[]} base
 * @param {unknown[]} theirs
 * @param {unknown[]} mine
 */
function combine(base = [], theirs = [], mine = []) {
  const holds = (/** @type {unknown[]} */ list, /** @type {unknown} */ item) =>
    list.some((other) => equal(other, item));
  const all = mine.filter((item) => holds(theirs, item) || !holds(base, item));
  theirs.forEach((item, i) => {
    if (!holds(base, item) && !holds(mine, item)) all.splice(i, 0, item);
  });
  return all;
}

/** @type {(value: unknown, schema?: Schema) => boolean} */
const isPoint = (value, schema) =>
  schema?.["x-type"] === "point" && Array.isArray(value) && typeof value[0] === "number";

/** @type {(value: unknown, schema?: Schema) => string} */
export function inWords(value, schema) {
  if (value === undefined) return "nothing";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (isPoint(value, schema)) return String(value);
  if (Array.isArray(value)) return value.map((item) => inWords(item, schema)).join("\n") || "nothing";
  if (typeof value === "number" && schema?.["x-type"] === "member") return fullName(value);
  if (!value || typeof value !== "object") return spoken(String(value));
  return Object.entries(value)
    .map(([name, part]) => `${words(name)}: ${inWords(part)}`)
    .join(", ");
}

/**
 * @param {object} sides
 * @param {Kind} sides.kind
 * @param {Defined | undefined} sides.base What the work began from.
 * @param {Defined | undefined} sides.theirs What is stored now.
 * @param {() => Values} sides.mine The work, which may go on while the panel is shown.
 * @param {() => Promise<void>} sides.settle Waits until the work can be read whole.
 * @param {(merged: Values) => unknown} sides.keep
 * @param {() => void} sides.drop
 */
export function conflictPanel({ kind, base, theirs, mine, settle, keep, drop }) {
  const title = (/** @type {string} */ verb) =>
    h("h3", { tabindex: -1 }, `Someone else ${verb} this while you were editing`);
  const discard = action("Discard my changes", "drop", drop);
  if (!theirs && !kind.single) {
    const again = action("Add it again, with my changes", "primary keep", () => settle().then(() => keep(mine())));
    return callout(
      "warn",
      title("removed"),
      h("p", {}, "Your changes are still in the form below."),
      h("div", { class: "row" }, again, discard),
    );
  }

  const [old, now] = [valuesOf(kind, base?.definition), valuesOf(kind, theirs?.definition)];
  const properties = schemaOf(kind).properties ?? {};
  const changed = Object.keys({ ...old, ...now }).filter((name) => !equal(old[name], now[name]));
  const list = h("ul", { class: "stack conflicts" });
  const error = h("p", { class: "error", role: "alert" });

  /** Lists their changes, with a choice for each that clashes with mine. */
  function compare() {
    const work = mine();
    const rows = changed.map((name) => {
      const schema = properties[name];
      const label = schema?.title ?? capital(words(name));
      const text = (/** @type {unknown} */ value) => h("span", { class: "value" }, inWords(value, schema));
      if (equal(work[name], old[name]) || equal(work[name], now[name]) || schema?.readOnly) {
        return {
          name,
          choose: () => ({ value: now[name] }),
          element: h("li", {}, h("strong", {}, label), " is now ", text(now[name])),
        };
      }
      const options = [
        { side: "Theirs", value: now[name] },
        { side: "Mine", value: work[name] },
      ];
      const lists = [old, now, work].every(
        (values) => Array.isArray(values[name] ?? []) && !isPoint(values[name], schema),
      );
      const usual = schema?.default;
      if (lists)
        options.push({ side: "Both", value: combine(old[name] ?? usual, now[name] ?? usual, work[name] ?? usual) });
      const group = newID();
      const radios = options.map(({ side }) => h("input", { type: "radio", name: group, value: side }));
      const choices = options.map(({ side, value }, i) =>
        h("label", {}, radios[i], h("strong", {}, side), text(value)),
      );
      const element = h(
        "li",
        { "data-name": name },
        h("fieldset", {}, h("legend", {}, h("strong", {}, label), ": you both changed it"), ...choices),
      );
      return { name, choose: () => options[radios.findIndex((radio) => radio.checked)], element };
    });
    list.replaceChildren(...rows.map((row) => row.element));
    return { work, rows };
  }

  let compared = compare();

  async function merge() {
    await settle();
    // The choices must be about what the form holds now.
    if (changed.some((name) => !equal(compared.work[name], mine()[name]))) {
      compared = compare();
      error.textContent = "You have edited it since. Look at the choices again.";
    } else if (compared.rows.some((row) => !row.choose()))
      error.textContent = "Where you both changed it, choose what to keep.";
    else return keep({ ...mine(), ...Object.fromEntries(compared.rows.map((row) => [row.name, row.choose().value])) });
  }

  const buttons = h("div", { class: "row" }, action("Combine and save", "primary keep", merge), discard);
  return callout("warn", title("changed"), list, h("p", {}, "Your other changes are kept."), error, buttons);
}

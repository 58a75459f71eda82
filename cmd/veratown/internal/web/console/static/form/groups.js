// The fields that hold other fields: objects, lists and tables of names.

import { h } from "../dom.js";
import { pickTiles } from "../map/pick.js";
import { words } from "../words.js";
import { makeField, resolve } from "./form.js";
import { pickButton } from "./pickers.js";
import { filled } from "./plain.js";
import { capital, clearErrors, row } from "./rows.js";

/** @import { Field, Maker, Slot } from "./form.js" */

/** A list's item with more fields than this folds those away that are optional and empty. */
const UNFOLDED = 3;

/**
 * @param {Slot & { folded?: boolean }} slot
 * @returns {Field}
 */
export function objectField({ schema, value, changed, required, path, defs, folded }) {
  const editable = Object.entries(schema.properties ?? {}).filter(([, property]) => !property.readOnly);
  const parts = editable.map(([name, property]) => {
    const { title, description: help } = resolve(property, defs);
    const label = title ?? capital(words(name));
    const needed = required && schema.required?.includes(name);
    const given = value?.[name] ?? undefined;
    const field = makeField({
      schema: property,
      value: given,
      label,
      defs,
      required: needed,
      path: path && `${path}/${name}`,
      changed() {
        clearErrors(element);
        changed();
      },
    });
    const element = row(field, { name, label, help, required: needed });
    return { name, field, element, needed, given, first: JSON.stringify(field.read()) };
  });
  // An empty item shows its first fields, to begin with.
  const foldable = folded && parts.length > UNFOLDED ? parts.slice(value ? 0 : UNFOLDED) : [];
  const rare = foldable.filter((p) => !p.needed && p.given === undefined);
  const grid = (/** @type {typeof parts} */ some) => h("div", { class: "form-grid" }, ...some.map((p) => p.element));
  return {
    element: h(
      "div",
      { class: "form-object stack" },
      grid(parts.filter((p) => !rare.includes(p))),
      rare.length > 0 && h("details", {}, h("summary", {}, "More"), grid(rare)),
    ),
    wide: true,
    read() {
      const all = { ...value };
      for (const { name, field, needed, given, first } of parts) {
        const now = field.read();
        if (JSON.stringify(now) === first && (given !== undefined || !needed)) continue;
        if (now === undefined) delete all[name];
        else all[name] = now;
      }
      return required || Object.keys(all).length > 0 ? all : undefined;
    },
    locate([name, ...rest]) {
      const part = parts.find((p) => p.name === name);
      return (rest.length > 0 && part?.field.locate?.(rest)) || part?.element;
    },
  };
}

/** @type {Maker} */
export function listField({ schema, value, changed, label = "Item", defs }) {
  // A command's list has the meaning of its items.
  const items = { "x-type": schema["x-type"], "x-section": schema["x-section"], ...resolve(schema.items ?? {}, defs) };
  const list = h("ol", { class: "form-list" });
  /** @type {Map<Element, Field>} */
  const fields = new Map();
  const inUse = () => [...list.children].filter((item) => fields.get(item)?.read() !== undefined);
  const more = h("button", { type: "button", class: "add writes", "aria-label": `Add to ${label}` }, "+ Add");

  /** @param {unknown} given */
  function add(given) {
    const slot = { schema: items, value: given, label, defs, required: !!items.properties, folded: true };
    const field = makeField({
      ...slot,
      changed() {
        if (!items.properties) clearErrors(item);
        changed();
      },
    });
    /** @type {(sign: string, name: string, act: () => void) => HTMLElement} */
    const tool = (sign, name, act) => {
      const button = h("button", { type: "button", class: "icon", "aria-label": name, title: name }, sign);
      button.addEventListener("click", () => {
        act();
        (item.isConnected ? button : more).focus();
        changed();
      });
      return button;
    };
    const ordered = items["x-type"] !== "member";
    const tools = h(
      "div",
      { class: "tools writes" },
      ordered && tool("↑", "Move up", () => item.previousElementSibling?.before(item)),
      ordered && tool("↓", "Move down", () => item.nextElementSibling?.after(item)),
      tool("×", "Take out", () => item.remove()),
    );
    const item = h("li", { class: "form-row" }, field.element, tools, h("p", { class: "error", role: "alert" }));
    fields.set(item, field);
    list.append(item);
    return item;
  }

  more.addEventListener("click", () => {
    add(undefined).querySelector("input")?.focus();
    changed();
  });
  for (const given of [value ?? schema.default ?? []].flat()) add(given);

  // Items that stand for a tile each, such as waypoints, can be picked in one go.
  const [tileName] =
    Object.entries(items.properties ?? {}).find(([, p]) => resolve(p, defs)["x-type"] === "tile") ?? [];
  const addTiles = async () => {
    const tiles = await pickTiles({ mode: "path", tiles: [], prompt: `${label}: click them in order` });
    for (const tile of tiles ?? []) {
      const one = items["x-type"] === "point" ? tile : `xy:${tile}`;
      add(tileName ? { [tileName]: one } : one);
    }
    if (tiles) changed();
  };
  const picker =
    (tileName || ["tile", "point"].includes(items["x-type"] ?? "")) && pickButton("Add from the map", addTiles);

  return {
    element: h("div", { class: "stack" }, list, h("div", { class: "row" }, more, picker)),
    wide: true,
    read: () => filled(inUse().map((item) => fields.get(item)?.read())),
    locate([index, ...rest]) {
      const item = inUse()[Number(index)];
      return (rest.length > 0 && fields.get(item)?.locate?.(rest)) || item;
    },
  };
}

/**
 * An object whose names the user chooses. It is edited as a list of pairs.
 * @type {Maker}
 */
export function tableField(slot) {
  const { additionalProperties: each } = slot.schema;
  // Texts by language are kept as a bare text while there is only the English one.
  const given = typeof slot.value === "string" ? { en: slot.value } : (slot.value ?? {});
  const properties = { name: { type: "string" }, value: typeof each === "object" ? each : {} };
  const pairs = listField({
    ...slot,
    schema: { type: "array", items: { type: "object", properties, required: ["name", "value"] } },
    value: Object.entries(given).map(([name, value]) => ({ name, value })),
  });
  /** @returns {{ name?: string, value: unknown }[]} */
  const all = () => pairs.read() ?? [];
  return {
    ...pairs,
    read: () => (all().length > 0 ? Object.fromEntries(all().map(({ name = "", value }) => [name, value])) : undefined),
    locate: ([name]) => pairs.locate?.([String(all().findIndex((pair) => pair.name === name))]),
  };
}

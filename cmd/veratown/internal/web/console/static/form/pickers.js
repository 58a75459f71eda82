// The fields for what is in the room: tiles, members and other definitions.

import { get } from "../api.js";
import { definitionsOf, kindOf } from "../definitions.js";
import { h } from "../dom.js";
import { pickDefinition, pickTiles } from "../map/pick.js";
import { learnNames } from "../names.js";
import { throttle } from "../pace.js";
import { mapShown, nameOf, setName, state } from "../state.js";
import { count } from "../words.js";
import { line, suggestions } from "./plain.js";
import { regionOf, spoken, tilesOf, typedRegion } from "./regions.js";

/** @import { Maker } from "./form.js" */

/**
 * Returns a button that picks on the map, if a map is on show. It gets the focus back afterwards.
 * @param {string} text
 * @param {() => Promise<unknown>} pick
 */
export function pickButton(text, pick) {
  const button = h("button", { type: "button", class: "pick writes", hidden: !mapShown() }, text);
  button.addEventListener("click", async () => {
    button.ariaPressed = "true";
    await pick();
    button.ariaPressed = null;
    if (!document.querySelector('.pick[aria-pressed="true"]')) button.focus();
  });
  return button;
}

/**
 * One tile, an area, or a place, which may also be a location.
 * @type {Maker}
 */
export function tilesField(slot) {
  const { schema, value, label = "tiles", changed } = slot;
  const meaning = schema["x-type"];
  const one = meaning === "tile" || meaning === "point";
  const locations = () => (meaning === "place" ? definitionsOf("locations").map((l) => l.key) : []);
  const input = line(slot, spoken(String(value ?? "")).replace(/^key:/, ""));
  input.placeholder = one ? "x,y" : meaning === "place" ? "A location, or x,y" : "x,y to x,y";
  const tiles = () => tilesOf(typedRegion(input.value));
  const size = h("small");
  const measure = () => size.replaceChildren(tiles().length > 1 ? count(tiles().length, "tile") : "");
  measure();
  input.addEventListener("input", measure);
  const button = pickButton("Pick on the map", async () => {
    const picked = await pickTiles({ mode: one ? "tile" : "area", tiles: tiles(), prompt: `Pick: ${label}` });
    if (!picked) return;
    input.value = spoken(regionOf(picked));
    measure();
    changed();
  });
  return {
    element: h("div", { class: "control" }, input, suggestions(input, locations), size, button),
    wide: true,
    read() {
      const text = typedRegion(input.value);
      if (meaning === "place" && /^[^:{]+$/.test(text)) return `key:${text}`;
      return (meaning === "point" && tiles()[0]) || text || undefined;
    },
  };
}

/**
 * A member, by name or number.
 * @type {Maker}
 */
export function memberField(slot) {
  const { schema, value, changed } = slot;
  const labelOf = (/** @type {number} */ n) => (nameOf(n) === `#${n}` ? `#${n}` : `${nameOf(n)} #${n}`);
  /** @type {number[]} Those whom a search has found, who may be away. */
  let found = [];
  const known = () => [...new Set([...(state.live?.room.members.map((m) => m.number) ?? []), ...found])];
  const input = line({ ...slot, changed() {} }, typeof value === "number" ? labelOf(value) : undefined);
  input.placeholder ||= "A name or a number";
  if (typeof value === "number") {
    // Until it is typed in, a line shows its default value.
    nameSoon(value).then(() => input.setAttribute("value", labelOf(value)));
  }

  function read() {
    const text = input.value.trim();
    const number = text.match(/(?:^@?|#)(\d+)$/)?.[1];
    const named = known().filter((n) => nameOf(n).toLowerCase() === text.replace(/^@/, "").toLowerCase());
    return number ? Number(number) : named.length === 1 ? named[0] : text || undefined;
  }

  function check() {
    const unknown = schema.type === "integer" && typeof read() === "string";
    input.setCustomValidity(unknown ? "Choose a member from the list, or give their number." : "");
    changed();
  }

  const search = throttle(200, async () => {
    const text = input.value.trim();
    if (text && !/#\d+$/.test(text)) {
      /** @type {{ items: { member: number, name: string }[] }} */
      const { items } = await get("/visitors", { search: text, limit: 10 }).catch(() => ({ items: [] }));
      for (const { member, name } of items) setName(member, name);
      found = items.map(({ member }) => member);
      input.dispatchEvent(new Event("suggest"));
      check();
    }
    if (text === input.value.trim()) input.ariaBusy = null;
  });

  input.addEventListener("input", () => {
    check();
    input.ariaBusy = "true";
    search();
  });
  const names = suggestions(input, () => known().map(labelOf));
  return { element: h("div", { class: "control" }, input, names), read };
}

/** @type {{ members: number[], done: Promise<void> } | undefined} */
let batch;

/**
 * Learns a member's name, in one request with the others of the same form.
 * @param {number} member
 */
function nameSoon(member) {
  if (!batch) {
    /** @type {number[]} */
    const members = [];
    const done = Promise.resolve().then(() => {
      batch = undefined;
      return learnNames([...new Set(members)]);
    });
    batch = { members, done };
  }
  batch.members.push(member);
  return batch.done;
}

/**
 * The key of another definition.
 * @type {Maker}
 */
export function keyField(slot) {
  const { schema, changed } = slot;
  const section = schema["x-section"] ?? state.kinds.find((k) => `key:${k.kind}` === schema["x-type"])?.section ?? "";
  const noun = kindOf(section)?.noun ?? "key";
  const input = line(slot);
  input.placeholder ||= `Choose the ${noun}`;
  const pick = async () => {
    const key = await pickDefinition({ section, prompt: `Which ${noun}?` });
    if (!key) return;
    input.value = key;
    changed();
  };
  const onMap = ["locations", "doors"].includes(section);
  const keys = suggestions(input, () => definitionsOf(section).map((d) => d.key));
  return {
    element: h("div", { class: "control" }, input, keys, onMap && pickButton("Pick on the map", pick)),
    wide: onMap,
    read: () => input.value.trim() || undefined,
  };
}

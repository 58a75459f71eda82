// Lists to choose a named place from.

import { h, patchList } from "../dom.js";
import { marks } from "./marks.js";

const alphabet = new Intl.Collator(undefined, { numeric: true });

/** @type {WeakMap<Element, unknown>} The marks that each list was filled from. */
const filled = new WeakMap();

/**
 * Fills a list with the room's locations. Each value is a place as commands take it.
 * @param {HTMLSelectElement} select
 * @param {string} prompt
 */
export function offerPlaces(select, prompt) {
  if (filled.get(select) === marks()) return;
  filled.set(select, marks());
  const places = marks().all.filter((m) => m.section === "locations" && !m.look.includes("off"));
  places.sort((a, b) => alphabet.compare(a.name, b.name));
  patchList(select, [
    h("option", { value: "", "data-key": "" }, places.length > 0 ? prompt : "No place has a name yet"),
    ...places.map((p) => h("option", { value: `key:${p.key}`, "data-key": p.key }, p.name)),
  ]);
  select.disabled = places.length === 0;
}

/** @param {string} place */
export const nameOfPlace = (place) =>
  marks().all.find((m) => m.section === "locations" && `key:${m.key}` === place)?.name ?? place;

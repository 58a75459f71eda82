// The definitions that have a place on the map, and the layers that they fall into.

import { shown, state } from "../state.js";
import { indexOf } from "./tiles.js";

/** @import { Defined, Room } from "../types.js" */
/** @import { Tile } from "./tiles.js" */

/**
 * @typedef {object} Mark
 * @property {string} section
 * @property {string} key
 * @property {string} name
 * @property {string} layer
 * @property {Set<number>} region
 * @property {string} look Classes, such as "off".
 * @property {Tile[]} stops A patrol's, in order.
 * @property {boolean} loops Whether its last stop leads back to its first.
 */

/** Each layer's title, by section. Any other kind that has tiles goes into "other". */
export const layers = {
  locations: "Locations",
  doors: "Doors",
  destinations: "Travel",
  patrols: "Patrols",
  rules: "Rules",
  games: "Games",
  other: "Other",
};

/**
 * @param {{ section: string, key: string, name?: string, tiles?: Tile[], disabled?: unknown, repeat?: unknown }} of
 * @param {string} look
 * @returns {Mark}
 */
const mark = ({ section, key, name, tiles = [], disabled, repeat = "loop" }, look = "") => ({
  section,
  key,
  name: name || key,
  layer: Object.hasOwn(layers, section) ? section : "other",
  region: new Set(tiles.map(indexOf)),
  look: disabled ? `${look} off` : look,
  stops: section === "patrols" ? tiles : [],
  loops: repeat === "loop",
});

/**
 * Locations and doors come with the room, which knows them for the past too.
 * @param {Room} room
 * @param {Defined[]} definitions
 */
function collect(room, definitions) {
  const all = [
    ...room.locations.map((l) => mark({ ...l, section: "locations" }, l.marks.includes("avoid") ? "avoid" : "")),
    ...room.doors.map((d) => mark({ ...d, section: "doors", tiles: [d.tile] }, d.state)),
    ...definitions
      .filter((d) => d.section !== "locations" && d.section !== "doors")
      .map((d) => {
        const { name, disabled, repeat } = d.definition ?? {};
        return mark({ ...d, name: typeof name === "string" ? name : "", disabled, repeat });
      }),
  ].filter((m) => m.region.size > 0);
  /** @type {Map<number, Mark[]>} */
  const byTile = new Map();
  for (const m of all) {
    for (const index of m.region) byTile.get(index)?.push(m) ?? byTile.set(index, [m]);
  }
  return { all, byTile };
}

/** @type {Defined[]} */
const none = [];
let last = {
  room: /** @type {Room | undefined} */ (undefined),
  places: "",
  definitions: none,
  marks: /** @type {ReturnType<typeof collect>} */ ({ all: [], byTile: new Map() }),
};

/** Returns the marks of the room on show. It is the same object until one changes, which spares a redraw. */
export function marks() {
  const room = shown()?.room;
  const definitions = (!state.past && state.definitions) || none;
  if (room === last.room && definitions === last.definitions) return last.marks;
  const places = JSON.stringify([room?.locations, room?.doors, definitions]);
  const fresh = places !== last.places;
  const found = !room ? { all: [], byTile: new Map() } : fresh ? collect(room, definitions) : last.marks;
  last = { room, places, definitions, marks: found };
  return last.marks;
}

/** Returns the mark of the definition that is open beside the map. */
export function openMark() {
  if (state.page === "map") return undefined;
  const [section, key] = state.page === "games" ? ["games", ...state.path] : state.path;
  return marks().all.find((m) => m.section === section && m.key === key);
}

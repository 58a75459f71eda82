// All that the page's parts share. They change it with update, and draw it in watch.

/** @import { Tile } from "./map/tiles.js" */
/** @import { Cell, Defined, Kind, LogEvent, Plan, Room, Session, Status } from "./types.js" */
/** @typedef {{ room: Room, cells: Cell[] | null }} Scene */

export const state = {
  session: /** @type {Session | null} */ (null),
  status: /** @type {Status | null} */ (null),
  link: /** @type {"connecting" | "open" | "behind" | "lost"} */ ("connecting"),
  /** When the page last knew that it was up to date, in milliseconds. */
  heard: 0,
  /** The last position in the log that the page knows of. */
  head: 0,

  page: "map",
  /** The key of the room on show. */
  room: "",
  /** The rest of the address. Only address.js changes these four. */
  path: /** @type {string[]} */ ([]),
  query: /** @type {Record<string, string>} */ ({}),

  kinds: /** @type {Kind[]} */ ([]),
  /** The room's definitions now, or null until they are read. */
  definitions: /** @type {Defined[] | null} */ (null),
  /** The sections whose features are off in the room. */
  sectionsOff: /** @type {string[]} */ ([]),
  live: /** @type {Scene | null} */ (null),
  /** Why the live room could not be read, if it could not. */
  trouble: "",
  /** The room's latest events, newest first. */
  feed: /** @type {LogEvent[]} */ ([]),
  past: /** @type {(Scene & { feed: LogEvent[] }) | null} */ (null),

  /** The number of the picked member, or 0. It follows the address. */
  member: 0,
  /** Where they are to go: a tile, or a location as "key:dock". */
  target: /** @type {Tile | string | null} */ (null),
  plan: /** @type {Plan | null} */ (null),
  /** The tiles that the form on show names, while it has unsaved work. Stops are single tiles in order. */
  unsaved: /** @type {{ area: Tile[], stops: Tile[] } | null} */ (null),
  /** What is being picked on the map. */
  draft: /** @type {import("./map/pick.js").Draft | null} */ (null),
  /** The tiles that a game would take, while its place is being chosen. */
  ghost: /** @type {Tile[] | null} */ (null),
};

/** @type {(() => void)[]} */
const watchers = [];
let due = false;

/**
 * Changes the state. The watchers run once after all the changes of a task.
 * @param {Partial<typeof state>} changes
 */
export function update(changes = {}) {
  Object.assign(state, changes);
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    for (const watcher of watchers) watcher();
  });
}

/** @param {() => void} watcher */
export const watch = (watcher) => watchers.push(watcher);

/**
 * Calls react whenever the value that read gives has changed.
 * @param {() => unknown} read
 * @param {() => unknown} react
 */
export function whenChanged(read, react) {
  let last = read();
  watch(() => {
    const now = read();
    if (now === last) return;
    last = now;
    react();
  });
}

/** The room as it is on show: a past moment if one is chosen. */
export const shown = () => state.past ?? state.live;

export const mapShown = () => ["map", "build", "games"].includes(state.page);

export const picked = () => shown()?.room.members.find((m) => m.number === state.member);

/** Whether what is on show can be changed from here. */
export const writable = () => state.session?.role === "admin" && !state.past;

/** @type {Map<number, string>} What each member was last seen as. Only names.js fills it. */
const names = new Map();

/**
 * @param {number} member
 * @param {string | undefined} name
 */
export function setName(member, name) {
  if (name) names.set(member, name);
  else names.delete(member);
}

/** @param {number} member */
export const nameOf = (member) => names.get(member) ?? `#${member}`;

/**
 * Gives the number too, since anyone can take any name. The name is isolated
 * so that right-to-left text cannot reorder what follows it.
 * @param {number} member
 */
export const fullName = (member) => (names.has(member) ? `\u2068${names.get(member)}\u2069 #${member}` : `#${member}`);

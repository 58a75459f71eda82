// Keeping state.kinds and state.definitions up to date.

import { addressOf } from "./address.js";
import { get, roomPath } from "./api.js";
import { throttle } from "./pace.js";
import { state, update, whenChanged } from "./state.js";
import { onEvent, onResync } from "./stream.js";

/** @import { Defined, Kind, Page } from "./types.js" */

const RETRY_MS = 2000;

/** The numbers of the last reading that was begun, and of the last that was taken. */
let [begun, taken] = [0, 0];

/** Reads them at once. Await it after a write, so that the page need not wait for the stream. */
export async function readDefinitions() {
  const { room } = state;
  if (!room) return;
  const reading = ++begun;
  try {
    /** @type {[Page<Kind>, Page<Defined> & { off?: string[] }]} */
    const [kinds, { items, off = [] }] = await Promise.all([
      state.kinds.length > 0 ? { items: state.kinds } : get("/kinds"),
      get(roomPath(room, "definitions")),
    ]);
    if (room !== state.room || reading < taken) return;
    taken = reading;
    update({ kinds: kinds.items, definitions: items, sectionsOff: off });
  } catch {
    setTimeout(() => state.link !== "lost" && refreshDefinitions(), RETRY_MS);
  }
}

/** Reads them again soon. */
export const refreshDefinitions = throttle(200, readDefinitions);

/** @param {string} section */
export const kindOf = (section) => state.kinds.find((k) => k.section === section);

/** @param {string} section */
export const definitionsOf = (section) => state.definitions?.filter((d) => d.section === section) ?? [];

/**
 * @param {string} section
 * @param {string} key
 */
export const findDefinition = (section, key) => state.definitions?.find((d) => d.section === section && d.key === key);

/**
 * Returns the address at which a definition is shown and edited.
 * @param {{ section: string, key: string }} definition
 */
export const addressOfDefinition = ({ section, key }) =>
  addressOf(section === "games" ? { page: "games", path: [key] } : { page: "build", path: [section, key] });

export function startDefinitions() {
  onResync(refreshDefinitions);
  whenChanged(
    () => state.room,
    () => {
      update({ definitions: null });
      refreshDefinitions();
    },
  );
  onEvent(
    ({ room, type, defines }) => room === state.room && (defines || type.startsWith("world.")) && refreshDefinitions(),
  );
}

// Finding a room's events around a position.

import { getNamed } from "./names.js";

/** @import { LogEvent, Page } from "./types.js" */

/** How many events are listed beside the map. */
export const FEED_LENGTH = 40;

/**
 * Actions are left to the journal: their three events a step would bury the rest.
 * @param {LogEvent} event
 */
export const notable = (event) => !event.type.startsWith("action.");

/**
 * Returns a room's nearest notable events on one side of a position, nearest
 * first. The list is empty only if there are none.
 * @param {string} room
 * @param {{ before: number } | { after: number }} side
 * @param {AbortSignal} [signal]
 */
export async function eventsNear(room, side, signal) {
  const query = { room, ...side, order: "after" in side ? "asc" : "desc", limit: 3 * FEED_LENGTH };
  for (let cursor; ; ) {
    /** @type {Page<LogEvent>} */
    const page = await getNamed("/events", { ...query, cursor }, signal);
    const found = page.items.filter(notable);
    if (found.length > 0 || !page.next) return found.slice(0, FEED_LENGTH);
    cursor = page.next;
  }
}

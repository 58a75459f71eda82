// Keeping state.live and state.feed up to date. Steps are applied straight from
// the stream; the room is read again only for what an event cannot tell, such as a name.

import { get, messageOf, roomPath } from "./api.js";
import { eventsNear, FEED_LENGTH, notable } from "./feed.js";
import { cellsOf } from "./map/terrain.js";
import { same } from "./map/tiles.js";
import { learnMentioned, learnNames } from "./names.js";
import { throttle } from "./pace.js";
import { state, update, whenChanged } from "./state.js";
import { onEvent, onResync } from "./stream.js";

/** @import { LogEvent, Room, RoomMap } from "./types.js" */

const needsReading =
  /^(room\.|door\.|connection\.|member\.(joined|left)|location\.(saved|removed)|world\.|game\.(saved|removed)|move\.|route\.(started|changed|stopped))/;

/** @type {LogEvent[]} Those that came since the room was last asked for, which the answer may lack. */
let meanwhile = [];
let reading = false;
/** Whether the map and the feed in hand cannot be trusted. */
let afresh = true;
/** That of the map in hand. It may not be the one that the room named, and a map can change back. */
let generation = 0;

/**
 * @param {Room} room
 * @param {LogEvent} event
 */
function apply(room, { type, data, position }) {
  if (position <= room.position) return;
  const member = room.members.find((m) => m.number === data.member);
  const route = room.routes.find((r) => r.id === data.route);
  if (type === "member.moved" && member) member.tile = data.at ?? null;
  if (type === "route.stepped" && route && same(route.tiles[0], data.at)) route.at = route.tiles.shift() ?? route.at;
  if (type === "route.stopped") room.routes = room.routes.filter((r) => r !== route);
}

/** @param {string} room */
async function readCells(room) {
  /** @type {RoomMap & { generation: number }} */
  const map = await get(roomPath(room, "map"));
  generation = map.generation;
  return cellsOf(map);
}

/** Reads the room again. Call it after a change that no event tells of. */
export const refreshRoom = throttle(400, async () => {
  const key = state.room;
  if (!key) return;
  const whole = afresh;
  [afresh, reading, meanwhile] = [false, true, []];
  try {
    /** @type {Room} */
    const room = await get(roomPath(key));
    const kept = whole || room.map_generation !== generation ? null : state.live?.cells;
    const [cells] = await Promise.all([
      room.has_map ? (kept ?? readCells(key)) : null,
      learnNames(room.members.map((m) => m.number)),
    ]);
    if (key !== state.room) return;
    for (const event of meanwhile) apply(room, event);
    update({ live: { room, cells }, trouble: "" });
    if (!whole) return;
    // The map does not wait for the list under it.
    const older = await eventsNear(key, { before: room.position + 1 });
    if (key === state.room) update({ feed: [...state.feed.filter((e) => e.position > room.position), ...older] });
  } catch (error) {
    if (key !== state.room) return;
    update({ trouble: messageOf(error) });
    afresh = true;
    setTimeout(() => state.link !== "lost" && refreshRoom(), 2000);
  } finally {
    reading = false;
  }
});

function reload() {
  afresh = true;
  refreshRoom();
}

export function startLive() {
  onResync(reload);
  let key = state.room;
  whenChanged(
    // The bot can lose its room while the log is down, and then no event says so.
    () => [state.room, state.status?.rooms.find((r) => r.key === state.room)?.in_room].join(),
    () => {
      if (key === state.room) return refreshRoom();
      key = state.room;
      update({ live: null, feed: [], trouble: "" });
      reload();
    },
  );
  onEvent((event) => {
    if (event.room !== state.room) return;
    if (reading) meanwhile.push(event);
    if (state.live) apply(state.live.room, event);
    if (notable(event) && event.position > (state.feed[0]?.position ?? 0)) {
      update({ feed: [event, ...state.feed].slice(0, FEED_LENGTH) });
      learnMentioned(event.text);
    }
    if (needsReading.test(event.type)) refreshRoom();
  });
}

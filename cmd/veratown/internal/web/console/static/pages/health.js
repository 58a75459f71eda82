// The state of the bot, its rooms, its log and its projections.

import { $, h, patch } from "../dom.js";
import { state, watch } from "../state.js";
import { badge, count, duration, when } from "../words.js";

/** @import { Projection, RoomSummary, Status } from "../types.js" */
/** @typedef {[string, ...import("../dom.js").Child[]]} Fact A name, and what is said of it. */

/**
 * @param {string} title
 * @param {Fact[]} facts
 */
function card(title, facts) {
  const rows = facts.flatMap(([name, ...value]) => [h("dt", {}, name), h("dd", {}, ...value)]);
  return h("div", { class: "card stack" }, h("h2", {}, title), h("dl", {}, ...rows));
}

/**
 * @param {RoomSummary} room
 * @returns {Fact}
 */
function roomFact({ key, name, connected, in_room, members, queue }) {
  const link = in_room ? badge("in the room", "good") : connected ? badge("joining", "warn") : badge("no link", "bad");
  return [name || key, `${count(members, "member")} · ${count(queue, "packet")} queued `, link];
}

/**
 * @param {Projection} projection
 * @returns {Fact}
 */
function projectionFact({ name, position, lag, trouble }) {
  if (trouble) return [name, `${trouble} `, badge("failing", "bad")];
  return [name, `at ${position.toLocaleString()} `, lag ? badge(`${lag} behind`, "warn") : badge("up to date", "good")];
}

/** @param {Status} status */
function cards({ version, started, uptime_seconds, qualified, log, rooms, projections }) {
  const event = (/** @type {number} */ position, time = "") =>
    position.toLocaleString() + (time && `, at ${when(time)}`);
  return [
    card("Bot", [
      ["Version", version],
      ["Running", `${duration(uptime_seconds)}, since ${when(started)}`],
      [
        "Movement",
        !qualified && "Run veratown qualify. ",
        qualified ? badge("qualified", "good") : badge("off", "warn"),
      ],
    ]),
    card("Log", [
      ["Last event", event(log.head, log.time)],
      ["First event kept", event(log.first, log.first_time)],
      ["Hash", h("code", {}, log.hash)],
    ]),
    card("Rooms", rooms.map(roomFact)),
    card("Projections", projections.map(projectionFact)),
  ];
}

export function startHealth() {
  watch(() => state.page === "health" && state.status && patch($("page-health"), cards(state.status)));
}

// What is wrong, and the state of the bot, its accounts, its log and its projections.

import { addressOf } from "../address.js";
import { $, h, patch } from "../dom.js";
import { state, watch } from "../state.js";
import { badge, capital, count, duration, when } from "../words.js";

/** @import { HelperSummary, Projection, RoomSummary, Status, TownProblem } from "../types.js" */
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
 * Links a suspended rule or game to where it is mended.
 * @param {string} subject
 */
function titleOf(subject) {
  if (subject === "movement") return h("a", { href: addressOf({ page: "movement" }) }, "Movement");
  const [, noun, key, room] = /^(rule|game) (\S+) in room (.+)$/.exec(subject) ?? [];
  if (!noun) return h("span", {}, capital(subject));
  const view = noun === "game" ? { page: "games", path: [key] } : { page: "build", path: ["rules", key] };
  return h("a", { href: addressOf({ ...view, room }) }, capital(subject));
}

/** @param {TownProblem[]} problems */
function verdict(problems) {
  const box = (/** @type {string} */ tone, /** @type {string} */ title, /** @type {Node} */ body) =>
    h("div", { id: "verdict", class: `card stack ${tone}` }, h("h2", {}, title), body);
  if (state.link === "lost") {
    return box("bad", "The bot does not answer", h("p", {}, "Check that it is running. What follows is out of date."));
  }
  if (problems.length === 0) {
    return box("good", "All is well", h("p", { class: "muted" }, "The bot is in its rooms, and can do its work."));
  }
  const rows = problems.map(({ subject, detail, fix }) =>
    h("li", {}, titleOf(subject), h("p", {}, detail), h("p", { class: "muted" }, h("b", {}, "Fix: "), fix)),
  );
  return box("bad", count(problems.length, "problem"), h("ul", {}, ...rows));
}

/**
 * @param {string} subject As in a problem.
 * @param {boolean} present
 * @param {string | undefined} parked
 */
function standing(subject, present, parked) {
  if (!present) return badge(parked ? "parked" : "out of the room", "bad");
  const troubled = state.status?.problems.some((p) => p.subject === subject);
  return troubled ? badge("has a problem", "warn") : badge("in the room", "good");
}

/** @param {number} queue */
const backlog = (queue) => (queue > 0 ? ` · ${count(queue, "message")} to send` : "");

/**
 * @param {RoomSummary} room
 * @returns {Fact}
 */
function roomFact({ key, name, in_room, members, queue, parked }) {
  const load = in_room && `${count(members, "member")}${backlog(queue)} `;
  return [name || key, parked ? `${capital(parked)} ` : load, standing(`room ${key}`, in_room, parked)];
}

/**
 * @param {HelperSummary} helper
 * @returns {Fact}
 */
function helperFact({ key, room, queue, parked }) {
  const load = room && `${room}${backlog(queue)} `;
  return [key, parked ? `${capital(parked)} ` : load, standing(`helper ${key}`, !!room, parked)];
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
function cards({ version, started, uptime_seconds, qualified, log, rooms, helpers, projections, problems }) {
  const event = (/** @type {number} */ position, time = "") =>
    position.toLocaleString() + (time && `, at ${when(time)}`);
  return [
    verdict(problems),
    card("Bot", [
      ["Version", version],
      ["Running", `${duration(uptime_seconds)}, since ${when(started)}`],
      ["Movement", qualified ? badge("on", "good") : badge("off", "warn")],
    ]),
    card("Log", [
      ["Last event", event(log.head, log.time)],
      ["First event kept", event(log.first, log.first_time)],
      ["Hash", log.hash ? h("code", {}, log.hash) : "Only a full token sees it."],
    ]),
    card("Rooms", rooms.map(roomFact)),
    ...(helpers.length > 0 ? [card("Helpers", helpers.map(helperFact))] : []),
    card("Projections", projections.map(projectionFact)),
  ];
}

export function startHealth() {
  watch(() => state.page === "health" && state.status && patch($("page-health"), cards(state.status)));
}

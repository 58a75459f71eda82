// The time slider, and the events of the moment that it is on. The address holds that moment as "at".

import { setQuery } from "../address.js";
import { messageOf, roomPath } from "../api.js";
import { $, button, h, input, onSubmit, patchList, say } from "../dom.js";
import { eventsNear } from "../feed.js";
import { getNamed } from "../names.js";
import { delay, newest, throttle } from "../pace.js";
import { explain } from "../pages/explain.js";
import { state, update, watch, whenChanged } from "../state.js";
import { fieldTime, named, timeTag, when } from "../words.js";
import { cellsOf } from "./terrain.js";

/** @import { LogEvent, Room } from "../types.js" */

/** Playing shows a frame this often at most, and cuts a lull to LULL_MS. */
const FRAME_MS = 200;
const LULL_MS = 700;

const slider = input("slider");
/** Asking for a new signal ends the playing or the step in progress. */
const nextGesture = newest();

/** The position or time last asked for, or null for the present. */
let wanted = /** @type {number | string | null} */ (null);
/** The moment that was last written to the address, or taken from it. */
let addressed = "";
/** What the list of events was last drawn from. */
let listed = "";
let playing = false;
/** Set while the time field is the user's, and must not follow the moment on show. */
let typing = false;

async function load() {
  const { room: key } = state;
  const asked = wanted;
  if (asked === null) return;
  try {
    /** @type {Room} */
    const room = await getNamed(roomPath(key, "at", asked));
    const feed = await eventsNear(key, { before: room.position + 1 });
    if (wanted === null || key !== state.room) return;
    if (wanted === asked) wanted = room.position;
    say($("time-error"), "");
    update({ past: { room, cells: room.map ? cellsOf(room.map) : null, feed }, target: null });
    if (wanted === room.position) address(String(wanted));
  } catch (error) {
    if (wanted === asked) wanted = state.past?.room.position ?? null;
    fail(error);
  }
}

/**
 * Only going into the past and out of it are steps for Back.
 * @param {string} at
 */
function address(at) {
  if (state.page !== "map" || at === addressed) return;
  const how = at && addressed ? "replaceState" : "pushState";
  addressed = at;
  setQuery({ at }, how);
}

/** Goes to the address's moment, unless that only echoes the one on show. */
function followAddress() {
  const at = (state.room && state.page === "map" && state.query.at) || "";
  if (at && at === addressed && state.past?.room.key === state.room) return;
  addressed = at;
  seek(/^\d+$/.test(at) ? Number(at) : at || null);
}

const loadSoon = throttle(100, load);

/** @param {unknown} error */
function fail(error) {
  say($("time-error"), messageOf(error));
  interrupt();
}

function interrupt() {
  playing = false;
  update();
  return nextGesture();
}

/** @param {number | string | null} moment */
function seek(moment) {
  interrupt();
  typing = false;
  wanted = moment;
  say($("time-error"), "");
  if (moment !== null) return void loadSoon();
  update({ past: null });
  address("");
}

const position = () => (typeof wanted === "number" ? wanted : (state.past?.room.position ?? state.head));

/** @param {boolean} forward */
async function step(forward) {
  const signal = interrupt();
  const from = position();
  try {
    if (forward) return seek((await eventsNear(state.room, { after: from }, signal))[0]?.position ?? null);
    // The nearest is the one whose result is on show.
    const [current, earlier] = await eventsNear(state.room, { before: from + 1 }, signal);
    const to = earlier ?? (current && (await eventsNear(state.room, { before: current.position }, signal))[0]);
    if (to) seek(to.position);
  } catch (error) {
    if (!signal.aborted) fail(error);
  }
}

/** Replays from the moment on show, or from the oldest event listed, and ends in the present. */
async function play() {
  const signal = interrupt();
  playing = true;
  let after = wanted === null ? (state.feed.at(-1)?.position ?? 1) - 1 : position();
  try {
    for (;;) {
      const ahead = await eventsNear(state.room, { after }, signal);
      if (ahead.length === 0) return seek(null);
      let frame = Date.parse(ahead[0].time);
      for (const [i, event] of ahead.entries()) {
        const gap = Date.parse(ahead[i + 1]?.time ?? event.time) - frame;
        if (gap < FRAME_MS && i + 1 < ahead.length) continue;
        signal.throwIfAborted();
        wanted = after = event.position;
        await Promise.all([load(), delay(Math.min(Math.max(gap, FRAME_MS), LULL_MS))]);
        frame += gap;
      }
    }
  } catch (error) {
    if (!signal.aborted) fail(error);
  }
}

/**
 * @param {LogEvent} event
 * @param {number} index
 */
function eventRow({ position, time, type, text }, index) {
  const current = !!state.past && index === 0 && "time";
  return h(
    "li",
    { "data-key": position },
    h(
      "button",
      { type: "button", "aria-current": current, "aria-haspopup": "dialog", click: () => explain(position) },
      timeTag(time),
      h("code", {}, type),
      h("span", {}, named(text)),
    ),
  );
}

function draw() {
  const { past, head, status } = state;
  $("moment").hidden = !past;
  if (state.page !== "map") return;
  const moment = past ? `${past.room.time ? when(past.room.time) : "The start"} · event ${past.room.position}` : "Now";
  slider.min = String(status?.log.first || 1);
  slider.max = String(head);
  slider.value = String(wanted === null ? head : position());
  slider.ariaValueText = moment;
  const time = past?.room.time ?? state.feed[0]?.time;
  if (time && !typing) input("jump-time").value = fieldTime(time);
  say($("moment"), moment);
  $("now").ariaPressed = String(wanted === null);
  $("play").ariaPressed = String(playing);
  button("forward").ariaDisabled = String(wanted === null);
  const feed = past?.feed ?? state.feed;
  const listing = [!!past, ...feed.map((event) => `${event.position} ${named(event.text)}`)].join();
  if (listing !== listed) patchList($("events"), feed.map(eventRow));
  listed = listing;
}

export function startTimeline() {
  slider.addEventListener("input", () => seek(slider.value === slider.max ? null : slider.valueAsNumber));
  $("now").addEventListener("click", () => seek(null));
  $("back").addEventListener("click", () => step(false));
  $("forward").addEventListener("click", () => wanted !== null && step(true));
  $("play").addEventListener("click", () => (playing ? interrupt() : play()));
  $("jump-time").addEventListener("focus", () => {
    typing = true;
  });
  // The field has whole seconds, and all of that second is meant.
  onSubmit("jump", () => seek(new Date(Date.parse(input("jump-time").value) + 999).toISOString()));
  whenChanged(() => [state.room, state.page === "map" && state.query.at].join(), followAddress);
  watch(draw);
}

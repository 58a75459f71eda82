// What to do first in an empty room.

import { addressOf } from "../address.js";
import { Problem } from "../api.js";
import { give } from "../commands.js";
import { definitionsOf } from "../definitions.js";
import { $, h } from "../dom.js";
import { SIZE } from "../map/tiles.js";
import { state, watch } from "../state.js";
import { announce, complain } from "./notice.js";
import { action, addressOfNew } from "./parts.js";

/** In the game's map, this is both plain floor and no object. */
const PLAIN = String.fromCharCode(100).repeat(SIZE * SIZE);

const steps = [
  ["locations", "Mark a place", "Paint an area on the map and name it. Rules, travel and games refer to places."],
  ["doors", "Add a door", "Pick its tile, and give it a code."],
  ["rules", "Write a rule", "Say what happens when a member enters a place, speaks or pays."],
];

const has = (/** @type {string} */ section) => definitionsOf(section).length > 0;
const lacksMap = () => !!state.live?.room.in_room && !state.live.room.has_map;
const lacksMovement = () => state.status?.qualified === false;

/** Whether so little is built that the first steps still help. */
const begins = () => (state.definitions?.length ?? 0) < 5 && !has("rules") && !has("games");

/** Turns on the map that the room has, or else gives it an empty floor. */
async function turnMapOn() {
  try {
    /** @type {import("../types.js").Outcome<any> | undefined} */
    const own = await give("map get").catch((error) => {
      if (error instanceof Problem && error.facts.code === "no_map") return undefined;
      throw error;
    });
    await give("map set", { map: { ...(own?.result.map ?? { Tiles: PLAIN, Objects: PLAIN }), Type: "Always" } });
    announce("The room has a map now. Its walls and floors are drawn in the game's own map editor.");
  } catch (error) {
    complain(error);
  }
}

/**
 * @param {string} key
 * @param {boolean} done
 * @param {Node} title
 * @param {string} help
 */
const step = (key, done, title, help) =>
  h(
    "li",
    { "data-key": key, class: done ? "done" : "" },
    h("div", {}, title, done && h("span", { class: "unseen" }, " (done)"), h("small", {}, help)),
  );

/** Returns the steps, or nothing once the room is under way. */
export function firstSteps() {
  if (!begins() && !lacksMap() && !lacksMovement()) return [];
  const link = (/** @type {string} */ href, /** @type {string} */ text) => h("a", { href }, text);
  const all = [
    state.live?.room.in_room === false &&
      step(
        "room",
        false,
        link(addressOf({ page: "health" }), "Get the bot into the room"),
        "Until then you can build, but not pick on the map.",
      ),
    lacksMap() &&
      step(
        "map",
        false,
        action("Turn the map on", "link", turnMapOn),
        "This room has no map, which places, doors and walks need. Everyone in it will see one.",
      ),
    lacksMovement() &&
      step(
        "movement",
        false,
        link(addressOf({ page: "movement" }), "Turn movement on"),
        "Walks, travel and most games need it. It takes a few minutes and two browser tabs.",
      ),
    ...steps.map(([section, title, help]) => step(section, has(section), link(addressOfNew(section), title), help)),
    step("games", has("games"), link(addressOf({ page: "games" }), "Install a game"), "Several come ready to play."),
  ];
  const file = link(addressOf({ page: "build", path: ["world"] }), "upload a world file");
  return [
    h("h2", { tabindex: -1 }, "Start here"),
    h("ol", {}, ...all),
    h("p", { class: "muted" }, "Or ", file, " from another room."),
  ];
}

/** Puts a pointer to the first steps beside the map of an empty room. */
export function startFirstSteps() {
  const link = h("a", { class: "button primary" }, "Start building");
  const text = h("p", { class: "grow" }, "Nothing is built in this room yet.");
  const pointer = h("section", { id: "start-building", class: "card row writes", hidden: true }, text, link);
  $("page-map").prepend(pointer);
  watch(() => {
    pointer.hidden = state.definitions?.length !== 0;
    if (!pointer.hidden) link.href = addressOf({ page: "build" });
  });
}

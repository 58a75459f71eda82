// The lists beside the map: members, locations and doors.

import { $, h, patchList, say } from "../dom.js";
import { fullName, nameOf, shown, state, update, watch } from "../state.js";
import { badge, count, hue, initial } from "../words.js";
import { beginPainting } from "./painting.js";

/** @import { Door, Member, Place } from "../types.js" */

/** @param {Member} member */
function memberRow({ number, tile, admin, bot }) {
  const click = () => update({ member: number === state.member ? 0 : number, target: null });
  const moving = shown()?.room.routes.some((r) => r.member === number);
  return h(
    "li",
    { "data-key": number },
    h(
      "button",
      { type: "button", class: "entry", "aria-pressed": String(number === state.member), click },
      h("span", { class: `avatar ${bot ? "bot" : hue(number)}`, "aria-hidden": "true" }, initial(nameOf(number))),
      h("span", { class: "grow" }, fullName(number), h("small", {}, bot ? " · bot" : admin ? " · admin" : "")),
      moving && badge("moving", "busy"),
      h("span", { class: "mono muted" }, tile ? String(tile) : "no tile"),
    ),
  );
}

/** @param {Place} location */
function locationRow({ key, name, tiles, marks, disabled }) {
  const click = () => beginPainting(state.live?.room.locations.find((l) => l.key === key));
  const notes = [key, count(tiles.length, "tile"), ...marks, ...(disabled ? ["disabled"] : [])];
  return h(
    "li",
    { "data-key": key },
    h("span", { class: `swatch ${hue(key)}` }),
    h("span", { class: "grow" }, h("bdi", {}, name), h("small", {}, ` ${notes.join(" · ")}`)),
    h("button", { type: "button", class: "link writes", "aria-label": `Edit ${name}`, click }, "Edit"),
  );
}

/** @param {Door} door */
function doorRow(door) {
  return h(
    "li",
    { "data-key": door.key },
    h("span", { class: "grow" }, door.key, h("small", {}, ` ${door.tile}${door.disabled ? " · disabled" : ""}`)),
    door.state === "other" ? badge("not on the map") : badge(door.state, door.state === "open" ? "good" : "warn"),
  );
}

export function startRoster() {
  watch(() => {
    const { members = [], locations = [], doors = [] } = shown()?.room ?? {};
    say($("members-title"), `Members (${members.length})`);
    patchList($("members"), members.map(memberRow));
    patchList($("locations"), locations.map(locationRow));
    patchList($("doors"), doors.map(doorRow));
    $("doors-card").hidden = doors.length === 0;
  });
}

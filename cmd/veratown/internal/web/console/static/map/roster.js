// The lists beside the map: members, locations and doors.

import { setQuery } from "../address.js";
import { $, h, patchList, say } from "../dom.js";
import { fullName, nameOf, shown, state, update, watch, whenChanged } from "../state.js";
import { badge, hue, initial } from "../words.js";

/** @import { Door, Member } from "../types.js" */

/** @param {number} member It is 0 for nobody. */
export const pickMember = (member) => setQuery({ member: member ? String(member) : "" });

/** @param {Member} member */
function memberRow({ number, tile, admin, bot }) {
  const click = () => pickMember(number === state.member ? 0 : number);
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
  const inAddress = () => (state.page === "map" && Number(state.query.member)) || 0;
  whenChanged(
    () => `${state.room} ${inAddress()}`,
    () => update({ member: inAddress(), target: null }),
  );
  watch(() => {
    if (state.page !== "map") return;
    const { members = [], doors = [] } = shown()?.room ?? {};
    say($("members-title"), `Members (${members.length})`);
    patchList($("members"), members.map(memberRow));
    patchList($("doors"), doors.map(doorRow));
    $("doors-card").hidden = doors.length === 0;
  });
}

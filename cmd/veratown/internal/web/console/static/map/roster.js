// The list of members beside the map. The address holds the one who is picked.

import { setQuery } from "../address.js";
import { $, h, patchList, say } from "../dom.js";
import { fullName, nameOf, shown, state, update, watch, whenChanged } from "../state.js";
import { badge, hue, initial } from "../words.js";

/** @import { Member } from "../types.js" */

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
      moving ? badge("moving", "busy") : shown()?.room.gathering?.includes(number) && badge("waiting"),
      h("span", { class: "mono muted" }, tile ? String(tile) : "no tile"),
    ),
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
    const room = shown()?.room;
    const members = room?.in_room ? room.members : [];
    const unknown = `Unknown: the bot ${state.past ? "was" : "is"} not in the room.`;
    say($("members-title"), room?.in_room ? `Members (${members.length})` : "Members");
    $("members").dataset.empty = room ? unknown : "Loading…";
    patchList($("members"), members.map(memberRow));
  });
}

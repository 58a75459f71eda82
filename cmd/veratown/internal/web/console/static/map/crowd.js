// Orders for the whole room: gathering everyone, and stopping everything.

import { get, roomPath, submit } from "../api.js";
import { give } from "../commands.js";
import { $, button, onSubmit, typed } from "../dom.js";
import { refreshRoom } from "../live.js";
import { state, watch } from "../state.js";
import { count } from "../words.js";
import { running } from "./fixtures.js";
import { order } from "./outcome.js";
import { nameOfPlace, offerPlaces } from "./places.js";

const gatherIn = typed("gather-in", HTMLSelectElement);

async function gather() {
  const to = gatherIn.value;
  await submit("POST", roomPath(state.room, "commands"), { kind: "gather", to });
  return `Gathering everyone in ${nameOfPlace(to)}.`;
}

async function stopEverything() {
  const patrols = running;
  /** @type {import("../types.js").Room} */
  const { routes, gathering = [] } = await get(roomPath(state.room));
  const members = [...new Set([...gathering, ...routes.map((r) => r.member)])];
  if (members.length + patrols.length === 0) return "Nobody was being moved.";
  await Promise.all([
    ...patrols.map((key) => give("patrol stop", { key })),
    ...members.map((member) => give("map cancel", { member })),
  ]).finally(refreshRoom);
  return `Stopped ${count(members.length, "member")}${patrols.length ? ` and ${count(patrols.length, "patrol")}` : ""}.`;
}

export function startCrowd() {
  onSubmit("gather", () => order(gather));
  $("stop-all").addEventListener("click", () => order(stopEverything));
  watch(() => {
    if (state.page !== "map") return;
    $("gather").hidden = !!state.member;
    if (!state.member) offerPlaces(gatherIn, "Gather everyone in…");
    button("gather-go").disabled = gatherIn.disabled || state.link !== "open";
    $("stop-all").hidden = !!state.member;
  });
}

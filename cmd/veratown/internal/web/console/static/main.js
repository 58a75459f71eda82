// Starts the page's parts, and keeps the address in step with them: #map/plaza, #journal/plaza.

import { $, h, patchList, typed } from "./dom.js";
import { startLink } from "./link.js";
import { startLive } from "./live.js";
import { startDrawing } from "./map/drawing.js";
import { startOrders } from "./map/orders.js";
import { startPainting } from "./map/painting.js";
import { startPointing } from "./map/pointing.js";
import { startRoster } from "./map/roster.js";
import { startTimeline } from "./map/timeline.js";
import { startBalances } from "./pages/balances.js";
import { startHealth } from "./pages/health.js";
import { startJournal } from "./pages/journal.js";
import { startSession } from "./session.js";
import { state, update, watch } from "./state.js";

const pages = ["map", "journal", "balances", "health"];
const switcher = typed("room", HTMLSelectElement);

function readAddress() {
  const [page, room = ""] = location.hash.slice(1).split("/");
  const rooms = state.status?.rooms ?? [];
  const known = [room, state.room].find((key) => rooms.some((r) => r.key === key));
  const changes = { page: pages.includes(page) ? page : "map", room: known ?? rooms[0]?.key ?? "" };
  if (changes.page !== state.page || changes.room !== state.room) update(changes);
}

function drawFrame() {
  readAddress();
  for (const page of pages) {
    $(`page-${page}`).hidden = page !== state.page;
    const link = typed(`to-${page}`, HTMLAnchorElement);
    link.hash = `${page}/${state.room}`;
    link.ariaCurrent = page === state.page ? "page" : null;
  }
  const option = (/** @type {import("./types.js").RoomSummary} */ r) =>
    h("option", { value: r.key, "data-key": r.key }, `${r.name || r.key} (${r.in_room ? r.members : "offline"})`);
  patchList(switcher, (state.status?.rooms ?? []).map(option));
  if (switcher.value !== state.room) switcher.value = state.room;
}

switcher.addEventListener("change", () => {
  location.hash = `${state.page}/${switcher.value}`;
});
addEventListener("hashchange", readAddress);
watch(drawFrame);

startLive();
startLink();
startDrawing();
startPointing();
startOrders();
startPainting();
startRoster();
startTimeline();
startJournal();
startBalances();
startHealth();
startSession();

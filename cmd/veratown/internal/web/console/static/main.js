// Starts the page's parts, and draws the frame around them.

import { addressOf, go, pages, startAddress } from "./address.js";
import { startBar } from "./bar/bar.js";
import { startBuild } from "./build/build.js";
import { startDefinitions } from "./definitions.js";
import { $, h, patchList, typed } from "./dom.js";
import { startGames } from "./games/games.js";
import { startLink } from "./link.js";
import { startLive } from "./live.js";
import { startMap } from "./map/map.js";
import { startBalances } from "./pages/balances.js";
import { startExplain } from "./pages/explain.js";
import { startHealth } from "./pages/health.js";
import { startJournal } from "./pages/journal.js";
import { startMembers } from "./pages/members.js";
import { startMovement } from "./pages/movement.js";
import { startRules } from "./rules/rules.js";
import { startSession } from "./session.js";
import { mapShown, state, watch } from "./state.js";

const switcher = typed("room", HTMLSelectElement);

function drawFrame() {
  $("workspace").hidden = !mapShown();
  $("workspace").dataset.page = state.page;
  for (const page of pages) {
    $(`page-${page}`).hidden = page !== state.page;
    const link = typed(`to-${page}`, HTMLAnchorElement);
    link.hash = addressOf({ page });
    link.ariaCurrent = page === state.page ? "page" : null;
  }
  const option = (/** @type {import("./types.js").RoomSummary} */ r) =>
    h("option", { value: r.key, "data-key": r.key }, `${r.name || r.key} (${r.in_room ? r.members : "offline"})`);
  patchList(switcher, (state.status?.rooms ?? []).map(option));
  if (switcher.value !== state.room) switcher.value = state.room;
}

switcher.addEventListener("change", () => {
  go({ room: switcher.value });
  switcher.value = state.room; // the user may have chosen to stay
});

startAddress();
watch(drawFrame);
startLive();
startLink();
startDefinitions();
startMap();
startRules();
startBuild();
startGames();
startMembers();
startJournal();
startBalances();
startExplain();
startHealth();
startMovement();
startBar();
startSession();

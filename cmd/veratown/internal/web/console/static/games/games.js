// The Games page. This file chooses the view for the address:
// #games/plaza, #games/plaza?add=race, #games/plaza?zip=hunt.zip, or #games/plaza/race?tab=source.

import { guard } from "../address.js";
import { $ } from "../dom.js";
import { state, update, watch, writable } from "../state.js";
import { onEvent, onResync } from "../stream.js";
import { gameView } from "./game.js";
import { expireNotice, notice } from "./notice.js";
import { offerView } from "./offer.js";
import { shelfView } from "./shelf.js";
import { chosenZip } from "./zip.js";

/** @type {import("./types.js").View | null} */
let view = null;
let subject = "";

/** @param {import("../address.js").View} address */
const subjectOf = ({ page, room, path, query }) => JSON.stringify([page, room, path, query.add, query.zip]);

function makeView() {
  const { add, zip } = state.query;
  if (state.path[0]) return gameView(state.path[0]);
  if (add && writable()) return offerView({ shipped: add });
  if (zip && writable() && chosenZip?.zip_name === zip) return offerView(chosenZip);
  return shelfView();
}

function draw() {
  const { page, session, room } = state;
  const shown = page === "games" && session && room;
  const now = shown ? [subjectOf(state), session.role, writable()].join() : "";
  if (now !== subject) {
    const focused = $("page-games").contains(document.activeElement);
    subject = now;
    if (state.ghost) update({ ghost: null });
    view = shown ? makeView() : null;
    $("page-games").replaceChildren(...(view ? [notice, view.element] : []));
    $("page-games").scrollTop = 0;
    if (view && focused) Object.assign(view.element, { tabIndex: -1 }).focus({ preventScroll: true });
  }
  expireNotice();
  view?.draw?.();
}

export function startGames() {
  watch(draw);
  guard((next) => {
    const stays = next && subjectOf(next) === subjectOf(state) && next.query.tab === state.query.tab;
    return !stays && !!view?.unsaved?.() && "Drop the changes that you have made to this game?";
  });
  onResync(() => view?.reload?.());
  onEvent(({ room, type }) => room === state.room && /^game\.(failed|loaded|cleared)$/.test(type) && view?.reload?.());
}

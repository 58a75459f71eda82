// Picking tiles or a definition on the map, for a form. The pick in progress is state.draft.

import { guard } from "../address.js";
import { $, button, say } from "../dom.js";
import { state, update, watch, whenChanged } from "../state.js";
import { count } from "../words.js";
import { indexOf, onMap, tileAt } from "./tiles.js";

/** @import { Tile } from "./tiles.js" */

/**
 * @typedef {object} Draft
 * @property {"tile" | "area" | "path" | "definition"} mode
 * @property {string} prompt
 * @property {number[]} tiles By index. A path's are in order, and may repeat.
 * @property {Tile[]} [footprint] Tiles that follow the cursor, counted from it.
 * @property {string} [section] That of the definition to pick.
 */

const hints = {
  tile: "Click a tile, or use the arrows and Enter.",
  area: "Drag a rectangle, or press Enter on a tile. Begin on a painted tile to erase.",
  path: "Click each stop in order, or use the arrows and Enter.",
  definition: "Click it on the map, or use the arrows and Enter.",
};

/** @type {{ resolve: (result: Tile[] | string | null) => void, began: string, opener: Element | null } | null} */
let pending = null;

/**
 * Resolves to the tiles that the user picks, or to null if they cancel or leave the view.
 * @param {{ mode: "tile" | "area" | "path", tiles?: Tile[], prompt: string, footprint?: Tile[] }} options
 *   The tiles are those to begin with.
 */
export const pickTiles = ({ tiles = [], ...rest }) =>
  /** @type {Promise<Tile[] | null>} */ (begin({ ...rest, tiles: tiles.filter(onMap).map(indexOf) }));

/**
 * Resolves to the key of the definition that the user clicks, or to null.
 * @param {{ section: string, prompt: string }} options
 */
export const pickDefinition = (options) =>
  /** @type {Promise<string | null>} */ (begin({ ...options, mode: "definition", tiles: [] }));

/** @param {Draft} draft */
function begin(draft) {
  if (painted() && !confirm("Drop the tiles that you have picked?")) return Promise.resolve(null);
  pending?.resolve(null);
  return new Promise((resolve) => {
    pending = { resolve, began: draft.tiles.join(), opener: document.activeElement };
    update({ draft });
    draw();
    $("stage").scrollIntoView({ block: "nearest" });
    $("viewport").focus({ preventScroll: true });
  });
}

/** @param {Tile[] | string | null} result */
export function endPick(result) {
  const ended = pending;
  pending = null;
  update({ draft: null });
  if (ended?.opener instanceof HTMLElement) ended.opener.focus();
  ended?.resolve(result);
}

/** @param {number[]} tiles */
export const setPicked = (tiles) => state.draft && update({ draft: { ...state.draft, tiles } });

/** Whether there is work that a cancel would lose. */
const painted = () => !!pending && !!state.draft && state.draft.tiles.join() !== pending.began;

/** @param {{ page: string, room: string, path: string[] }} view */
const subjectOf = ({ page, room, path }) => JSON.stringify([page, room, path]);

function draw() {
  const { draft } = state;
  $("pick").hidden = !draft;
  if (!draft) return pending && endPick(null);
  const several = draft.mode === "area" || draft.mode === "path";
  say($("pick-prompt"), draft.prompt);
  say($("pick-hint"), hints[draft.mode]);
  say($("pick-count"), several ? count(draft.tiles.length, draft.mode === "path" ? "stop" : "tile") : "");
  $("pick-done").hidden = $("pick-clear").hidden = !several;
  $("pick-undo").hidden = draft.mode !== "path";
  for (const id of ["pick-done", "pick-clear", "pick-undo"]) button(id).disabled = draft.tiles.length === 0;
}

export function startPicking() {
  $("pick-done").addEventListener("click", () => endPick(state.draft?.tiles.map(tileAt) ?? null));
  $("pick-undo").addEventListener("click", () => setPicked(state.draft?.tiles.slice(0, -1) ?? []));
  $("pick-clear").addEventListener("click", () => setPicked([]));
  $("pick-cancel").addEventListener("click", () => endPick(null));
  guard(
    (next) => painted() && (!next || subjectOf(next) !== subjectOf(state)) && "Drop the tiles that you have picked?",
  );
  whenChanged(
    () => subjectOf(state),
    () => pending && endPick(null),
  );
  watch(draw);
}

// Choosing where on the map a game lies.

import { h } from "../dom.js";
import { pickTiles } from "../map/pick.js";
import { onMap } from "../map/tiles.js";
import { state, update } from "../state.js";
import { action, announce } from "./notice.js";
import { boundsOf } from "./parts.js";

/** @import { Tile } from "../map/tiles.js" */
/** @import { Review } from "./types.js" */

/**
 * @param {Tile[]} tiles
 * @param {Tile} by
 * @returns {Tile[]}
 */
const shifted = (tiles, [dx, dy]) => tiles.map(([x, y]) => [x + dx, y + dy]);

/** @param {Review} review */
export function placeText({ footprint, at: [x, y] }) {
  const { left, top, width, height } = boundsOf(footprint);
  return `${width} by ${height} tiles, from ${left + x},${top + y} to ${left + x + width - 1},${top + y + height - 1}.`;
}

/**
 * @param {Review} game
 * @param {(at: Tile) => Promise<void>} move It gets the shift that the user has chosen.
 */
export function makePlacer({ footprint, piece }, move) {
  const { left, top } = boundsOf(footprint);
  const where = h("p", { id: "game-where", class: "grow", role: "status" });
  const fault = h("div", { id: "game-misplaced", class: "row", role: "alert" });

  async function pick() {
    if (!state.live?.cells) return announce("bad", "The bot sees no map in this room, so there is none to pick on.");
    const prompt = "Where does the game's top left corner go?";
    const [corner] = (await pickTiles({ mode: "tile", prompt, footprint: shifted(footprint, [-left, -top]) })) ?? [];
    if (corner) await move([corner[0] - left, corner[1] - top]);
  }

  /** @param {Review} review */
  function show(review) {
    if (footprint.length === 0) return;
    const { detail, fits } = review.problems?.find((problem) => problem.path === "at") ?? {};
    where.textContent = placeText(review);
    fault.classList.toggle("faulty", !!detail);
    fault.replaceChildren(...(detail ? [h("p", { class: "error" }, detail)] : []));
    if (fits) fault.append(action("Move it to the nearest free place", { class: "link" }, () => move(fits)));
    update({ ghost: shifted(footprint, review.at).filter(onMap) });
  }

  const element = h(
    "div",
    {},
    h("div", { class: "row" }, where, action("Place on the map", { id: "game-place" }, pick)),
    piece && h("small", {}, "It draws over the tiles there. They come back when you switch it off or remove it."),
    fault,
  );
  return { element, show };
}

// The map's cursor, which the pointer and the keyboard move alike.

import { $, say, typed } from "../dom.js";
import { fullName, mapShown, picked, shown, state, update, watch, whenChanged } from "../state.js";
import { box, drawing, zoomBy } from "./drawing.js";
import { closeChoices, marksAt, nounOf, openAt } from "./opening.js";
import { endPick, setPicked } from "./pick.js";
import { pickMember } from "./roster.js";
import { describeCell } from "./terrain.js";
import { indexOf, place, rectangle, same, UNIT } from "./tiles.js";

/** @import { Tile } from "./tiles.js" */

/** @type {Record<string, Tile>} */
const arrows = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };
/** How many of a tile's definitions are named under the map. */
const NAMED = 4;
const marker = typed("cursor", SVGRectElement);

let cursor = /** @type {Tile | null} */ (null);
/** The member whom the cursor last went to. The tile does not say, since two can share one. */
let visited = 0;
/** The drag in progress: where it began, and the draft's tiles then. */
let stroke = /** @type {{ from: Tile, base: number[] } | null} */ (null);

const painting = () => (state.draft?.mode === "area" ? state.draft.tiles : null);
const placed = () => shown()?.room.members.filter((m) => m.tile) ?? [];

/** Returns the members on a tile, and the visited one first. */
function membersAt(/** @type {Tile} */ tile) {
  const here = placed().flatMap((m) => (same(m.tile, tile) ? [m.number] : []));
  const first = Math.max(0, here.indexOf(visited));
  return [...here.slice(first), ...here.slice(0, first)];
}

/** @param {number[]} near The nearest tile on show is taken. */
function moveTo(near) {
  const [x, y] = near.map((n, axis) => Math.max(box.from[axis], Math.min(box.to[axis], n)));
  if (!same(cursor, [x, y])) update();
  cursor = [x, y];
  marker.setAttribute("transform", place(cursor));
  typed("footprint", SVGPathElement).setAttribute("transform", place(cursor));
  return cursor;
}

/** @param {MouseEvent} event */
function pointAt({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM()?.inverse());
  return moveTo([Math.floor(x / UNIT), Math.floor(y / UNIT)]);
}

/**
 * Does what a click on a tile means just now.
 * @param {Tile} tile
 */
function choose(tile) {
  const { draft, page, past } = state;
  closeChoices();
  if (draft?.mode === "tile") return endPick([tile]);
  if (draft?.mode === "path") return setPicked([...draft.tiles, indexOf(tile)]);
  if (draft || page !== "map") return openAt(tile);
  const here = membersAt(tile);
  // A second click goes on to whoever shares the tile.
  if (here.length > 0) pickMember(here.find((n) => n !== state.member) ?? here[0]);
  else if (picked() && !past) update({ target: tile });
  else if (!past) openAt(tile);
}

/**
 * Paints a rectangle over base, or erases it if it begins on a painted tile.
 * @param {number[]} base
 * @param {Tile} from
 * @param {Tile} to
 */
function paint(base, from, to, erase = base.includes(indexOf(from))) {
  const [before, touched] = [new Set(base), new Set(rectangle(from, to))];
  setPicked([...(erase ? before.difference(touched) : before.union(touched))]);
}

/** @param {number} direction */
function visitMember(direction) {
  const all = placed();
  const from = cursor && membersAt(cursor)[0];
  const now = all.findIndex((m) => m.number === from);
  const next = all.at((now < 0 && direction < 0 ? -1 : now + direction) % all.length);
  if (!next?.tile) return;
  visited = next.number;
  moveTo(next.tile);
  update();
}

function back() {
  if (state.draft) endPick(null);
  else if (state.target) update({ target: null });
  else if (state.page === "map") pickMember(0);
}

/** @param {KeyboardEvent} event */
function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, shiftKey } = event;
  const at = cursor ?? moveTo(box.from.map((n, axis) => Math.round((n + box.to[axis]) / 2)));
  const tiles = painting();
  if (key in arrows) {
    const to = moveTo(at.map((n, axis) => n + arrows[key][axis]));
    if (tiles && shiftKey) paint(tiles, at, to, false);
  } else if (key === "Enter" || key === " ") {
    if (tiles) paint(tiles, at, at);
    else choose(at);
  } else if (key.toLowerCase() === "n") visitMember(shiftKey ? -1 : 1);
  else if (key === "Escape") back();
  else if (key === "+" || key === "=") zoomBy(1);
  else if (key === "-") zoomBy(-1);
  else return;
  event.preventDefault();
  if (document.activeElement === $("viewport")) marker.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** Says in words all that the drawing shows at the cursor. */
function describe() {
  const { room, cells } = shown() ?? {};
  if (!room || !cells || !cursor) return "";
  const here = marksAt(cursor);
  const facts = [
    ...membersAt(cursor).map(fullName),
    describeCell(cells[indexOf(cursor)]),
    ...here.slice(0, NAMED).map((m) => `${m.section === "locations" ? "in" : nounOf(m)} ${m.name}`),
    ...(here.length > NAMED ? [`${here.length - NAMED} more`] : []),
    ...room.routes
      .filter((r) => r.tiles.some((t) => same(t, cursor)))
      .map((r) => `on the route of ${fullName(r.member)}`),
    ...(state.draft?.tiles.includes(indexOf(cursor)) ? ["picked"] : []),
  ];
  return `${cursor}: ${facts.join(", ")}`;
}

export function startPointing() {
  $("viewport").addEventListener("keydown", press);
  drawing.addEventListener("click", (event) => painting() || choose(pointAt(event)));
  drawing.addEventListener("pointerdown", (event) => {
    const base = painting();
    if (!base || event.button !== 0) return;
    drawing.setPointerCapture(event.pointerId);
    stroke = { from: pointAt(event), base };
    paint(base, stroke.from, stroke.from);
  });
  drawing.addEventListener("pointermove", (event) => {
    const to = pointAt(event);
    if (stroke && painting()) paint(stroke.base, stroke.from, to);
  });
  // The browser has taken the touch for a pan, so it was no stroke.
  drawing.addEventListener("pointercancel", () => stroke && painting() && setPicked(stroke.base));
  drawing.addEventListener("lostpointercapture", () => {
    stroke = null;
  });
  whenChanged(
    () => picked()?.number,
    () => {
      const tile = picked()?.tile;
      if (!tile) return;
      visited = state.member;
      moveTo(tile);
      marker.removeAttribute("hidden");
      marker.scrollIntoView({ block: "nearest", inline: "nearest" });
      $("stage").scrollIntoView({ block: "nearest" });
    },
  );
  whenChanged(
    () => state.room,
    () => {
      cursor = null;
    },
  );
  watch(() => {
    if (!mapShown()) return;
    say($("tile"), describe());
    marker.toggleAttribute("hidden", !cursor);
    drawing.classList.toggle("on-member", !!cursor && membersAt(cursor).length > 0);
    $("viewport").classList.toggle("painting", !!painting());
  });
}

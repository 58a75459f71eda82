// The map's cursor, which the pointer and the keyboard move alike.

import { $, say, typed } from "../dom.js";
import { fullName, picked, shown, state, update, watch, whenChanged } from "../state.js";
import { box, drawing, zoomBy } from "./drawing.js";
import { describeCell } from "./terrain.js";
import { indexOf, place, rectangle, same, UNIT } from "./tiles.js";

/** @import { Tile } from "./tiles.js" */

/** @type {Record<string, Tile>} */
const arrows = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };
const marker = typed("cursor", SVGRectElement);

let cursor = /** @type {Tile | null} */ (null);
/** The drag in progress: where it began, and the draft's tiles then. */
let stroke = /** @type {{ from: Tile, base: Set<number> } | null} */ (null);

const draft = () => (state.past ? null : state.draft);

/** @param {number[]} near The nearest tile on show is taken. */
function moveTo(near) {
  const [x, y] = near.map((n, axis) => Math.max(box.from[axis], Math.min(box.to[axis], n)));
  if (!same(cursor, [x, y])) update();
  cursor = [x, y];
  marker.setAttribute("transform", place(cursor));
  return cursor;
}

/** @param {MouseEvent} event */
function pointAt({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM()?.inverse());
  return moveTo([Math.floor(x / UNIT), Math.floor(y / UNIT)]);
}

/**
 * Picks whoever is on the tile, or else makes it the picked member's goal.
 * @param {Tile} tile
 */
function choose(tile) {
  const member = shown()?.room.members.find((m) => same(m.tile, tile));
  if (member) update({ member: member.number, target: null });
  else if (picked() && !state.past) update({ target: tile });
}

/**
 * Paints a rectangle over base, or erases it if it begins on a painted tile.
 * @param {Set<number>} base
 * @param {Tile} from
 * @param {Tile} to
 */
function paint(base, from, to, erase = base.has(indexOf(from))) {
  const touched = new Set(rectangle(from, to));
  update({ draft: { ...state.draft, tiles: erase ? base.difference(touched) : base.union(touched) } });
}

/** @param {number} direction */
function visitMember(direction) {
  const tiles = shown()?.room.members.flatMap((m) => (m.tile ? [m.tile] : [])) ?? [];
  const now = tiles.findIndex((tile) => same(tile, cursor));
  const next = tiles.at((now < 0 && direction < 0 ? -1 : now + direction) % tiles.length);
  if (next) moveTo(next);
}

/** @param {KeyboardEvent} event */
function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, shiftKey } = event;
  const at = cursor ?? moveTo(box.from.map((n, axis) => Math.round((n + box.to[axis]) / 2)));
  const tiles = draft()?.tiles;
  if (key in arrows) {
    const to = moveTo(at.map((n, axis) => n + arrows[key][axis]));
    if (tiles && shiftKey) paint(tiles, at, to, false);
  } else if (key === "Enter" || key === " ") {
    if (tiles) paint(tiles, at, at);
    else choose(at);
  } else if (key.toLowerCase() === "n") visitMember(shiftKey ? -1 : 1);
  else if (key === "Escape") update(state.target ? { target: null } : { member: 0 });
  else if (key === "+" || key === "=") zoomBy(1);
  else if (key === "-") zoomBy(-1);
  else return;
  event.preventDefault();
  marker.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** Says in words all that the drawing shows at the cursor. */
function describe() {
  const { room, cells } = shown() ?? {};
  if (!room || !cells || !cursor) return "";
  const here = (/** @type {Tile | null} */ tile) => same(tile, cursor);
  const facts = [
    ...room.members.filter((m) => here(m.tile)).map((m) => fullName(m.number)),
    describeCell(cells[indexOf(cursor)]),
    ...room.doors.filter((d) => here(d.tile)).map((d) => `keypad door ${d.key}`),
    ...room.locations.filter((l) => l.tiles.some(here)).map((l) => `in ${l.name}`),
    ...room.routes.filter((r) => r.tiles.some(here)).map((r) => `on the route of ${fullName(r.member)}`),
    ...(draft()?.tiles.has(indexOf(cursor)) ? ["painted"] : []),
  ];
  return `${cursor}: ${facts.join(", ")}`;
}

export function startPointing() {
  $("viewport").addEventListener("keydown", press);
  drawing.addEventListener("click", (event) => draft() || choose(pointAt(event)));
  drawing.addEventListener("pointerdown", (event) => {
    const base = draft()?.tiles;
    if (!base || event.button !== 0) return;
    drawing.setPointerCapture(event.pointerId);
    stroke = { from: pointAt(event), base };
    paint(base, stroke.from, stroke.from);
  });
  drawing.addEventListener("pointermove", (event) => {
    const to = pointAt(event);
    if (stroke && draft()) paint(stroke.base, stroke.from, to);
  });
  // The browser has taken the touch for a pan, so it was no stroke.
  drawing.addEventListener("pointercancel", () => {
    if (stroke && draft()) update({ draft: { ...state.draft, tiles: stroke.base } });
  });
  drawing.addEventListener("lostpointercapture", () => {
    stroke = null;
  });
  whenChanged(
    () => state.member,
    () => {
      const tile = picked()?.tile;
      if (!tile) return;
      moveTo(tile);
      marker.removeAttribute("hidden");
      marker.scrollIntoView({ block: "nearest", inline: "nearest" });
    },
  );
  whenChanged(
    () => state.room,
    () => {
      cursor = null;
    },
  );
  watch(() => {
    say($("tile"), describe());
    marker.toggleAttribute("hidden", !cursor);
    $("viewport").classList.toggle("painting", !!draft());
  });
}

// Drawing the room on show: its frame and zoom, marks, routes and members.

import { $, button, patchList, say, svg, typed } from "../dom.js";
import { mapShown, nameOf, shown, state, update, watch } from "../state.js";
import { hue, initial, shorten } from "../words.js";
import { drawLegend, visibility, visible } from "./legend.js";
import { marks, openMark } from "./marks.js";
import { drawMarks, label, round, zone } from "./overlay.js";
import { crop, drawTerrain, wholeMap } from "./terrain.js";
import { area, centreOf, indexOf, place, tileAt, UNIT } from "./tiles.js";

/** @import { Cell, Member, Room } from "../types.js" */
/** @import { Tile } from "./tiles.js" */

/** Room for the coordinates, along the top and the left. */
const GUTTER = 18;
/** The most pixels that a unit takes before zooming, so that a small room is not blown up. */
const MAX_SCALE = 1.6;
const ZOOMS = [1, 1.5, 2.25, 3.5, 5];

export const drawing = typed("drawing", SVGSVGElement);
const layer = (/** @type {string} */ id) => typed(id, SVGGElement);

/** The tiles on show. */
export let box = wholeMap;
let whole = false;
let zoom = 0;
let drawn = { cells: /** @type {Cell[] | null} */ (null), frame: "" };

/**
 * @param {Room} room
 * @param {Cell[]} cells
 */
function drawFrame(room, cells) {
  if (cells !== drawn.cells) layer("terrain").replaceChildren(drawTerrain(cells));
  const keep = [...marks().byTile.keys()].map(tileAt).concat(room.members.flatMap((m) => (m.tile ? [m.tile] : [])));
  box = whole || state.draft?.footprint ? wholeMap : crop(cells, keep.concat(state.ghost ?? []));
  const [left, top] = box.from.map((n) => n * UNIT);
  const [width, height] = box.to.map((n, axis) => (n - box.from[axis] + 1) * UNIT);
  const frame = `${left - GUTTER} ${top - GUTTER} ${width + GUTTER} ${height + GUTTER}`;
  if (frame !== drawn.frame) {
    drawing.setAttribute("viewBox", frame);
    $("viewport").style.setProperty("--ratio", String((width + GUTTER) / (height + GUTTER)));
    $("viewport").style.setProperty("--widest", `${(width + GUTTER) * MAX_SCALE}px`);
    typed("frame", SVGPathElement).setAttribute("d", `M${left} ${top}h${width}v${height}h${-width}z`);
    const axes = [];
    for (let x = box.from[0]; x <= box.to[0]; x++) axes.push([x, (x + 0.5) * UNIT, top - GUTTER / 2]);
    for (let y = box.from[1]; y <= box.to[1]; y++) axes.push([y, left - GUTTER / 2, (y + 0.5) * UNIT]);
    layer("axes").replaceChildren(...axes.map(([n, x, y]) => svg("text", { class: "axis", x, y }, String(n))));
  }
  drawn = { cells, frame };
}

/** @type {Map<string, unknown[]>} What each layer was last drawn from. */
const sources = new Map();

/**
 * Draws a layer again, unless all that it is made from is as it was.
 * @param {string} id
 * @param {unknown[]} from
 * @param {() => Element[]} make
 */
function redraw(id, from, make) {
  if (sources.get(id)?.every((source, i) => source === from[i])) return;
  sources.set(id, from);
  layer(id).replaceChildren(...make());
}

/** Draws what is being picked or is not saved yet, or else the definition that is open. */
function spotlight() {
  const [{ draft }, open] = [state, openMark()];
  typed("footprint", SVGPathElement).setAttribute("d", area(draft?.footprint?.map(indexOf) ?? []));
  if (draft?.mode === "path") return [round("draft", draft.tiles.map(tileAt))];
  if (draft) return [zone("draft", new Set(draft.tiles))];
  if (state.ghost?.length) return [zone("ghost", new Set(state.ghost.map(indexOf)))];
  const { area: tiles = [], stops = [] } = state.unsaved ?? {};
  if (tiles.length + stops.length > 0) return [zone("draft", new Set(tiles.map(indexOf))), round("draft", stops)];
  return open ? [zone("open", open.region), round("open", open.stops, open.loops), ...label(open)] : [];
}

/**
 * @param {string} key
 * @param {string} className
 * @param {Tile[]} tiles The last is the goal.
 */
function way(key, className, tiles) {
  const centres = tiles.map(centreOf);
  const [cx, cy] = centres[centres.length - 1];
  const points = centres.join(" ");
  return svg(
    "g",
    { "data-key": key, class: `way ${className}` },
    svg("polyline", { class: "casing", points }),
    svg("polyline", { class: "line", points }),
    svg("circle", { cx, cy, r: 7 }),
  );
}

/** @param {Room} room */
function ways(room) {
  const all = room.routes.map((r) => way(r.id, `route ${hue(r.member)}`, [r.at, ...r.tiles]));
  const { plan, target, member } = state;
  const tiles = plan ? [plan.from, ...plan.tiles] : Array.isArray(target) && [target];
  if (target && tiles) all.push(way("preview", `preview ${hue(member)}`, tiles));
  return all;
}

/**
 * @param {Member} member
 * @param {Member[]} everyone
 */
function pawn({ number, tile, bot }, everyone) {
  if (!tile) return [];
  // A name would cover those who stand beside or below, or their names.
  const crowded = everyone.some(
    (m) => m.number !== number && m.tile && Math.abs(m.tile[0] - tile[0]) <= 1 && [0, 1].includes(m.tile[1] - tile[1]),
  );
  const name = nameOf(number);
  return svg(
    "g",
    { "data-key": number, class: `pawn ${bot ? "bot" : hue(number)}`, transform: place(tile) },
    svg("circle", { class: "halo", cx: 16, cy: 16, r: number === state.member ? 17 : 0 }),
    svg("rect", { class: "body", x: 4, y: 4, width: 24, height: 24, rx: bot ? 6 : 12 }),
    svg("text", { class: "initial", x: 16, y: 16 }, initial(name)),
    !crowded && svg("text", { class: "label", x: 16, y: 37 }, shorten(name, 12)),
  );
}

function draw() {
  if (!mapShown()) return;
  const { room, cells } = shown() ?? {};
  say($("room-name"), room?.name || state.room);
  drawing.toggleAttribute("hidden", !cells);
  $("legend").hidden = !cells;
  $("no-map").hidden = !!cells;
  const absent = state.past ? "The log has no map of this room at this moment." : "The bot sees no map in this room.";
  say($("no-map"), room ? absent : "Loading…");
  button("zoom-out").disabled = zoom === 0;
  button("zoom-in").disabled = zoom === ZOOMS.length - 1;
  if (!room || !cells) return;
  drawFrame(room, cells);
  redraw("zones", [marks(), visibility()], () => {
    drawLegend(marks().all);
    return drawMarks(marks().all.filter(visible));
  });
  redraw("spotlight", [state.draft, state.ghost, state.unsaved, openMark()], spotlight);
  patchList(layer("ways"), ways(room));
  patchList(
    layer("pawns"),
    room.members.flatMap((m) => pawn(m, room.members)),
  );
}

/**
 * Zooms about the middle of what is in view.
 * @param {number} steps
 */
export function zoomBy(steps) {
  const view = $("viewport");
  const x = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
  const y = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight;
  zoom = Math.max(0, Math.min(ZOOMS.length - 1, zoom + steps));
  view.style.setProperty("--zoom", String(ZOOMS[zoom]));
  view.classList.toggle("zoomed", zoom > 0);
  view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
  update();
}

export function startDrawing() {
  watch(draw);
  $("zoom-in").addEventListener("click", () => zoomBy(1));
  $("zoom-out").addEventListener("click", () => zoomBy(-1));
  $("whole").addEventListener("click", () => {
    whole = !whole;
    $("whole").ariaPressed = String(whole);
    update();
  });
}

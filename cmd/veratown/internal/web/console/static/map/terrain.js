// The part of the drawing that changes only with the map.

import { svg } from "../dom.js";
import { groundOf, objectOf, textures } from "./looks.js";
import { area, indexOf, onMap, outline, place, rectangle, SIZE, tileAt, UNIT } from "./tiles.js";

/** @import { Cell, RoomMap } from "../types.js" */
/** @import { Tile } from "./tiles.js" */
/** @typedef {{ from: Tile, to: Tile }} Box Both corners are inside. */

/** @type {Box} */
export const wholeMap = { from: [0, 0], to: [SIZE - 1, SIZE - 1] };

let decoded = { from: "", cells: /** @type {Cell[]} */ ([]) };

/**
 * Looks up each cell's facts. An unchanged map gives the very same array, which spares a redraw.
 * @param {RoomMap} map
 */
export function cellsOf(map) {
  const from = JSON.stringify([map.tiles, map.objects, map.facts]);
  if (from !== decoded.from) {
    const [tiles, objects] = [map.facts.tiles, map.facts.objects].map((kinds) => new Map(kinds.map((k) => [k.id, k])));
    const cells = Array.from({ length: SIZE * SIZE }, (_, i) => ({
      tile: tiles.get(map.tiles[i]),
      object: objects.get(map.objects[i]),
    }));
    decoded = { from, cells };
  }
  return decoded.cells;
}

/**
 * An object's own rule decides before its tile's, which is how a door opens a wall.
 * @param {Cell} cell
 */
const isWall = ({ tile, object }) =>
  tile?.entry === "never" && (!object || object.entry === "inherit" || object.entry === "never");

/** @param {Cell} cell */
const groundUnder = ({ tile }) => groundOf(tile?.entry === "never" ? { id: 0, style: "Stone" } : tile);

/**
 * Says what is on a tile, such as "pavement, entrance".
 * @param {Cell} cell
 */
export function describeCell(cell) {
  if (isWall(cell)) return "wall";
  const ground = cell.tile?.entry === "never" ? "" : groundOf(cell.tile).name;
  return [ground, objectOf(cell.object)?.name].filter(Boolean).join(", ");
}

/**
 * Returns the box that is left when the plain surroundings are cut away.
 * @param {Cell[]} cells
 * @param {Tile[]} keep
 * @returns {Box}
 */
export function crop(cells, keep) {
  const plain = cells[cells.length - 1];
  const tiles = cells.flatMap((c, i) => (c.tile === plain.tile && c.object === plain.object ? [] : [tileAt(i)]));
  if (tiles.length === 0) return wholeMap;
  const margin = isWall(plain) ? 1 : 2;
  const [xs, ys] = [0, 1].map((axis) => tiles.concat(keep).map((tile) => tile[axis]));
  const low = (/** @type {number[]} */ values) => Math.max(0, Math.min(...values) - margin);
  const high = (/** @type {number[]} */ values) => Math.min(SIZE - 1, Math.max(...values) + margin);
  return { from: [low(xs), low(ys)], to: [high(xs), high(ys)] };
}

/**
 * Draws ground, then walls, then objects. Tiles that look alike share one path.
 * @param {Cell[]} cells
 */
export function drawTerrain(cells) {
  const all = rectangle(wholeMap.from, wholeMap.to);
  const open = all.filter((i) => !isWall(cells[i]));
  const walls = new Set(all.filter((i) => isWall(cells[i])));

  const grounds = Map.groupBy(open, (i) => groundUnder(cells[i]).name);
  const ground = [...grounds.values()].flatMap((indexes) => {
    const { tone, texture } = groundUnder(cells[indexes[0]]);
    const d = area(indexes);
    return [svg("path", { class: "ground", d, color: tone }), texture && svg("path", { d, fill: `url(#${texture})` })];
  });

  /** Returns a band, from an offset down, across each tile that lies south of a wall. */
  const underWalls = (/** @type {number} */ offset, /** @type {number} */ height) =>
    open
      .map(tileAt)
      .filter(([x, y]) => onMap([x, y - 1]) && walls.has(indexOf([x, y - 1])))
      .map(([x, y]) => `M${x * UNIT} ${y * UNIT + offset}h${UNIT}v${height}h${-UNIT}z`)
      .join("");

  const objects = all.map((i) => {
    const look = objectOf(cells[i].object);
    return look && svg("g", { transform: place(tileAt(i)) }, ...look.shapes);
  });

  const patterns = Object.entries(textures).map(([id, d]) =>
    svg(
      "pattern",
      { id, width: UNIT, height: UNIT, patternUnits: "userSpaceOnUse" },
      svg("path", { class: `texture ${id}`, d }),
    ),
  );

  return svg(
    "g",
    {},
    svg("defs", {}, ...patterns),
    ...ground,
    svg("path", { class: "lattice", d: area(open) }),
    svg("path", { class: "shade", d: underWalls(0, 5) }),
    svg("path", { class: "wall", d: area(walls) }),
    svg("path", { class: "wall-face", d: underWalls(-9, 9) }),
    svg("path", { class: "wall-edge", d: outline(new Set(open)) }),
    ...objects,
  );
}

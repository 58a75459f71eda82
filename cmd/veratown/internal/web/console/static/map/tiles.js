// Tiles, and regions as sets of tile indexes.

/** @typedef {[number, number]} Tile */

/** The width and the height of every map, in tiles. */
export const SIZE = 40;
/** The side of a tile, in the drawing's units. */
export const UNIT = 32;

/** @param {Tile} tile */
export const indexOf = ([x, y]) => y * SIZE + x;

/**
 * @param {number} index
 * @returns {Tile}
 */
export const tileAt = (index) => [index % SIZE, Math.floor(index / SIZE)];

/** @param {Tile} tile */
export const onMap = ([x, y]) => x >= 0 && y >= 0 && x < SIZE && y < SIZE;

/**
 * @param {Tile | null | undefined} a
 * @param {Tile | null | undefined} b
 */
export const same = (a, b) => !!a && !!b && a[0] === b[0] && a[1] === b[1];

/**
 * Returns the tiles of the rectangle with these opposite corners.
 * @param {Tile} a
 * @param {Tile} b
 */
export function rectangle(a, b) {
  const indexes = [];
  for (let y = Math.min(a[1], b[1]); y <= Math.max(a[1], b[1]); y++) {
    for (let x = Math.min(a[0], b[0]); x <= Math.max(a[0], b[0]); x++) indexes.push(indexOf([x, y]));
  }
  return indexes;
}

/**
 * Returns a path that fills the tiles.
 * @param {Iterable<number>} region
 */
export function area(region) {
  return [...region]
    .map(tileAt)
    .map(([x, y]) => `M${x * UNIT} ${y * UNIT}h${UNIT}v${UNIT}h${-UNIT}z`)
    .join("");
}

/**
 * Returns a path along the edges that part the region from other tiles.
 * @param {Set<number>} region
 */
export function outline(region) {
  const outside = (/** @type {Tile} */ tile) => !onMap(tile) || !region.has(indexOf(tile));
  let path = "";
  for (const [x, y] of [...region].map(tileAt)) {
    const [left, top] = [x * UNIT, y * UNIT];
    if (outside([x, y - 1])) path += `M${left} ${top}h${UNIT}`;
    if (outside([x, y + 1])) path += `M${left} ${top + UNIT}h${UNIT}`;
    if (outside([x - 1, y])) path += `M${left} ${top}v${UNIT}`;
    if (outside([x + 1, y])) path += `M${left + UNIT} ${top}v${UNIT}`;
  }
  return path;
}

/**
 * Returns the transform that moves a drawing made at 0,0 to the tile.
 * @param {Tile} tile
 */
export const place = ([x, y]) => `translate(${x * UNIT} ${y * UNIT})`;

/**
 * Returns a tile's centre, in the drawing's units.
 * @param {Tile} tile
 */
export const centreOf = (tile) => tile.map((n) => (n + 0.5) * UNIT);

/**
 * Returns the region's tile that is nearest to its middle.
 * @param {Iterable<number>} region It is not empty.
 */
export function middleOf(region) {
  const tiles = [...region].map(tileAt);
  const [x, y] = [0, 1].map((axis) => tiles.reduce((sum, tile) => sum + tile[axis], 0) / tiles.length);
  const distance = (/** @type {Tile} */ tile) => Math.hypot(tile[0] - x, tile[1] - y);
  return tiles.reduce((best, tile) => (distance(tile) < distance(best) ? tile : best));
}

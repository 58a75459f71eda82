// Sets of tiles as the bot writes them: xy:5,7, rect:1,1,5,4 and rows:3:1-4,7;4:2.

import { indexOf, onMap, rectangle, tileAt } from "../map/tiles.js";

/** @import { Tile } from "../map/tiles.js" */

/**
 * Returns the tiles of a region, or none if the text is no region.
 * @param {string} text
 * @returns {Tile[]}
 */
export function tilesOf(text) {
  /** @type {(x1: number, y1: number, x2?: number, y2?: number) => Tile[]} */
  const between = (x1, y1, x2 = x1, y2 = y1) =>
    onMap([x1, y1]) && onMap([x2, y2]) ? rectangle([x1, y1], [x2, y2]).map(tileAt) : [];
  const numbers = (/** @type {string} */ part) => part.match(/\d+/g)?.map(Number) ?? [];
  if (/^(xy|rect):/i.test(text)) {
    const [x1, y1, x2, y2] = numbers(text);
    return between(x1, y1, x2, y2);
  }
  if (!/^rows:/i.test(text)) return [];
  return [...text.matchAll(/(\d+):([^;]+)/g)].flatMap(([, y, spans]) =>
    spans.split(",").flatMap((span) => between(numbers(span)[0], Number(y), numbers(span)[1])),
  );
}

/**
 * Returns the shortest text for the tiles.
 * @param {Tile[]} tiles
 */
export function regionOf(tiles) {
  const sorted = [...new Set(tiles.map(indexOf))].sort((a, b) => a - b);
  if (sorted.length === 0) return "";
  const [first, last] = [tileAt(sorted[0]), tileAt(sorted[sorted.length - 1])];
  if (sorted.length === 1) return `xy:${first}`;
  if (String(rectangle(first, last)) === String(sorted)) return `rect:${first},${last}`;
  const rows = [...Map.groupBy(sorted.map(tileAt), ([, y]) => y)].map(([y, row]) => {
    const xs = row.map(([x]) => x);
    const ends = xs.filter((x) => !xs.includes(x + 1));
    const spans = xs.filter((x) => !xs.includes(x - 1)).map((x, i) => (x === ends[i] ? x : `${x}-${ends[i]}`));
    return `${y}:${spans}`;
  });
  return `rows:${rows.join(";")}`;
}

/**
 * Writes a region for people: "5,7" or "1,1 to 5,4". Any other text stays as it is.
 * @param {string} region
 */
export const spoken = (region) => region.replace(/^xy:/, "").replace(/^rect:(\d+,\d+),/, "$1 to ");

/**
 * Reads what {@link spoken} writes, however it is spaced.
 * @param {string} text
 */
export function typedRegion(text) {
  const numbers = /^(\d|[\s,，]|to)+$/.test(text) ? (text.match(/\d+/g) ?? []) : [];
  return { 2: `xy:${numbers}`, 4: `rect:${numbers}` }[numbers.length] ?? text.trim();
}

/**
 * Finds the regions in a form's values. Those within a list are stops.
 * @param {Record<string, unknown>} values
 */
export function regionsIn(values) {
  /** @type {(value: unknown) => Tile[]} */
  const within = (value) =>
    value && typeof value === "object" ? Object.values(value).flatMap(within) : tilesOf(String(value));
  const all = Object.values(values);
  return { area: within(all.filter((value) => !Array.isArray(value))), stops: within(all.filter(Array.isArray)) };
}

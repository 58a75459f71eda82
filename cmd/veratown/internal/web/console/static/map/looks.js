// What each kind of tile and object looks like, and is called. The entry rule
// decides before the name, since names say nothing reliable about who may enter.

import { svg } from "../dom.js";

/** @import { MapKind } from "../types.js" */
/** @typedef {{ name: string, tone: string, texture?: keyof typeof textures }} Ground */

/** Strokes over one tile. */
export const textures = {
  planks: "M0 8h32M0 16h32M0 24h32M10 0v8M22 8v8M6 16v8M18 24v8",
  slabs: "M0 16h32M16 0v16M8 16v16M24 16v16",
  blades: "M7 12l-1-4M10 12l1-4M22 25l-1-4M25 25l1-4",
  specks: "M8 9h1M22 13h1M13 24h1M26 26h1",
  waves: "M4 11q3-3 6 0t6 0M16 23q3-3 6 0t6 0",
};

/** @type {[RegExp, string, Ground["texture"]?][]} The first match of a style wins. */
const materials = [
  [/Wood/, "#d9b382", "planks"],
  [/Dirt/, "#b08d68", "specks"],
  [/Grass|Leaves/, "#8fc477", "blades"],
  [/Sand|Tatami/, "#e5d39b", "specks"],
  [/Gravel/, "#b5b1a8", "specks"],
  [/Asphalt|Black|Dark|Machine/, "#7b7f88"],
  [/Snow|White/, "#f3f5f8"],
  [/Stone|Pavement/, "#d3cec2", "slabs"],
  [/Red/, "#d9908a"],
  [/Orange|Brown/, "#d4a373"],
  [/Yellow/, "#e8d887"],
  [/Green/, "#9cc7a0"],
  [/Blue/, "#9dbbe0"],
  [/Purple/, "#b9a3d9"],
  [/Pink/, "#e8b1c8"],
];

/**
 * Turns "OakTree_Fall" into "oak tree fall".
 * @param {string} style
 */
const spoken = (style) => style.replace(/(?<=[a-z])(?=[A-Z\d])|_/g, " ").toLowerCase();

/**
 * @param {MapKind | undefined} tile It is not a wall.
 * @returns {Ground}
 */
export function groundOf(tile) {
  if (!tile) return { name: "unknown tile", tone: "#b784c9" };
  if (tile.entry === "title") return { name: "lava", tone: "#f0703c", texture: "waves" };
  if (tile.type === "Water") return { name: "water", tone: "#62b0e8", texture: "waves" };
  const [, tone = "#cfd2d6", texture] = materials.find(([style]) => style.test(tile.style ?? "")) ?? [];
  return { name: spoken(tile.style ?? "floor"), tone, texture };
}

/** @type {Record<string, number>} */
const angles = { north: 0, east: 90, south: 180, west: 270 };

/**
 * @param {string} className
 * @param {string} d
 */
const path = (className, d) => svg("path", { class: className, d });

/**
 * @param {number} x
 * @param {number} y
 * @param {number} r
 */
const disc = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** @param {string} heading */
const arrow = (heading) =>
  svg("path", { class: "ink", d: "M10 16l6-6 6 6M10 23l6-6 6 6", transform: `rotate(${angles[heading] ?? 0} 16 16)` });

const leaf = (className = "") => path(`leaf ${className}`, "M4 30V12a12 10 0 0 1 24 0v18z");
const padlock = () => path("ink", "M11 16h10v8H11zM13 16v-3a3 3 0 0 1 6 0v3");
const plate = () => svg("rect", { class: "plate", x: 3, y: 3, width: 26, height: 26, rx: 5 });

/**
 * Returns an object's name and its shapes on a tile at 0,0, or null if it is invisible.
 * @param {MapKind | undefined} object
 * @returns {{ name: string, shapes: SVGElement[] } | null}
 */
export function objectOf(object) {
  const look = (/** @type {string} */ name, /** @type {SVGElement[]} */ ...shapes) => ({ name, shapes });
  const letter = (/** @type {string} */ text) => svg("text", { class: "letter", x: 16, y: 16 }, text);
  if (!object) return look("unknown object", letter("?"));
  const { entry, type, style = "" } = object;
  const [push, grants, key, moving] = [object.push, object.grants, object.key, object.moving].map((list) =>
    list?.join(" "),
  );

  if (push) return look(`conveyor going ${push}`, plate(), arrow(push));
  if (object.teleporter) return look("teleporter", path("pad", disc(16, 16, 11) + disc(16, 16, 5)));
  if (object.spawn) return look("entrance", path("flag", "M11 27V6l13 5-13 5"));
  if (object.exit) return look("exit", path("flag exit", "M11 27V6l13 5-13 5"));
  if (grants) return look(`${grants} key`, path(`key ${grants}`, `${disc(10, 16, 4)}M14 16h12v5M22 16v4`));
  if (entry === "admin") return look("locked door", leaf("locked"), padlock());
  if (entry === "key") return look(`door for the ${key} key`, leaf(key), padlock());
  if (entry === "direction") return look(`one-way door going ${moving}`, leaf(), arrow(moving ?? ""));
  if (type === "WallPath") {
    if (/Open/.test(style)) return look("open door", path("leaf", "M3 30V4l7 3v20z"));
    return look("door", leaf(), path("ink", `M16 4v26${disc(22, 19, 0.8)}`));
  }
  if (entry === "never" || entry === "title") {
    const name = `${type === "EmptySpace" ? "" : `${spoken(style)}, `}blocked`;
    const shadow = svg("ellipse", { class: "shade", cx: 17, cy: 26, rx: 11, ry: 4 });
    if (!/Tree|Bush|Sakura|Cactus/.test(style)) return look(name, shadow, path("rock", "M5 26l2-13 8-7 9 3 4 17z"));
    const crown = path("crown", disc(10, 17, 7) + disc(22, 17, 7) + disc(16, 11, 8.5));
    return look(name, shadow, path("leaf", "M14 18h4v9h-4z"), crown, path("glint", disc(13, 9, 3.5)));
  }
  if (type === "EmptySpace" || !type) return null;
  if (type === "FloorLetter" || type === "FloorNumber") return look(spoken(style), letter(style.slice(-1)));
  return look(spoken(style), svg("rect", { class: "thing", x: 8, y: 8, width: 16, height: 16, rx: 4 }));
}

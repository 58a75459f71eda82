// Drawing the marks over the terrain. However many there are, no name covers another.

import { svg } from "../dom.js";
import { hue, shorten } from "../words.js";
import { area, centreOf, indexOf, middleOf, outline, place, rectangle, SIZE, tileAt, UNIT } from "./tiles.js";

/** @import { Mark } from "./marks.js" */
/** @import { Tile } from "./tiles.js" */

/** With more marks than this in a layer, they are drawn faintly, and without names or pins. */
const CROWD = 60;
/** About how many letters of a name fit across a tile. */
const LETTERS = 5.5;

/** Each pin's corner of its tile, and its sign. */
const pins = {
  destinations: { x: 8, y: 24, d: "M-3.5 0h7M0.5-3l3 3-3 3" },
  rules: { x: 24, y: 24, d: "M1-4l-3.5 4.5h5L-1 4" },
  other: { x: 24, y: 8, d: "M0-2.5l2.5 2.5-2.5 2.5-2.5-2.5z" },
};

/**
 * @param {string} className
 * @param {Set<number>} region
 */
export const zone = (className, region) =>
  svg(
    "g",
    { class: `zone ${className}` },
    svg("path", { class: "fill", d: area(region) }),
    svg("path", { class: "edge", d: outline(region) }),
  );

/**
 * Draws numbered stops, joined in order.
 * @param {string} className
 * @param {Tile[]} stops
 * @param {boolean} loops Whether the last is joined to the first.
 */
export function round(className, stops, loops = false) {
  const centres = stops.map(centreOf);
  const path = loops && centres.length > 2 ? [...centres, centres[0]] : centres;
  return svg(
    "g",
    { class: `round ${className}` },
    svg("polyline", { points: path.join(" ") }),
    ...centres.flatMap(([x, y], i) => [svg("circle", { cx: x, cy: y, r: 8 }), svg("text", { x, y }, String(i + 1))]),
  );
}

/**
 * Writes a mark's name from its first tile on, unless another name is there.
 * @param {Mark} mark
 * @param {Set<number>} taken The tiles that have a name on them.
 */
export function label({ name, region }, taken = new Set()) {
  const text = shorten(name, 24);
  const [x, y] = tileAt(Math.min(...region));
  const needs = rectangle([x, y], [Math.min(SIZE - 1, x + Math.floor(text.length / LETTERS)), y]);
  if (needs.some((index) => taken.has(index))) return [];
  for (const index of needs) taken.add(index);
  return [svg("text", { class: "label name", x: x * UNIT + 4, y: y * UNIT + 9 }, text)];
}

/**
 * Shades all that the marks cover, and pins the middle of each. Those that share a middle share a pin.
 * @param {keyof typeof pins} layer
 * @param {Mark[]} marks
 */
function pinned(layer, marks) {
  if (marks.length === 0) return [];
  const { x, y, d } = pins[layer];
  const piles = Map.groupBy(marks, (m) => indexOf(middleOf(m.region)));
  const pin = (/** @type {[number, Mark[]]} */ [index, pile]) =>
    svg(
      "g",
      { class: `pin ${pile.every((m) => m.look.includes("off")) ? "off" : ""}`, transform: place(tileAt(index)) },
      svg("circle", { cx: x, cy: y, r: 7 }),
      pile.length > 1
        ? svg("text", { x, y }, pile.length > 9 ? "9+" : String(pile.length))
        : svg("path", { d, transform: `translate(${x} ${y})` }),
    );
  const covered = [...new Set(marks.flatMap((m) => [...m.region]))].map(tileAt);
  const dots = covered.map(([left, top]) => `M${left * UNIT + x} ${top * UNIT + y}h0`).join("");
  return [
    svg(
      "g",
      { class: `layer-${layer}` },
      svg("path", { class: "dots", d: dots }),
      ...(piles.size > CROWD ? [] : [...piles].map(pin)),
    ),
  ];
}

/** @param {Mark[]} marks */
export function drawMarks(marks) {
  const byLayer = Map.groupBy(marks, (m) => m.layer);
  const of = (/** @type {string} */ layer) => byLayer.get(layer) ?? [];
  const crowded = of("locations").length > CROWD;
  const named = [...of("games"), ...(crowded ? [] : of("locations"))];
  const taken = new Set();
  return [
    ...of("games").map((m) => zone(`layer-games ${m.look}`, m.region)),
    ...of("locations").map((m) => zone(`layer-locations ${hue(m.key)} ${m.look} ${crowded ? "faint" : ""}`, m.region)),
    ...of("doors").map((m) => svg("path", { class: `keypad layer-doors ${m.look}`, d: outline(m.region) })),
    ...of("patrols").map((m) => round(`layer-patrols ${m.look}`, m.stops, m.loops)),
    ...pinned("destinations", of("destinations")),
    ...pinned("rules", of("rules")),
    ...pinned("other", of("other")),
    ...named.flatMap((m) => label(m, taken)),
  ];
}

// The pieces that describe a game, before and after it is installed.

import { addressOf } from "../address.js";
import { h, svg } from "../dom.js";
import { cellsOf, drawTerrain } from "../map/terrain.js";
import { UNIT } from "../map/tiles.js";
import { badge, count, hue, initial } from "../words.js";

/** @import { Child } from "../dom.js" */
/** @import { Tile } from "../map/tiles.js" */
/** @import { Card, Review, Right } from "./types.js" */

/**
 * Returns the smallest rectangle around some tiles.
 * @param {Tile[]} tiles
 */
export function boundsOf(tiles) {
  const [xs, ys] = [0, 1].map((axis) => tiles.map((tile) => tile[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { left, top, width: Math.max(...xs) - left + 1, height: Math.max(...ys) - top + 1 };
}

/**
 * Draws a game's piece of map, or else its initial.
 * @param {Pick<Card, "key" | "name" | "footprint" | "piece">} card
 */
export function picture({ key, name, footprint, piece }) {
  if (!piece) return h("span", { class: `game-picture plain ${hue(key)}`, "aria-hidden": "true" }, initial(name));
  const { left, top, width, height } = boundsOf(footprint);
  const blank = { id: 0 }; // for what the piece leaves as it is
  const terrain = drawTerrain(cellsOf(piece).map(({ tile = blank, object = blank }) => ({ tile, object })));
  terrain.querySelector("defs")?.remove(); // the room's map has these, and ids must be unique
  const viewBox = [left, top, width, height].map((n) => n * UNIT).join(" ");
  const attributes = { class: "game-picture", viewBox, preserveAspectRatio: "xMidYMid slice", "aria-hidden": "true" };
  return svg("svg", attributes, terrain);
}

export const backLink = () => h("a", { href: addressOf({}), class: "game-back" }, "← All games");

/**
 * @param {Card} card
 * @param {string} subtitle
 * @param {Child[]} controls
 */
export const heading = (card, subtitle, ...controls) =>
  h(
    "div",
    { class: "game-heading" },
    picture(card),
    h("div", { class: "grow" }, h("h2", {}, h("bdi", {}, card.name)), h("p", { class: "muted" }, subtitle)),
    ...controls,
  );

/**
 * @param {string} title
 * @param {Child[]} content
 */
export const part = (title, ...content) => h("section", { class: "game-part" }, h("h3", {}, title), ...content);

/**
 * Lists what a game may do, with what is new first.
 * @param {Right[]} rights
 */
export const rightsList = (rights) =>
  h(
    "ul",
    { class: "game-rights" },
    ...rights
      .toSorted((a, b) => Number(!!b.new) - Number(!!a.new))
      .map((right) =>
        h(
          "li",
          { class: right.new && "new", title: right.commands?.join(", ") },
          right.new && badge("New", "warn"),
          ` ${right.text}`,
        ),
      ),
  );

/** @param {Review} review */
export const rightsPart = ({ rights }) =>
  part("It may", rightsList(rights), h("small", {}, "It can't reach your files, your passwords or the internet."));

/** @param {Review} review */
export const commandsPart = ({ commands }) =>
  commands.length > 0 &&
  part("Members can type", h("ul", { class: "game-lines" }, ...commands.map((c) => h("li", { class: "mono" }, c))));

/** @param {Review} review */
export const warningsOf = ({ warnings }) => warnings.map((text) => h("p", { class: "game-note warn" }, text));

/**
 * Says what installing a game does to the room: a line for each kind that comes or goes, and for each difference.
 * @param {Review} review
 */
export function changesList({ changes }) {
  const lines = [
    ["add", "Adds"],
    ["remove", "Takes out"],
  ].flatMap(([verb, word]) => {
    const names = changes.filter((c) => c.verb === verb).map((c) => c.what.split(/ (?=\S+$)/));
    return [...Map.groupBy(names, ([kind]) => kind)].map(
      ([kind, all]) => `${word} ${count(all.length, kind)}: ${all.map(([, key]) => key).join(", ")}`,
    );
  });
  for (const { what, details = [] } of changes)
    lines.push(...details.map((detail) => `Changes ${what}, ${detail.replaceAll(" -> ", " → ")}`));
  return h("ul", { class: "game-lines", "data-empty": "Nothing." }, ...lines.map((line) => h("li", {}, line)));
}

// The room's games, and those that can be added.

import { addressOf, go } from "../address.js";
import { get, messageOf } from "../api.js";
import { give } from "../commands.js";
import { definitionsOf, refreshDefinitions } from "../definitions.js";
import { h, patch, patchList } from "../dom.js";
import { state, writable } from "../state.js";
import { badge } from "../words.js";
import { announce } from "./notice.js";
import { picture } from "./parts.js";
import { chosenZip, zipButton } from "./zip.js";

/** @import { Defined, Page } from "../types.js" */
/** @import { Card, View } from "./types.js" */

/** @type {Card[] | undefined} */
let shipped;

/** Returns the games that ship. They change only with the program. */
export async function shippedGames() {
  shipped ??= /** @type {Page<Card>} */ (await get("/games")).items;
  return shipped;
}

/**
 * Returns a game's switch, or its state if it can't be changed from here.
 * @param {Defined} game
 */
export function switchOf({ key, definition }) {
  const on = !definition.disabled;
  if (!writable()) return badge(on ? "On" : "Off", on ? "good" : "");
  const attributes = { "aria-checked": String(on), "aria-label": `${definition.name} is on`, "data-key": key };
  const button = h(
    "button",
    { type: "button", role: "switch", class: "game-switch", ...attributes },
    on ? "On" : "Off",
  );
  button.addEventListener("click", async () => {
    try {
      const { text = "" } = await give(button.ariaChecked === "true" ? "game disable" : "game enable", { key });
      announce("good", text);
      refreshDefinitions();
    } catch (error) {
      announce("bad", messageOf(error));
    }
  });
  return button;
}

/** @param {Defined} game */
function installedRow(game) {
  const { key, definition, problem } = game;
  const name = String(definition.name);
  return h(
    "li",
    { "data-key": key },
    picture({ key, name, footprint: [] }),
    h(
      "div",
      { class: "grow" },
      h("a", { href: addressOf({ path: [key] }) }, h("bdi", {}, name)),
      h("small", {}, ` ${definition.version}`),
      h("p", { class: problem ? "error" : "muted game-brief" }, problem ?? String(definition.help ?? "")),
    ),
    switchOf(game),
  );
}

/**
 * @param {Card} card
 * @param {Defined | undefined} installed
 */
function shippedControl({ key, name, version }, installed) {
  const text = !installed ? "Install…" : installed.definition.version !== version && `Get ${version}…`;
  if (!text) return badge("Installed", "good");
  const click = () => go({ query: { add: key } });
  return writable() ? h("button", { type: "button", "aria-label": `${text} ${name}`, click }, text) : h("span");
}

/** @returns {View} */
export function shelfView() {
  const installed = h("ul", { id: "games-installed", class: "game-list", "data-empty": "Loading…" });
  const others = h("ul", { id: "games-shipped", class: "game-list", "data-empty": "Loading…" });
  /** @type {{ card: Card, slot: HTMLElement }[]} */
  let offered = [];
  /** @type {unknown} */
  let drawn;

  function draw() {
    if (drawn === state.definitions || !state.definitions) return;
    drawn = state.definitions;
    const games = definitionsOf("games");
    installed.dataset.empty = writable() ? "None yet. Pick one below, or bring a zip of your own." : "None yet.";
    patchList(installed, games.map(installedRow));
    const byKey = new Map(games.map((game) => [game.key, game]));
    for (const { card, slot } of offered) patch(slot, [shippedControl(card, byKey.get(card.key))]);
  }

  async function reload() {
    try {
      offered = (await shippedGames()).map((card) => ({ card, slot: h("div") }));
    } catch (error) {
      others.dataset.empty = messageOf(error);
    }
    const rowOf = (/** @type {(typeof offered)[number]} */ { card, slot }) =>
      h(
        "li",
        { "data-key": card.key },
        picture(card),
        h("div", { class: "grow" }, h("strong", {}, card.name), h("p", { class: "muted" }, card.help)),
        slot,
      );
    others.replaceChildren(...offered.map(rowOf));
    drawn = undefined;
    draw();
  }

  reload();
  if (state.query.zip && writable() && !chosenZip) announce("bad", `Choose ${state.query.zip} again to go on.`);
  const element = h(
    "div",
    { class: "stack" },
    h("section", { class: "card stack" }, h("h2", {}, "Games in this room"), installed),
    h(
      "section",
      { class: "card stack" },
      h(
        "div",
        { class: "row" },
        h("h2", { class: "grow" }, "Games that come with Veratown"),
        writable() && zipButton("Install from a zip…"),
      ),
      others,
    ),
  );
  return { element, draw, reload: () => offered.length === 0 && reload() };
}

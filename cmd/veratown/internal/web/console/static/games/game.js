// One of the room's games, with its tabs.

import { addressOf, go, setQuery } from "../address.js";
import { get, messageOf, roomPath } from "../api.js";
import { give } from "../commands.js";
import { findDefinition, refreshDefinitions } from "../definitions.js";
import { h, patch, say } from "../dom.js";
import { throttle } from "../pace.js";
import { state, update, writable } from "../state.js";
import { count } from "../words.js";
import { errorsTab } from "./errors.js";
import { action, announce } from "./notice.js";
import { backLink, commandsPart, heading, part, rightsPart, warningsOf } from "./parts.js";
import { placeText } from "./place.js";
import { makeSetup } from "./setup.js";
import { shippedGames, switchOf } from "./shelf.js";
import { sourceBrowser } from "./source.js";
import { storedTab } from "./stored.js";
import { zipButton } from "./zip.js";

/** @import { Review, View } from "./types.js" */

/** @param {Review} review */
async function remove({ key, name }) {
  const parts = count(state.definitions?.filter((d) => d.game === key).length ?? 0, "thing");
  if (!confirm(`Remove this game, with the ${parts} that it added to the room? You can undo that.`)) return;
  const { id, text = "" } = await give("game remove", { key });
  async function undo() {
    await give("undo", { change: id });
    refreshDefinitions();
    announce("good", h("bdi", {}, name), " is back.");
  }
  refreshDefinitions();
  go({}, "replaceState");
  announce("good", `${text} `, action("Undo", { class: "link" }, undo));
}

/** @param {Review} review */
function controlsOf(review) {
  const row = h(
    "div",
    { class: "row game-part" },
    zipButton("Upgrade from a zip…"),
    action("Remove…", { id: "game-remove", class: "danger" }, () => remove(review)),
  );
  shippedGames().then(
    (all) => {
      const other = all.find(({ key, version }) => key === review.key && version !== review.version);
      if (other) row.prepend(action(`Get ${other.version}…`, {}, () => go({ query: { add: other.key } })));
    },
    () => {}, // the list of games says why
  );
  return row;
}

/** @param {Review} review */
function aboutTab(review) {
  const inputs = review.inputs.flatMap(({ key, value }) => [h("dt", {}, key), h("dd", {}, value)]);
  return h(
    "div",
    { class: "stack" },
    h("p", { class: "game-help" }, review.help),
    ...warningsOf(review),
    commandsPart(review),
    review.footprint.length > 0 && part("Its place", placeText(review)),
    inputs.length > 0 && part("Settings", h("dl", { class: "game-values" }, ...inputs)),
    rightsPart(review),
    writable() && controlsOf(review),
  );
}

/** @param {Review} review */
const tabsOf = ({ inputs, footprint }) => [
  "About",
  ...(writable() && inputs.length + footprint.length > 0 ? ["Settings"] : []),
  "Source",
  "Errors",
  ...(state.session?.role === "admin" ? ["State"] : []),
];

/**
 * @param {string} key
 * @returns {View}
 */
export function gameView(key) {
  const { room } = state;
  const [top, toggle, body] = [h("div"), h("div"), h("div", { id: "game-tab" })];
  const trouble = h("p", { class: "game-note bad", role: "alert" });
  const tabs = h("nav", { class: "game-tabs", "aria-label": "About this game" });
  const absent = h("p", { class: "card muted" }, "Loading…");
  const card = h("section", { id: "game", class: "card stack", hidden: true }, top, trouble, tabs, body);
  /** @type {Review | undefined} */
  let review;
  /** The revision that was last asked for, and what the tab was drawn from. */
  let [asked, drawn] = [0, ""];
  let [failure, unsaved] = ["", () => false];
  /** It counts the times that the game may have failed. */
  let alarms = 0;

  const read = throttle(300, async () => {
    if (!card.isConnected || !findDefinition("games", key)) return;
    try {
      const fresh = /** @type {Review} */ (await get(roomPath(room, "games", key, "review")));
      if (fresh.revision !== review?.revision) top.replaceChildren(heading(fresh, `Version ${fresh.version}`, toggle));
      [review, failure] = [fresh, ""];
    } catch (error) {
      failure = messageOf(error);
    }
    update();
  });

  /** @param {Review} game */
  function settingsTab(game) {
    const setup = makeSetup({ installed: key }, game, {
      terms: (now) => [now.rights.some((right) => right.new) && rightsPart(now)],
      button: "Save",
      done() {
        go({ path: [key] });
        announce("good", "Saved.");
      },
    });
    unsaved = setup.unsaved;
    return setup.element;
  }

  /**
   * @param {Review} game
   * @param {string} tab
   */
  function drawTab(game, tab) {
    const { file, line } = state.query;
    const news = { errors: alarms, about: [game.commands, game.warnings] }[tab];
    const from = JSON.stringify([tab, file, line, game.revision, news]);
    if (from === drawn || (tab === "settings" && unsaved())) return;
    [drawn, unsaved] = [from, () => false];
    if (state.ghost) update({ ghost: null });
    const chosen = (/** @type {string} */ name) => setQuery({ file: name, line: "" });
    const makers = /** @type {Record<string, () => Node>} */ ({
      about: () => aboutTab(game),
      settings: () => settingsTab(game),
      source: () => sourceBrowser(game.source, { file, line: Number(line), chosen }),
      errors: () => errorsTab(game),
      state: () => storedTab(key),
    });
    body.replaceChildren(makers[tab]());
  }

  function draw() {
    const defined = findDefinition("games", key);
    if (defined && defined.revision !== asked) {
      asked = defined.revision;
      read();
    }
    card.hidden = !defined || !review;
    absent.hidden = !card.hidden;
    say(absent, state.definitions && !defined ? "This room has no such game." : failure || "Loading…");
    if (!defined || !review) return;
    const names = tabsOf(review);
    const current = names.find((name) => name.toLowerCase() === state.query.tab) ?? "About";
    const link = (/** @type {string} */ name) => {
      const href = addressOf({ path: [key], query: { tab: name === "About" ? "" : name.toLowerCase() } });
      const errors = name === "Errors" && review?.errors?.length;
      return h("a", { href, "aria-current": name === current && "page" }, errors ? `${name} (${errors})` : name);
    };
    patch(tabs, names.map(link));
    patch(toggle, [switchOf(defined)]);
    say(trouble, failure || (defined.problem ?? ""));
    drawTab(review, current.toLowerCase());
  }

  function reload() {
    alarms++;
    read();
  }

  return { element: h("div", { class: "stack" }, backLink(), absent, card), draw, reload, unsaved: () => unsaved() };
}

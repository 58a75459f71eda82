// A game that is about to be installed, or a new version of one.

import { go } from "../address.js";
import { messageOf } from "../api.js";
import { findDefinition } from "../definitions.js";
import { h } from "../dom.js";
import { announce } from "./notice.js";
import { backLink, changesList, commandsPart, heading, rightsPart, warningsOf } from "./parts.js";
import { makeSetup, reviewOf } from "./setup.js";
import { sourceBrowser } from "./source.js";

/** @import { Origin, Review, View } from "./types.js" */

/**
 * @param {string} title
 * @param {import("../dom.js").Child[]} content
 */
const fold = (title, ...content) => h("details", { class: "game-fold" }, h("summary", {}, title), ...content);

/**
 * Returns all that the owner agrees to. It stands right above the button, where no text of the game's can push it away.
 * @param {Review} review
 */
function terms(review) {
  const more = review.rights.some((right) => right.new);
  const asks = more ? "This version asks for more than the one that you have." : "This version asks for nothing more.";
  const off = findDefinition("games", review.key)?.definition.disabled;
  return [
    !review.problems && fold("What changes in the room", changesList(review), commandsPart(review)),
    fold("Read its source", sourceBrowser(review.source)),
    ...warningsOf(review),
    !!review.replaces && !review.problems && h("p", { class: `game-note ${more ? "warn" : "good"}` }, asks),
    !!off && h("p", { class: "game-note warn" }, "The game is off. This switches it on."),
    rightsPart(review),
  ];
}

/**
 * @param {Origin} origin
 * @returns {View}
 */
export function offerView(origin) {
  const card = h(
    "section",
    { id: "game-offer", class: "card stack" },
    h("p", { class: "muted" }, "Checking the game…"),
  );
  /** @type {View} */
  const view = { element: h("div", { class: "stack" }, backLink(), card) };

  /** @param {Review} review */
  function show(review) {
    if (!card.isConnected) return;
    const { key, name, version, replaces } = review;
    const setup = makeSetup(origin, review, {
      terms,
      button: replaces ? "Agree and upgrade" : "Agree and install",
      done() {
        go({ path: [key] }, "replaceState");
        announce("good", h("bdi", {}, name), ` ${version} is installed.`);
      },
    });
    view.unsaved = setup.unsaved;
    const kept = `, in place of ${replaces}. It keeps its scores, its settings and its place.`;
    const help = h("p", { class: "game-help" }, review.help);
    card.replaceChildren(heading(review, `Version ${version}${replaces ? kept : ""}`), help, setup.element);
  }

  reviewOf(origin).then(show, (error) =>
    card.replaceChildren(
      h("h2", {}, "This game can't be installed"),
      h("p", { class: "game-note bad", role: "alert" }, messageOf(error)),
      h("p", { class: "muted" }, "Nothing was changed."),
    ),
  );
  return view;
}

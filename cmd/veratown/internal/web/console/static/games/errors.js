// A game's last errors, and what its script has logged.

import { addressOf } from "../address.js";
import { messageOf } from "../api.js";
import { give } from "../commands.js";
import { h } from "../dom.js";
import { state } from "../state.js";
import { timeTag, words } from "../words.js";
import { action } from "./notice.js";

/** @import { Outcome } from "../types.js" */
/** @import { Failure, Review } from "./types.js" */

/**
 * @param {Review} review
 * @param {Failure} failure
 */
function errorRow(review, { at, call, version, reason, file, line, message }) {
  // The lines of another version are not those on show.
  const href =
    version === review.version &&
    addressOf({ path: [review.key], query: { tab: "source", file: file ?? "", line: String(line) } });
  return h(
    "li",
    {},
    !!file && h(href ? "a" : "span", { class: "mono", href }, `${file}, line ${line}`),
    h("p", { class: "error" }, message || `It failed: ${words(reason)}.`),
    h("small", {}, timeTag(at), ` in ${call} of version ${version}`),
  );
}

/** @param {string} key */
function traceOf(key) {
  const list = h("ul", { id: "game-trace", class: "game-errors" });
  async function read() {
    /** @type {Outcome<{ lines: { at: string, from: string, text: string }[] }>} */
    const { result } = await give("game trace", { key });
    const rows = result.lines.map(({ at, from, text }) =>
      h("li", {}, h("p", { class: "mono" }, text), h("small", {}, timeTag(at), ` in ${from}`)),
    );
    list.dataset.empty = "It has logged nothing since the bot started.";
    list.replaceChildren(...rows.reverse());
  }
  return h("div", { class: "stack" }, h("div", {}, action("Show what its script has logged", {}, read)), list);
}

/** @param {Review} review */
export function errorsTab(review) {
  const full = state.session?.role === "admin";
  const list = h("ul", { id: "game-errors", class: "game-errors", "data-empty": "Loading…" });

  /** @param {Failure[]} [errors] */
  function show(errors = []) {
    list.dataset.empty = "No errors.";
    list.replaceChildren(...errors.map((failure) => errorRow(review, failure)));
  }

  async function readMessages() {
    try {
      show(/** @type {Outcome<Review>} */ (await give("game show", { key: review.key })).result.errors);
    } catch (error) {
      list.dataset.empty = messageOf(error);
    }
  }

  if (full) readMessages();
  else show(review.errors);
  return h(
    "div",
    { class: "stack" },
    list,
    h("small", {}, "What fails changes nothing. Three failures in a row switch the game off."),
    full ? traceOf(review.key) : h("small", {}, "An error's message may quote a player, so it takes a full token."),
  );
}

// How a row of the journal looks.

import { addressOf } from "../address.js";
import { h } from "../dom.js";
import { state } from "../state.js";
import { badge, count, named, timeTag, words } from "../words.js";

/**
 * @typedef {{ position: number, time: string, text: string, status?: string, reason?: string }} Folded
 * @typedef {{ position: number, moment: number, time: string, room?: string, about: string, who: string, title: string,
 *   results: string[], result_count: number, outcome?: string, reason?: string, actions: Folded[],
 *   action_count: number }} Row
 * @typedef {Parameters<typeof badge>[1]} Tone
 */

/** How many results a row shows while it is folded. */
const FEW = 2;

/** @type {Record<string, Tone>} */
export const outcomes = {
  running: "busy",
  done: "good",
  sent: "",
  refused: "bad",
  failed: "bad",
  stopped: "warn",
  unconfirmed: "warn",
};

/** @type {Record<string, [string, Tone]>} An action's status, in plain words. */
const statuses = {
  requested: ["waiting", "busy"],
  dispatched: ["sent", "busy"],
  acknowledged: ["confirmed", "good"],
  observed: ["confirmed", "good"],
  persisted_observed: ["confirmed", "good"],
  already_satisfied: ["not needed", "good"],
  dispatched_unconfirmed: ["sent", ""],
  persistence_not_observed: ["not kept", "warn"],
  timed_out_unobserved: ["no answer", "warn"],
  dispatch_unrecorded: ["unknown", "warn"],
  failed: ["failed", "bad"],
};

/** @param {Row} row */
export const titleOf = ({ about, title }) => (about === "command" ? `!${title}` : named(title));

/** @param {Folded} action */
export const statusOf = ({ status, reason }) =>
  [status && (statuses[status]?.[0] ?? words(status)), reason && words(reason)].filter(Boolean).join(": ");

/**
 * Returns what a row came to, with a note of what is left out.
 * @param {Row} row
 * @param {number} most
 */
export function resultsOf({ results, result_count }, most = results.length) {
  const shown = results.slice(0, most).map(named);
  return result_count > shown.length ? [...shown, `And ${result_count - shown.length} more.`] : shown;
}

/** @param {Row} row */
export const outcomeTag = ({ outcome, reason }) =>
  h("span", { class: "outcome" }, outcome && badge(outcome, outcomes[outcome]), reason && h("small", {}, reason));

/** @param {Row} row */
function actionList({ actions, action_count }) {
  const item = (/** @type {Folded} */ action) =>
    h(
      "li",
      {},
      timeTag(action.time),
      h("span", { class: "grow" }, named(action.text)),
      action.status && badge(statusOf(action), statuses[action.status]?.[1]),
    );
  const rest = action_count - actions.length;
  return h(
    "ol",
    { class: "actions" },
    ...actions.map(item),
    rest > 0 && h("li", { class: "muted" }, `And ${rest} more, which are under Details.`),
  );
}

/**
 * @param {Row} row
 * @param {{ unfolded: boolean, toggle: () => void, explain: () => void }} controls
 */
export function drawRow(row, { unfolded, toggle, explain }) {
  const href = addressOf({ page: "map", room: row.room, query: { at: String(row.moment) } });
  const elsewhere = row.room && row.room !== state.room ? ` · in ${row.room}` : "";
  const folded = row.action_count > 0 && count(row.action_count, row.actions[0].status ? "action" : "step");
  return h(
    "li",
    { "data-key": row.position, "data-about": row.about },
    timeTag(row.time),
    h(
      "a",
      { class: "what", href, title: "See this moment on the map" },
      h("strong", {}, titleOf(row)),
      (row.about === "command" || row.about === "other" || elsewhere) &&
        h("small", {}, ` by ${named(row.who)}${elsewhere}`),
      h("span", {}, resultsOf(row, unfolded ? undefined : FEW).join(" ")),
    ),
    outcomeTag(row),
    h(
      "span",
      { class: "more" },
      h(
        "button",
        { type: "button", class: "link fold", hidden: !folded, "aria-expanded": String(unfolded), click: toggle },
        folded,
      ),
      h("button", { type: "button", class: "link", "aria-haspopup": "dialog", click: explain }, "Details"),
    ),
    unfolded && actionList(row),
  );
}

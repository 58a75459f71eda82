// The journal: every action, and how it ended.

import { $, h, onSubmit, patchList, typed } from "../dom.js";
import { getNamed } from "../names.js";
import { state, watch, whenChanged } from "../state.js";
import { onEvent, onResync } from "../stream.js";
import { author, badge, named, timeTag, words } from "../words.js";
import { explain } from "./explain.js";
import { listing } from "./listing.js";

/** @import { Action, Page } from "../types.js" */

/** @type {Record<string, "good" | "warn" | "bad" | "busy" | "">} */
const tones = {
  requested: "busy",
  dispatched: "busy",
  acknowledged: "good",
  observed: "good",
  persisted_observed: "good",
  already_satisfied: "good",
  dispatched_unconfirmed: "",
  persistence_not_observed: "warn",
  timed_out_unobserved: "warn",
  dispatch_unrecorded: "warn",
  failed: "bad",
};

/**
 * @param {string | undefined} cursor
 * @param {AbortSignal} signal
 * @returns {Promise<Page<Action>>}
 */
function read(cursor, signal) {
  const fields = [...new FormData(typed("journal-filters", HTMLFormElement))];
  const filters = Object.fromEntries(fields.map(([name, value]) => [name, String(value).trim()]));
  filters.member = filters.member.replace(/^[#@]/, "");
  for (const name of ["since", "until"]) filters[name] &&= new Date(filters[name]).toISOString();
  return getNamed("/journal", { ...filters, order: "desc", limit: 50, cursor }, signal);
}

/** @param {Action} action */
function row({ id, requested, summary, kind, room, by, status, reason }) {
  return h(
    "tr",
    { "data-key": id },
    h("td", { class: "muted" }, timeTag(requested.time)),
    h(
      "td",
      {},
      h(
        "button",
        { type: "button", class: "link", "aria-haspopup": "dialog", click: () => explain(id) },
        named(summary),
      ),
    ),
    h("td", {}, h("code", {}, kind)),
    h("td", {}, room),
    h("td", {}, author(by)),
    h("td", {}, badge(words(status), tones[status]), reason && h("small", {}, ` ${words(reason)}`)),
  );
}

export function startJournal() {
  const journal = listing("journal", read, row, "No action matches.");
  const open = () => state.page === "journal" && !!state.session;
  $("journal-status").append(...Object.keys(tones).map((value) => h("option", { value }, words(value))));
  $("journal-filters").addEventListener("change", journal.reload);
  onSubmit("journal-filters", journal.reload);
  whenChanged(open, () => open() && journal.reload());
  onResync(() => open() && journal.freshen());
  onEvent(({ type }) => open() && type.startsWith("action.") && journal.freshen());
  watch(() => {
    const rooms = [{ key: "", name: "All" }, ...(state.status?.rooms ?? [])];
    patchList(
      $("journal-room"),
      rooms.map(({ key, name }) => h("option", { value: key, "data-key": key }, name || key)),
    );
  });
}

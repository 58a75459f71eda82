// The journal: one row for each command, and for what happened without one.

import { addressOf, setQuery } from "../address.js";
import { messageOf } from "../api.js";
import { $, h, patch, say } from "../dom.js";
import { learnNames } from "../names.js";
import { fullName, state, whenChanged } from "../state.js";
import { count, fieldTime } from "../words.js";
import { exportRows } from "./export.js";
import { listing } from "./listing.js";
import { outcomes } from "./rows.js";

const kinds = {
  "": "Everything",
  command: "Commands",
  rule: "Rules",
  move: "Moves",
  presence: "Comings and goings",
  kick: "Kicks and bans",
  room: "The room itself",
  other: "The rest",
};

/**
 * @param {string} name
 * @param {string[][]} options Each is a value and its words.
 */
const select = (name, options) =>
  h("select", { name }, ...options.map(([value, text]) => h("option", { value }, text)));

/** Each field's name is its key in the address. */
const fields = {
  Search: h("input", {
    name: "search",
    type: "search",
    maxlength: 60,
    placeholder: "A name or a word",
  }),
  Show: select("about", Object.entries(kinds)),
  Outcome: select("outcome", [["", "Any"], ...Object.keys(outcomes).map((outcome) => [outcome, outcome])]),
  In: select("rooms", [
    ["", "This room"],
    ["all", "All rooms"],
  ]),
  From: h("input", { name: "since", type: "datetime-local" }),
  Until: h("input", { name: "until", type: "datetime-local" }),
};

const chosen = h("p", { id: "journal-chosen", class: "row" });
const saved = h("span", { id: "journal-saved", class: "muted", role: "status" });
const save = h("button", { type: "button", id: "journal-export", click: saveFile }, "Export CSV");

const isOpen = () => state.page === "journal" && !!state.session;
const isFiltered = () => Object.values(state.query).some(Boolean);

/** Returns the query of /activity that the address stands for. */
function filter() {
  const { search = "", about, outcome, member, since, until, rooms } = state.query;
  const room = rooms === "all" ? "" : state.room;
  const all = { search: search.replace(/^[\s,]+/, ""), about, outcome, member, since, until, room };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value));
}

/** @param {HTMLInputElement | HTMLSelectElement} field */
function apply({ name, type, value }) {
  setQuery({ [name]: value && type === "datetime-local" ? new Date(value).toISOString() : value.trim() });
}

async function drawFilters() {
  if (!isOpen()) return;
  for (const field of Object.values(fields)) {
    let value = state.query[field.name] ?? "";
    if (field.type === "datetime-local") value = Number.isNaN(Date.parse(value)) ? "" : fieldTime(value).slice(0, 16);
    // Setting a time anew would drop the digits that are being typed.
    if (field.value !== value) field.value = value;
  }
  say(saved, "");
  chosen.hidden = !isFiltered();
  if (Number(state.query.member)) await learnNames([Number(state.query.member)]);
  const { member } = state.query;
  patch(chosen, [
    ...(Number(member) ? [h("span", { class: "badge busy" }, `Only ${fullName(Number(member))}`)] : []),
    h("a", { href: addressOf({}) }, "Clear the filters"),
  ]);
}

async function saveFile() {
  save.disabled = true;
  say(saved, "Collecting the rows…");
  try {
    const { rows, whole } = await exportRows(filter());
    say(
      saved,
      whole ? `Saved ${count(rows, "row")}.` : `Saved the newest ${count(rows, "row")}. Set Until for older ones.`,
    );
  } catch (error) {
    say(saved, `Nothing was saved. ${messageOf(error)}`);
  }
  save.disabled = false;
}

export function startJournal() {
  const labels = Object.entries(fields).map(([label, field]) => {
    field.addEventListener("change", () => apply(field));
    return h("label", { class: "field" }, label, field);
  });
  // The cross that empties a search field fires no change.
  fields.Search.addEventListener("input", () => fields.Search.value || apply(fields.Search));
  $("page-journal").append(
    h("div", { class: "row" }, h("h2", { class: "grow" }, "Journal"), saved, save),
    h("div", { class: "filters", role: "search" }, ...labels),
    chosen,
    listing({
      id: "journal",
      size: 50,
      filter: () => (isOpen() ? filter() : null),
      none: () => (isFiltered() ? "Nothing matches these filters." : "Nothing has happened here yet."),
    }),
  );
  whenChanged(() => isOpen() && state.query, drawFilters);
}

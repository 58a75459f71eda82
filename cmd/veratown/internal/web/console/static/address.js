// The address holds the view, so that a reload, Back and a shared link all keep it:
// #build/plaza/rules/trap, or #journal/plaza?member=12.

import { state, update, watch } from "./state.js";

/** @typedef {{ page: string, room: string, path: string[], query: Record<string, string> }} View */

export const pages = ["map", "build", "games", "members", "journal", "balances", "health", "movement"];

/** @type {((next: View | null) => string | false)[]} */
const guards = [];
/** The address of the view on show. */
let current = "";

/**
 * Returns a view's address, for a link. The page and the room default to those on show.
 * @param {Partial<View>} view Empty values of its query are left out.
 */
export function addressOf({ page = state.page, room = state.room, path = [], query = {} }) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return `#${[page, room, ...path].map(encodeURIComponent).join("/")}${search.size ? `?${search}` : ""}`;
}

/**
 * Shows a view.
 * @param {Partial<View>} view
 * @param {"pushState" | "replaceState"} how With replaceState, Back skips the view that is left.
 */
export function go(view, how = "pushState") {
  if (addressOf(view) === location.hash) return;
  history[how](null, "", addressOf(view));
  readAddress();
}

/**
 * Changes some values of the query, and keeps the rest of the view.
 * @param {Record<string, string>} changes
 * @param {Parameters<typeof go>[1]} [how]
 */
export const setQuery = (changes, how) => go({ path: state.path, query: { ...state.query, ...changes } }, how);

/**
 * Protects unsaved work. Before each change of view, ask may return a question that the user must confirm.
 * @param {(typeof guards)[number]} ask It gets null if the tab is closing.
 */
export const guard = (ask) => guards.push(ask);

/** @returns {View} */
function viewInAddress() {
  const { pathname, searchParams } = new URL(`view:/${location.hash.slice(1)}`);
  const [page, room, ...path] = pathname.slice(1).split("/").map(decode);
  const keys = state.status?.rooms.map((r) => r.key) ?? [];
  return {
    page: pages.includes(page) ? page : "map",
    room: [room, state.room].find((key) => keys.includes(key)) ?? keys[0] ?? "",
    path,
    query: Object.fromEntries(searchParams),
  };
}

/**
 * Decodes a part of the path. Unlike decodeURIComponent, it takes a stray "%" as it is.
 * @param {string} part
 */
const decode = (part) => new URLSearchParams(`part=${part.replace(/[+&]/g, encodeURIComponent)}`).get("part") ?? "";

function readAddress() {
  if (location.hash.startsWith("#token=")) return;
  const view = viewInAddress();
  const address = addressOf(view);
  if (address === current) return;
  const question = guards.map((ask) => ask(view)).find(Boolean);
  if (question && !confirm(question)) return history.pushState(null, "", current);
  current = address;
  update(view);
}

export function startAddress() {
  addEventListener("hashchange", readAddress);
  addEventListener("beforeunload", (event) => guards.some((ask) => ask(null)) && event.preventDefault());
  // The rooms are known only once the bot has answered.
  watch(readAddress);
}

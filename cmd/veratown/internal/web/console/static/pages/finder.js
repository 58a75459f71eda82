// Finding members by name, also those who have left. The address holds what was typed.

import { setQuery } from "../address.js";
import { get } from "../api.js";
import { h, patchList, say } from "../dom.js";
import { setName, state } from "../state.js";
import { hue, initial } from "../words.js";
import { keepCurrent } from "./current.js";

/** @typedef {{ member: number, name: string, room?: string, tile?: [number, number], came?: string }} Visitor */

/** How many members are listed. */
const MOST = 100;

/**
 * Returns the members whom a name or a number fits, the best first.
 * @param {string} typed
 * @param {AbortSignal} signal
 */
export async function findMembers(typed, signal) {
  /** @type {import("../types.js").Page<Visitor>} */
  const { items } = await get("/visitors", { search: typed.replaceAll(",", " ").trim(), limit: MOST }, signal);
  for (const { member, name } of items) setName(member, name);
  // The log may know a number whose name was erased, or never seen.
  const number = Number(/^\s*[#@]?([1-9]\d{0,8})\s*$/.exec(typed)?.[1]);
  return !number || items.some((v) => v.member === number) ? items : [{ member: number, name: "" }, ...items];
}

/** @param {Visitor} visitor */
export const avatar = ({ member, name }) =>
  h("span", { class: `avatar ${hue(member)}`, "aria-hidden": "true" }, initial(name));

/**
 * Returns a search field, and the list of those whom it finds.
 * @param {object} view
 * @param {string} view.page The page that it is on.
 * @param {boolean} view.listsAll Whether it lists members while nothing is typed.
 * @param {(member: number) => string} view.addressOf
 */
export function finder({ page, listsAll, addressOf }) {
  const typed = () => state.query.search ?? "";
  const field = h("input", {
    id: `${page}-search`,
    type: "search",
    maxlength: 60,
    placeholder: "Find by name or number",
    "aria-label": "Find a member",
  });
  field.addEventListener("input", () => setQuery({ search: field.value }, "replaceState"));
  const list = h("ul", { id: `${page}-found`, class: "found" });
  const note = h("p", { class: "muted", role: "status" });

  /** @param {Visitor} visitor */
  function entry(visitor) {
    const where = visitor.room === state.room ? "here" : visitor.room && `in ${visitor.room}`;
    const link = h(
      "a",
      { href: addressOf(visitor.member) },
      avatar(visitor),
      h("span", { class: "grow" }, h("bdi", {}, visitor.name), h("small", {}, ` #${visitor.member}`)),
      where && h("span", { class: "badge good" }, where),
    );
    return h("li", { "data-key": visitor.member }, link);
  }

  const searches = () => listsAll || !!typed().trim();
  keepCurrent({
    subject: () => (state.page === page ? `${state.room}/${typed()}` : ""),
    changedBy: ({ type }) => searches() && /^(member\.(joined|left)|room\.exited)/.test(type),
    read: async (signal) => (searches() ? findMembers(typed(), signal) : []),
    draw(found, error) {
      if (field.value !== typed()) field.value = typed();
      if (!found) return say(note, error);
      const first = typed() ? found : [...found].sort((a, b) => Number(!a.room) - Number(!b.room));
      patchList(list, first.map(entry));
      const none = searches() && found.length === 0 && "The bot has seen nobody of that name.";
      say(note, error || none || (found.length >= MOST ? "There are more. Type a name to find them." : ""));
    },
  });
  return h("div", { class: "stack", role: "search" }, field, list, note);
}

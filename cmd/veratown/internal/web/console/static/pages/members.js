// A page for each member: where they are, their moves, their credits and their variables.

import { addressOf } from "../address.js";
import { give } from "../commands.js";
import { $, h, patch, say } from "../dom.js";
import { same } from "../map/tiles.js";
import { state, watch } from "../state.js";
import { badge } from "../words.js";
import { creditList } from "./credits.js";
import { keepCurrent } from "./current.js";
import { avatar, finder, findMembers } from "./finder.js";
import { listing } from "./listing.js";

/** @import { Visitor } from "./finder.js" */

const day = new Intl.DateTimeFormat(undefined, { dateStyle: "long", timeZone: "UTC" });

/** The number of the member on show, as the address has it, or "". */
const whose = () => (state.page === "members" ? (state.path[0] ?? "") : "");
const subject = () => whose() && `${state.room}/${whose()}`;
const errorLine = () => h("p", { class: "error", role: "alert" });

/**
 * @param {string} title
 * @param {import("../dom.js").Child[]} children
 */
const card = (title, ...children) => h("section", { class: "card stack" }, h("h2", {}, title), ...children);

/**
 * Says where a member is. The room on show is followed live, and the others as the log has them.
 * @param {Visitor} visitor
 */
function whereabouts({ member, room: key, tile, came }) {
  const room = state.live?.room;
  const here = room?.members.find((m) => m.number === member);
  if (room && here) {
    const at = here.tile;
    if (!at) return `In ${room.name}, on no tile that the bot has seen.`;
    const places = room.locations.filter((place) => place.tiles.some((t) => same(t, at))).map((place) => place.name);
    const goal = room.routes.find((route) => route.member === member)?.goal;
    return `In ${room.name}, at ${at}${places.length > 0 ? ` (${places.join(", ")})` : ""}${goal ? `, being moved to ${goal}` : ""}.`;
  }
  const other = state.status?.rooms.find((r) => r.key === key && key !== state.room);
  if (other) return `In ${other.name || other.key}${tile ? `, at ${tile}` : ""}.`;
  if (!room) return "";
  const last = came ? `They last came in on ${day.format(new Date(came))}.` : "The bot knows no name for this number.";
  return `${room.in_room ? "Not here now." : "The bot is out of the room, and can't see who is there."} ${last}`;
}

function whoCard() {
  /** @type {Visitor | null} */
  let visitor = null;
  const [head, trouble] = [h("div", { id: "member-head", class: "row" }), errorLine()];
  function draw() {
    if (!visitor || !whose()) return head.replaceChildren();
    const { member, name } = visitor;
    const here = state.live?.room.members.find((m) => m.number === member);
    const query = { member: String(member) };
    const title = h(
      "h2",
      {},
      h("bdi", {}, name),
      h("small", {}, ` #${member} `),
      here?.admin && badge("admin", "busy"),
    );
    patch(head, [
      avatar(visitor),
      h("div", { class: "grow" }, title, h("p", { id: "member-where" }, whereabouts(visitor))),
      h("a", { href: addressOf({ page: "map", query }), hidden: !here }, "On the map"),
      h("a", { href: addressOf({ page: "journal", query }) }, "In the journal"),
    ]);
  }
  keepCurrent({
    subject,
    changedBy: ({ type, room, data }) =>
      type === "room.exited" ||
      (String(data.member) === whose() &&
        type.startsWith("member.") &&
        (type !== "member.moved" || room !== state.room)),
    async read(signal) {
      const typed = whose();
      const found = (await findMembers(typed, signal)).find((v) => String(v.member) === typed);
      if (!found) throw new Error(`“${typed}” is not a member's number.`);
      return found;
    },
    draw(answer, error) {
      visitor = answer;
      say(trouble, error);
      draw();
    },
  });
  watch(() => whose() && draw());
  return h("section", { class: "card stack wide" }, head, trouble);
}

function creditsCard() {
  const [credits, trouble] = [creditList("member-credits", () => reload()), errorLine()];
  /** @type {() => Promise<void>} */
  const reload = keepCurrent({
    subject,
    changedBy: ({ type }) => type === "wallet.moved",
    read: (signal) => credits.read(whose(), signal),
    draw(account, error) {
      say(trouble, error);
      credits.draw(account);
    },
  });
  return card("Credits", trouble, credits.element);
}

function variablesCard() {
  const [list, note] = [h("dl", { id: "member-variables" }), h("p", { id: "member-variables-note", class: "muted" })];
  const mayRead = () => state.session?.role === "admin";
  keepCurrent({
    subject: () => subject() && `${subject()}/${mayRead()}`,
    changedBy: ({ type, room }) => room === state.room && type.startsWith("variable."),
    /** @returns {Promise<{ key: string, value: string }[]>} */
    read: async () => (mayRead() ? (await give("var of", { member: Number(whose()) })).result.values : []),
    draw(values, error) {
      const pairs = values?.flatMap(({ key, value }) => [h("dt", {}, key), h("dd", {}, value || "empty")]);
      patch(list, pairs ?? []);
      const none = mayRead()
        ? "This room keeps no variable for each member."
        : "Only a full token sees them, since games keep secrets in them.";
      say(note, error || (values?.length === 0 ? none : ""));
    },
  });
  return card("Variables", list, note);
}

function movesCard() {
  return card(
    "Moves",
    listing({
      id: "member-moves",
      size: 15,
      filter: () => (whose() ? { member: whose(), about: "move", room: state.room } : null),
      none: () => "They have never moved in this room.",
    }),
  );
}

export function startMembers() {
  const addressFor = (/** @type {number} */ member) => addressOf({ path: [String(member)], query: state.query });
  const hint = h(
    "p",
    { id: "member-hint", class: "card muted" },
    "Pick a member to see where they are, their moves, their credits and their variables.",
  );
  const back = h("a", { id: "member-back", class: "wide" }, "‹ All members");
  const member = h(
    "div",
    { id: "member" },
    back,
    whoCard(),
    movesCard(),
    h("div", { class: "stack" }, variablesCard(), creditsCard()),
  );
  $("page-members").append(
    card("Members", finder({ page: "members", listsAll: true, addressOf: addressFor })),
    hint,
    member,
  );
  watch(() => {
    if (state.page !== "members") return;
    [member.hidden, hint.hidden] = [!whose(), !!whose()];
    back.href = addressOf({ query: state.query });
  });
}

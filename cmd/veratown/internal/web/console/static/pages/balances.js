// Everyone's credits, and one member's history. Both are read as of one position.

import { addressOf } from "../address.js";
import { $, h, patchList, say } from "../dom.js";
import { getNamed } from "../names.js";
import { fullName, state } from "../state.js";
import { creditList } from "./credits.js";
import { keepCurrent } from "./current.js";
import { finder } from "./finder.js";

/** @import { Account } from "./credits.js" */
/** @typedef {{ member: number, available: number, reserved: number }} Balance */
/** @typedef {{ position: number, items: Balance[], next?: string }} Balances */

/** How many pages of balances are on show. */
let pages = 1;
let reload = async () => {};

const credits = creditList("history", () => reload());
const title = h("h2", { id: "wallet-title", class: "grow", tabindex: -1 });
const pageLink = h("a", {}, "Their page");
const hint = h("p", { class: "muted" }, "Pick a member to see what they paid and got.");
const trouble = h("p", { id: "balances-error", class: "error", role: "alert" });
const rows = h("tbody", { id: "balances" });
const heads = ["Member", "Available", "Set aside"].map((text) => h("th", {}, text));
const table = h("table", { class: "figures" }, h("thead", {}, h("tr", {}, ...heads)), rows);
const note = h("p", { class: "muted" });
const more = h("button", { type: "button", id: "balances-more", hidden: true, click: showMore }, "Show more");

const whose = () => state.query.member ?? "";
const addressFor = (/** @type {number} */ member) => addressOf({ query: { member: String(member) } });

function showMore() {
  pages++;
  reload();
}

/** @param {AbortSignal} signal */
async function read(signal) {
  const account = whose() ? await credits.read(whose(), signal) : null;
  /** @type {Balances} */
  const all = await getNamed("/balances", { at: account?.position }, signal);
  for (let i = 1; i < pages && all.next; i++) {
    /** @type {Balances} */
    const { items, next } = await getNamed("/balances", { at: all.position, cursor: all.next }, signal);
    Object.assign(all, { items: [...all.items, ...items], next });
  }
  return { account, all };
}

/** @param {Balance} balance */
const row = ({ member, available, reserved }) =>
  h(
    "tr",
    { "data-key": member, "aria-current": String(member) === whose() && "true" },
    h("td", {}, h("a", { href: addressFor(member) }, fullName(member))),
    h("td", {}, available.toLocaleString()),
    h("td", {}, reserved.toLocaleString()),
  );

/**
 * @param {{ account: Account | null, all: Balances } | null} answer
 * @param {string} error
 */
function draw(answer, error) {
  const account = answer?.account;
  const picked = account && pageLink.hidden;
  say(trouble, error);
  say(title, account ? fullName(account.member) : "History");
  credits.draw(account);
  hint.hidden = !!whose();
  pageLink.hidden = !account;
  pageLink.href = addressOf({ page: "members", path: [whose()] });
  // On a phone the history is below the table.
  if (picked && !document.activeElement?.matches("input")) title.focus();
  if (!answer) return;
  patchList(rows, answer.all.items.map(row));
  table.hidden = answer.all.items.length === 0;
  say(note, table.hidden ? "Nobody has credits yet. Members collect theirs with !credits daily." : "");
  more.hidden = !answer.all.next;
}

export function startBalances() {
  $("page-balances").append(
    h(
      "div",
      { class: "card stack" },
      h("h2", {}, "Balances"),
      finder({ page: "balances", listsAll: false, addressOf: addressFor }),
      trouble,
      table,
      note,
      h("div", {}, more),
    ),
    h("div", { class: "card stack" }, h("div", { class: "row" }, title, pageLink), hint, credits.element),
  );
  reload = keepCurrent({
    subject: () => (state.page === "balances" ? `${state.room}/${whose()}` : ""),
    changedBy: ({ type }) => type === "wallet.moved",
    read,
    draw,
  });
}

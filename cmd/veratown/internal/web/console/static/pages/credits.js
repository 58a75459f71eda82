// One member's credits: what they have, and one line for each thing that they paid or got.

import { h, patch, patchList, say } from "../dom.js";
import { getNamed } from "../names.js";
import { author, named, timeTag } from "../words.js";
import { explain } from "./explain.js";

/**
 * @typedef {{ position: number, time: string, kind: string, text: string, memo?: string, reservation?: string,
 *   available_change: number, reserved_change: number }} Move
 * @typedef {{ member: number, position: number, available: number, reserved: number,
 *   history: import("../types.js").Page<Move> }} Account
 * @typedef {{ position: number, time: string, what: string, note: string, change: number, left: number }} Line
 */

/** How many more moves each "Show older" reads. */
const PAGE = 30;

/**
 * Says what a move was for, and how it went.
 * @param {Move} move
 */
function wordsFor({ kind, text, memo = "", available_change: back, reserved_change }) {
  const what = memo.charAt(0).toUpperCase() + memo.slice(1);
  const stake = Math.abs(reserved_change).toLocaleString();
  if (kind === "reserve") return { what: what || "A payment", note: "set aside until it ends" };
  if (kind === "refund") return { what: what || "A payment", note: `called off, and ${stake} given back` };
  if (kind === "transfer") return { what: text, note: "" };
  const verb = { grant: "Granted", forfeit: "Taken" }[kind] ?? "Charged";
  const purpose = memo.startsWith("by ") ? `${verb} by ${author(memo.slice("by ".length))}` : what || verb;
  if (kind !== "settle") return { what: purpose, note: "" };
  return { what: purpose, note: back > 0 ? `paid ${stake}, got ${back.toLocaleString()}` : `paid ${stake}` };
}

/**
 * Returns an account's lines, newest first. Credits that were set aside have one only until they are paid or given back.
 * @param {Account} account
 */
function linesOf({ available, history }) {
  const ended = new Set();
  /** @type {Line[]} */
  const lines = [];
  let left = available;
  for (const move of history.items) {
    const { position, time, kind, reservation, available_change, reserved_change } = move;
    if (kind === "reserve" && ended.delete(reservation)) continue;
    if (kind === "settle" || kind === "refund") ended.add(reservation);
    const change = kind === "reserve" ? available_change : available_change + reserved_change;
    lines.push({ position, time, ...wordsFor(move), change, left });
    left -= change;
  }
  return lines;
}

/** @param {Line} line */
function drawLine({ position, time, what, note, change, left }) {
  const click = () => explain(position);
  return h(
    "li",
    { "data-key": position },
    h(
      "span",
      { class: "grow" },
      h("button", { type: "button", class: "link", "aria-haspopup": "dialog", click }, named(what)),
      h("small", {}, timeTag(time), note && ` · ${note}`),
    ),
    h(
      "span",
      { class: `change ${change > 0 ? "good" : change < 0 ? "bad" : ""}` },
      change.toLocaleString(undefined, { signDisplay: "exceptZero" }),
      h("small", {}, `${left.toLocaleString()} after`),
    ),
  );
}

/**
 * @param {string} id The list's. Those of its other parts begin with it.
 * @param {() => unknown} reload It is called when more is to be read.
 */
export function creditList(id, reload) {
  let wanted = PAGE;
  const total = h("p", { id: `${id}-total`, class: "total" });
  const list = h("ol", { id, class: "list credits" });
  const note = h("p", { class: "muted" });
  const more = h("button", { type: "button", id: `${id}-more`, hidden: true }, "Show older");
  more.addEventListener("click", () => {
    wanted += PAGE;
    reload();
  });
  return {
    element: h("div", { class: "stack" }, total, list, note, h("div", {}, more)),

    /**
     * Reads all that is on show anew, as of one position.
     * @param {string} member
     * @param {AbortSignal} signal
     */
    async read(member, signal) {
      /** @type {(query: object) => Promise<Account>} */
      const page = (query) => getNamed(`/balances/${encodeURIComponent(member)}`, { ...query }, signal);
      const account = await page({ limit: Math.min(wanted, 1000) });
      for (const { history } = account; history.next && history.items.length < wanted; ) {
        const older = await page({ limit: Math.min(wanted - history.items.length, 1000), cursor: history.next });
        history.items.push(...older.history.items);
        history.next = older.history.next;
      }
      return account;
    },

    /** @param {Account | null | undefined} account */
    draw(account) {
      if (!account) wanted = PAGE;
      const aside = account?.reserved ? `, and ${account.reserved.toLocaleString()} set aside` : "";
      patch(
        total,
        account ? [h("strong", {}, account.available.toLocaleString()), h("span", {}, ` available${aside}`)] : [],
      );
      patchList(list, account ? linesOf(account).map(drawLine) : []);
      say(note, account?.history.items.length === 0 ? "They have never had credits." : "");
      more.hidden = !account?.history.next;
    },
  };
}

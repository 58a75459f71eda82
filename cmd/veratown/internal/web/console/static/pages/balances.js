// Everyone's credits, and one member's history.

import { $, h, input, onSubmit, say } from "../dom.js";
import { getNamed } from "../names.js";
import { fullName, state, whenChanged } from "../state.js";
import { onEvent, onResync } from "../stream.js";
import { named, timeTag } from "../words.js";
import { explain } from "./explain.js";
import { listing } from "./listing.js";

/** @import { Balance, Entry, Page } from "../types.js" */

/** Whose history is on show, as it was typed. */
let whose = "";

/**
 * @param {string | undefined} cursor
 * @param {AbortSignal} signal
 */
async function readHistory(cursor, signal) {
  /** @type {Balance & { history: Page<Entry> }} */
  const account = await getNamed(`/balances/${encodeURIComponent(whose)}`, { limit: 50, cursor }, signal);
  say($("wallet-title"), `${fullName(account.member)}: ${account.available.toLocaleString()} available`);
  return account.history;
}

/** @param {Entry} entry */
function entryRow({ position, time, text, available_change: change, available }) {
  const click = () => explain(position);
  return h(
    "li",
    { "data-key": position },
    h(
      "span",
      { class: "grow" },
      h("button", { type: "button", class: "link", "aria-haspopup": "dialog", click }, named(text)),
      timeTag(time),
    ),
    h(
      "span",
      { class: `change ${change > 0 ? "good" : change < 0 ? "bad" : ""}` },
      change.toLocaleString(undefined, { signDisplay: "exceptZero" }),
      h("small", {}, `= ${available.toLocaleString()}`),
    ),
  );
}

export function startBalances() {
  const history = listing("history", readHistory, entryRow, "No credits have moved.");
  const show = (/** @type {string} */ member) => {
    whose = member;
    say($("wallet-title"), "History");
    $("wallet-title").focus();
    history.reload();
  };
  const balances = listing(
    "balances",
    (cursor, signal) => getNamed("/balances", { cursor }, signal),
    (/** @type {Balance} */ { member, available, reserved }) =>
      h(
        "tr",
        { "data-key": member },
        h(
          "td",
          {},
          h("button", { type: "button", class: "link", click: () => show(String(member)) }, fullName(member)),
        ),
        h("td", {}, available.toLocaleString()),
        h("td", {}, reserved.toLocaleString()),
      ),
    "Nobody has credits yet.",
  );

  const open = () => state.page === "balances" && !!state.session;
  const freshen = () => {
    if (!open()) return;
    balances.freshen();
    if (whose) history.freshen();
  };
  onSubmit("wallet-form", () => show(input("wallet-member").value.trim().replace(/^[#@]/, "")));
  whenChanged(open, () => {
    if (!open()) return;
    balances.reload();
    if (whose) history.reload();
  });
  onResync(freshen);
  onEvent(({ type }) => type.startsWith("wallet.") && freshen());
}

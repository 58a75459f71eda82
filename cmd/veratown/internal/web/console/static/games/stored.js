// What a game's script has stored. Only a full token can read it.

import { messageOf } from "../api.js";
import { give } from "../commands.js";
import { h } from "../dom.js";
import { learnNames } from "../names.js";
import { fullName, writable } from "../state.js";
import { count, when } from "../words.js";
import { action, announce } from "./notice.js";
import { part } from "./parts.js";

/** @import { Outcome } from "../types.js" */
/** @typedef {{ state: object, members: Record<string, unknown>, timers: Record<string, { due: string }> | null, pot: number }} Stored */

/** How many entries are listed at a time. */
const PAGE = 100;

/**
 * Shows a value. One that holds others is drawn when it is unfolded.
 * @param {unknown} value
 * @returns {Node | string}
 */
function shownAs(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value === null) return "nothing";
  if (typeof value !== "object") return h("bdi", {}, typeof value === "string" ? `“${value}”` : String(value));
  const entries = Object.entries(value);
  if (entries.length === 0) return "empty";
  if (entries.length <= 4 && entries.every(([, v]) => typeof v !== "object")) return listOf(entries);
  const fold = h("details", {}, h("summary", {}, count(entries.length, "item")));
  fold.addEventListener("toggle", () => fold.append(listOf(entries)), { once: true });
  return fold;
}

/**
 * @param {[string, unknown][]} entries
 * @param {(keys: string[]) => Promise<string[]> | string[]} [labelsOf]
 */
function listOf(entries, labelsOf = (keys) => keys) {
  const list = h("dl", { class: "game-values", "data-empty": "Nothing." });
  let shown = 0;
  async function showMore() {
    const next = entries.slice(shown, shown + PAGE);
    shown += next.length;
    more.hidden = shown === entries.length;
    const labels = await labelsOf(next.map(([key]) => key));
    list.append(...next.flatMap(([, value], i) => [h("dt", {}, labels[i]), h("dd", {}, shownAs(value))]));
  }
  const more = action("Show more", { class: "link" }, showMore);
  showMore();
  return h("div", {}, list, more);
}

/** @param {string[]} numbers */
async function namesOf(numbers) {
  await learnNames(numbers.map(Number));
  return numbers.map((n) => fullName(Number(n)));
}

/** @param {string} key */
export function storedTab(key) {
  const time = h("p", { class: "muted grow", role: "status" }, "Loading…");
  const body = h("div", { id: "game-state", class: "stack" });

  async function read() {
    try {
      const { result } = /** @type {Outcome<Stored>} */ (await give("game state", { key }));
      const timers = Object.entries(result.timers ?? {}).map(([id, { due }]) => h("li", {}, `${id}, at ${when(due)}`));
      time.textContent = `As it was at ${when(Date.now())}. It may hold players' secrets.`;
      body.replaceChildren(
        part("For the game", listOf(Object.entries(result.state))),
        part("For each member", listOf(Object.entries(result.members), namesOf)),
        part("Timers", h("ul", { class: "game-lines", "data-empty": "None." }, ...timers)),
        part("Credits that it holds", result.pot.toLocaleString()),
      );
    } catch (error) {
      time.textContent = messageOf(error);
    }
  }

  async function reset() {
    if (!confirm("Start this game afresh? Its state and its scores will be gone for good.")) return;
    announce("good", (await give("game reset", { key })).text ?? "");
    await read();
  }

  read();
  return h(
    "div",
    { class: "stack" },
    h("div", { class: "row" }, time, action("Read again", {}, read)),
    body,
    writable() && h("div", {}, action("Start afresh…", { class: "danger" }, reset)),
  );
}

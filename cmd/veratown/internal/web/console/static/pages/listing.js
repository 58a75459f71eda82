// A list of the journal's rows. It stays current, or says that it is paused.

import { messageOf } from "../api.js";
import { h, patchList, say } from "../dom.js";
import { getNamed } from "../names.js";
import { newest, throttle } from "../pace.js";
import { state, whenChanged } from "../state.js";
import { onEvent, onResync } from "../stream.js";
import { REFRESH_MS } from "./current.js";
import { explain } from "./explain.js";
import { drawRow } from "./rows.js";

/** @import { Row } from "./rows.js" */
/** @typedef {{ items: Row[], next?: string, settled: number }} Rows */

/** One search makes at most this many requests before it hands back to the user. */
const MAX_REQUESTS = 20;

/**
 * Puts fresh rows, which were read after held.settled, in the place of those that they replace.
 * @param {Rows} held
 * @param {Rows} fresh
 * @param {number} size How many are kept.
 * @returns {Rows}
 */
function merge(held, fresh, size) {
  if (fresh.next) return fresh;
  const items = [...fresh.items, ...held.items.filter((row) => row.position <= held.settled)];
  const next = items.length > size ? items[size - 1].position : Math.min(Number(held.next ?? 0), held.settled + 1);
  return { items: items.slice(0, size), next: next > 1 ? String(next) : undefined, settled: fresh.settled };
}

/**
 * @param {object} view
 * @param {string} view.id The list's. Those of its other parts begin with it.
 * @param {() => Record<string, string> | null} view.filter The query of /activity, or null while the list is hidden.
 * @param {() => string} view.none What to say if no row matches.
 * @param {number} view.size How many rows a page has.
 */
export function listing({ id, filter, none, size }) {
  const nextRequest = newest();
  const wanted = () => (state.session ? filter() : null);
  /** @type {Set<number>} */
  const unfolded = new Set();
  /** @type {Rows | null} All are of the filter on show. */
  let held = null;
  let [paused, searching, missed, error] = [false, false, false, ""];

  const list = h("ol", { id, class: "rows" });
  const pace = h("span", { id: `${id}-pace`, class: "grow", role: "status" });
  const pause = h("button", { type: "button", id: `${id}-pause`, class: "link", click: togglePause });
  const bar = h("div", { class: "row pace" }, pace, pause);
  const trouble = h("p", { id: `${id}-error`, class: "error", role: "alert" });
  const note = h("p", { id: `${id}-note`, class: "muted", role: "status" });
  const more = h("button", { type: "button", id: `${id}-more`, click: () => searching || search() });

  function draw() {
    const rows = held?.items ?? [];
    const controls = (/** @type {number} */ position) => ({
      unfolded: unfolded.has(position),
      explain: () => explain(position),
      toggle() {
        if (!unfolded.delete(position)) unfolded.add(position);
        draw();
      },
    });
    patchList(
      list,
      rows.map((row) => drawRow(row, controls(row.position))),
    );
    bar.hidden = rows.length === 0;
    bar.classList.toggle("warn", paused);
    say(pace, paused ? "Paused: what happens now is not shown." : "Newest first. A row opens the map.");
    say(pause, paused ? "Back to the newest" : "Pause");
    say(trouble, error);
    const empty = held?.next ? "Nothing in the latest part of the log." : none();
    say(note, searching ? "Searching…" : held && rows.length === 0 ? empty : "");
    say(more, rows.length > 0 ? "Show older" : "Search further back");
    more.hidden = !held?.next;
    more.ariaDisabled = String(searching);
  }

  /**
   * Draws what a reading comes to, unless a later one has begun.
   * @param {(read: (query: object) => Promise<Rows>) => Promise<void>} reading
   */
  async function attempt(reading) {
    const [signal, query] = [nextRequest(), wanted()];
    if (!query) return;
    try {
      await reading(async (part) => {
        /** @type {Rows} */
        const page = await getNamed("/activity", { ...query, ...part }, signal);
        signal.throwIfAborted();
        return page;
      });
      error = "";
    } catch (cause) {
      error = signal.aborted ? error : messageOf(cause);
    }
    if (signal.aborted) return;
    searching = false;
    draw();
    if (missed) refresh();
  }

  /** Reads the first page, or else the next. */
  function search() {
    const had = held?.items.length ?? 0;
    const goal = had < size ? size : had + size;
    [searching, paused] = [true, paused || goal > size];
    return attempt(async (read) => {
      for (let i = 0; i < MAX_REQUESTS && (!held || (held.next && held.items.length < goal)); i++) {
        draw();
        const page = await read({ cursor: held?.next, limit: goal - (held?.items.length ?? 0) });
        held = held ? { ...held, items: [...held.items, ...page.items], next: page.next } : page;
      }
    });
  }

  const refresh = throttle(REFRESH_MS, async () => {
    missed = searching;
    if (paused || searching || !wanted()) return;
    await attempt(async (read) => {
      const fresh = await read({ after: held?.settled, limit: size });
      held = held ? merge(held, fresh, size) : fresh;
    });
  });

  function startOver() {
    [held, paused, error] = [null, false, ""];
    unfolded.clear();
    list.replaceChildren();
    search();
  }

  function togglePause() {
    if (paused) return startOver();
    paused = true;
    draw();
  }

  whenChanged(() => JSON.stringify(wanted()), startOver);
  onResync(refresh);
  onEvent(() => wanted() && refresh());
  return h("div", { class: "stack" }, bar, trouble, list, note, h("div", {}, more));
}

// A list that the API gives a page at a time.

import { messageOf } from "../api.js";
import { $, patchList, say } from "../dom.js";
import { newest, throttle } from "../pace.js";

/** @import { Page } from "../types.js" */

/** One search reads at most this many empty stretches before it hands back to the user. */
const MAX_EMPTY_PAGES = 10;

/**
 * Fills the element id, and those named id-error, id-count and id-more.
 * @template T
 * @param {string} id
 * @param {(cursor: string | undefined, signal: AbortSignal) => Promise<Page<T>>} read
 * @param {(item: T) => Element} row It needs a data-key.
 * @param {string} none What to say if there are no items.
 */
export function listing(id, read, row, none) {
  const nextRequest = newest();
  /** @type {Page<T>} */
  let held = { items: [] };
  let extended = false;

  /** @param {boolean} extend */
  async function load(extend) {
    const signal = nextRequest();
    extended = extend;
    try {
      let page = await read(extend ? held.next : undefined, signal);
      for (let i = 0; i < MAX_EMPTY_PAGES && page.items.length === 0 && page.next; i++)
        page = await read(page.next, signal);
      held = { items: extend ? [...held.items, ...page.items] : page.items, next: page.next };
      say($(`${id}-error`), "");
      say($(`${id}-count`), held.items.length > 0 ? "" : held.next ? "Nothing so far." : none);
    } catch (error) {
      if (signal.aborted) return;
      if (!extend) held = { items: [] };
      say($(`${id}-error`), messageOf(error));
      say($(`${id}-count`), "");
    }
    patchList($(id), held.items.map(row));
    $(`${id}-more`).hidden = !held.next;
  }

  $(`${id}-more`).addEventListener("click", () => load(true));
  return {
    /** Starts over, from the first page. */
    reload: () => load(false),
    /** Shows what is new, unless the user has paged on and would lose their place. */
    freshen: throttle(1500, async () => extended || load(false)),
  };
}

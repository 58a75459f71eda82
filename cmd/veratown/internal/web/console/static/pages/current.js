// Keeping what a page has read up to date.

import { messageOf } from "../api.js";
import { newest, throttle } from "../pace.js";
import { state, whenChanged } from "../state.js";
import { onEvent, onResync } from "../stream.js";

/** @import { LogEvent } from "../types.js" */

/** The shortest time between two readings that events set off. */
export const REFRESH_MS = 1000;

/**
 * Reads something whenever it may have changed. Each reading is drawn whole, so no two are ever mixed.
 * @template T
 * @param {object} view
 * @param {() => string} view.subject What is on show, or "" if nothing is.
 * @param {(event: LogEvent) => boolean} view.changedBy
 * @param {(signal: AbortSignal) => Promise<T>} view.read
 * @param {(answer: T | null, error: string) => void} view.draw The answer is null until a new subject has been read.
 * @returns {() => Promise<void>} It reads again now.
 */
export function keepCurrent({ subject, changedBy, read, draw }) {
  const nextRequest = newest();
  const shown = () => (state.session ? subject() : "");
  /** @type {T | null} */
  let held = null;

  async function load() {
    const signal = nextRequest();
    if (!shown()) return;
    try {
      const answer = await read(signal);
      signal.throwIfAborted();
      held = answer;
      draw(held, "");
    } catch (error) {
      if (!signal.aborted) draw(held, messageOf(error));
    }
  }

  const refresh = throttle(REFRESH_MS, load);
  whenChanged(shown, () => {
    held = null;
    draw(null, "");
    load();
  });
  onResync(() => shown() && refresh());
  onEvent((event) => shown() && changedBy(event) && refresh());
  return load;
}

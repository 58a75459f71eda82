// Keeping the page's requests few, and their answers in order.

/** @param {number} ms */
export const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Returns a function that runs work at once, or, if it is running or ran in the
 * last ms, once more after that. Runs never overlap.
 * @param {number} ms
 * @param {() => Promise<unknown>} work It handles its own errors.
 */
export function throttle(ms, work) {
  let busy = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
        await delay(ms);
      }
    } finally {
      busy = false;
    }
  };
}

/** Hands out signals, each of which aborts the one before: only the newest request counts. */
export function newest() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

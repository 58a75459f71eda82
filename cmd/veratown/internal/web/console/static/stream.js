// Following the log. EventSource cannot send a token in a header, so this reads with fetch.

import { get, send } from "./api.js";
import { delay, throttle } from "./pace.js";
import { state, update } from "./state.js";

/** @import { LogEvent, Status } from "./types.js" */

const CHECK_MS = 3000;
const MAX_RETRY_MS = 5000;
const BATCH_MS = 150;

/** @type {((event: LogEvent) => void)[]} */
const listeners = [];
/** @type {(() => void)[]} */
const reloaders = [];

/** @param {(event: LogEvent) => void} listener */
export const onEvent = (listener) => listeners.push(listener);

/** @param {() => void} reload It is called whenever the stream opens again, since events may have been missed. */
export const onResync = (reload) => reloaders.push(reload);

/** The last position that has arrived, or null to start from the log's head. */
let cursor = /** @type {number | null} */ (null);

/**
 * Follows the log until signal aborts, and keeps state.link and state.status true.
 * @param {AbortSignal} signal
 */
export async function follow(signal) {
  let retry = 250;
  cursor = null;
  while (!signal.aborted) {
    const attempt = new AbortController();
    const ended = AbortSignal.any([signal, attempt.signal]);
    // A page that is kept for Back would hold its stream, and a browser has only six connections to the bot.
    addEventListener("pagehide", () => attempt.abort(), { signal: ended });
    try {
      // The first status sets off the page's readings. The stream starts before them, so they need no repeat.
      const first = !state.status;
      const { log } = await checkStatus(ended);
      if (cursor === null || cursor > log.head) cursor = log.head;
      const response = await send("/stream", { headers: { "Last-Event-ID": String(cursor) }, signal: ended });
      retry = 250;
      update({ link: "open", head: log.head, heard: Date.now() });
      if (!first) for (const reload of reloaders) reload();
      await Promise.race([read(response), supervise(ended)]);
      update({ link: "behind" });
    } catch {
      if (!signal.aborted) update({ link: "lost" });
    }
    attempt.abort();
    await delay(retry);
    retry = Math.min(retry * 2, MAX_RETRY_MS);
  }
}

/** @param {AbortSignal} signal */
async function checkStatus(signal) {
  /** @type {Status} */
  const status = await get("/status", {}, AbortSignal.any([signal, AbortSignal.timeout(2 * CHECK_MS)]));
  update({ status });
  return status;
}

/**
 * Returns when the stream has stalled, which a proxy can cause without closing
 * it: it has yet to bring what the log already held at the check before.
 * @param {AbortSignal} signal
 */
async function supervise(signal) {
  for (let owed = 0; ; ) {
    await delay(CHECK_MS);
    signal.throwIfAborted();
    if ((cursor ?? 0) < owed) {
      cursor = null;
      return;
    }
    owed = (await checkStatus(signal)).log.head;
    update({ heard: Date.now() });
  }
}

/**
 * Hands on events until the bot asks for a resync, and throws if the stream ends otherwise.
 * @param {Response} response
 */
async function read(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const chunk = await reader?.read();
    if (!chunk || chunk.done) throw new Error("the stream ended");
    const messages = (rest + chunk.value).split("\n\n");
    rest = messages.pop() ?? "";
    for (const message of messages) {
      if (/^event: ?stream\.resync_required$/m.test(message)) {
        cursor = null;
        return;
      }
      // The dot would stop at U+2028, which JSON may hold.
      const data = /(?:^|\n)data:([^\n]*)/.exec(message)?.[1];
      if (!data) continue;
      /** @type {LogEvent} */
      const event = JSON.parse(data);
      cursor = event.position;
      arrived.push(event);
    }
    if (arrived.length > 0) handOn();
  }
}

/** @type {LogEvent[]} */
const arrived = [];

/** A busy room's events go to the listeners in batches, so that the page is drawn once for each batch. */
const handOn = throttle(BATCH_MS, async () => {
  for (const event of arrived.splice(0)) {
    update({ head: Math.max(state.head, event.position), heard: Date.now() });
    for (const listener of listeners) listener(event);
  }
});

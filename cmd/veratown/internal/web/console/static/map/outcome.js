// The line that says how the last order went. It is wiped once the room has moved on.

import { messageOf } from "../api.js";
import { give } from "../commands.js";
import { $, say } from "../dom.js";
import { picked, state, whenChanged } from "../state.js";
import { named } from "../words.js";

/** How long a message stays if nothing outdates it sooner. */
const LASTS_MS = 12_000;

/** Counts the messages, since a route can end before its order is answered. */
let told = 0;
/** The tile on which the picked member must stand for the message to hold, if it depends on that. */
let holdsAt = "";
let timer = 0;

/**
 * @param {string} text
 * @param {"good" | "warn" | "bad" | ""} tone
 * @param {import("./tiles.js").Tile | null} [at] The message goes when the picked member is anywhere else.
 */
export function tell(text, tone = "", at = null) {
  told++;
  holdsAt = String(at ?? "");
  say($("outcome"), named(text));
  $("outcome").className = `note ${tone}`;
  clearTimeout(timer);
  if (text) timer = setTimeout(() => tell(""), LASTS_MS);
}

/**
 * Sends a request, and tells its result unless there has been newer news. A refusal is always told.
 * @param {() => Promise<string>} request
 * @returns {Promise<boolean>} Whether it was accepted.
 */
export async function order(request) {
  tell("Sending…");
  const [mine, { room }] = [told, state];
  try {
    const text = await request();
    if (told === mine) tell(text);
    return true;
  } catch (error) {
    if (room === state.room) tell(messageOf(error), "bad", picked()?.tile);
    return false;
  }
}

/** @param {Parameters<typeof give>} command */
export const orderCommand = (...command) => order(async () => (await give(...command)).text || "Done.");

export function startOutcome() {
  whenChanged(
    () => [state.room, state.member, !!state.past].join(),
    () => tell(""),
  );
  whenChanged(
    () => state.target,
    () => state.target && tell(""),
  );
  whenChanged(
    () => String(picked()?.tile),
    () => holdsAt && holdsAt !== String(picked()?.tile) && tell(""),
  );
}

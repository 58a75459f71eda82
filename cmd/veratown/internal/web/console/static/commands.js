// Giving the bot's commands.

import { get, roomPath, submit } from "./api.js";
import { state } from "./state.js";

/** @import { Command, Outcome, Page } from "./types.js" */

/**
 * Gives a command in the room on show, and waits for its end. A refusal is thrown as a Problem.
 * @template T
 * @param {string} command A whole line, or with args a command's name.
 * @param {Record<string, unknown>} [args] No value among these can turn into another argument.
 * @returns {Promise<Outcome<T>>}
 */
export async function give(command, args) {
  const { room } = state;
  /** @type {Outcome<T>} */
  let outcome = await submit("POST", roomPath(room, "do"), { command, args });
  while (!outcome.done) outcome = await get(roomPath(room, "do", outcome.id ?? ""), { wait_seconds: 10 });
  return outcome;
}

/** @type {Promise<Page<Command>> | undefined} */
let asked;

/** Returns all the town's commands. They change only with the program, so they are read once. */
export async function allCommands() {
  asked ??= get("/commands");
  try {
    return (await asked).items;
  } catch (error) {
    asked = undefined;
    throw error;
  }
}

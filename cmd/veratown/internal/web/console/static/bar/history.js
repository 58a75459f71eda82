// The commands given in this tab, and how each went. They are kept in memory alone, without their secrets.

import { messageOf } from "../api.js";
import { give } from "../commands.js";
import { state } from "../state.js";
import { harmless } from "./line.js";

/** @import { Command } from "../types.js" */
/**
 * @typedef {{ id: number, room: string, line: string, cut: boolean, status: "running" | "done" | "refused",
 *   text: string }} Given Its line is cut if a part of it may be secret.
 */

const MOST = 50;

/** @type {Given[]} Oldest first. */
export const given = [];
let lastID = 0;

/** Returns the lines that the arrow keys bring back, newest first. */
export const earlier = () => [...new Set(given.map((g) => g.line).reverse())].filter(Boolean);

/**
 * Gives a command, which is among those given from now on, and returns it once it has ended.
 * @param {Command[]} commands
 * @param {string} line
 */
export async function run(commands, line) {
  const kept = (/** @type {boolean} */ accepted) => {
    const part = harmless(commands, line, accepted);
    return { line: part, cut: part !== line };
  };
  /** @type {Given} */
  const entry = { id: ++lastID, room: state.room, ...kept(false), status: "running", text: "" };
  // An answer may quote what was cut, so it stays only until the next command.
  for (const old of given) if (old.cut) old.text = "";
  if (given.push(entry) > MOST) given.shift();
  try {
    const { text } = await give(line);
    Object.assign(entry, kept(true), { status: "done", text: text || "Done." });
  } catch (error) {
    Object.assign(entry, { status: "refused", text: messageOf(error) });
  }
  return entry;
}

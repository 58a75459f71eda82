// Reading what is typed: which command it is, and how much of it may be remembered.

import { state } from "../state.js";

/** @import { Command } from "../types.js" */

/**
 * Returns a line without the "!" or "/bot" that chat needs.
 * @param {string} line
 */
export const bare = (line) => line.replace(/^\s*([/／]bot\s+)?[!！]*/i, "");

/**
 * Returns text in one plain spelling, since the bot takes many.
 * @param {string} text
 */
export const fold = (text) =>
  text
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .toLowerCase();

/**
 * Splits a line at the spaces outside quotes. The last word is the one being typed, and may be empty.
 * @param {string} line
 */
export function wordsOf(line) {
  const words = [...(line.match(/(?:"[^"]*"?|[^\s"])+/g) ?? [])];
  return words.length > 0 && line.endsWith(words[words.length - 1]) ? words : [...words, ""];
}

/**
 * Returns the command with the longest name that the words begin with.
 * @param {Command[]} commands
 * @param {string[]} words
 */
export function commandOf(commands, words) {
  const line = `${words.map((word) => fold(word).replace(/[,.!?]+$/, "")).join(" ")} `;
  return commands.filter((c) => line.startsWith(`${c.name} `)).sort((a, b) => b.name.length - a.name.length)[0];
}

/**
 * Reports whether this token may give a command.
 * @param {Command} command
 */
export const mayGive = (command) => !command.members_only && (command.read_only || state.session?.role === "admin");

/**
 * Returns the part of a line that is sure to hold no secret: all of it, the command's name, or nothing.
 * @param {Command[]} commands
 * @param {string} line
 * @param {boolean} accepted Whether the bot has taken it. Until then it may be a secret command, mistyped.
 */
export function harmless(commands, line, accepted) {
  const words = wordsOf(bare(line));
  /** @type {Command | undefined} */
  const command = commandOf(commands, words);
  const plain = ` ${fold(line).replace(/[^\p{L}\p{N}]+/gu, " ")} `;
  const secrets = commands.filter((c) => c.secret);
  const akin = secrets.some((c) => fold(words[0]).startsWith(c.name.split(" ")[0]));
  // A rule's step or an alias can hold another command, and JSON can hold anything.
  const holds = secrets.some((c) => c.name.includes(" ") && plain.includes(` ${c.name} `)) || /\{\s*"/.test(line);
  const doubtful = command ? akin && !accepted : akin || !accepted || commands.length === 0;
  if (!command?.secret && !holds && !doubtful) return line;
  return command ? `${command.name} ` : "";
}

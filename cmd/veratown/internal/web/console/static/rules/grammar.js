// What the bot says of triggers, conditions and steps: which there are, and how each is read and written.

import { give } from "../commands.js";

/**
 * @typedef {"trigger" | "condition" | "step"} Sort
 * @typedef {Record<string, string[]>} Values
 * @typedef {{ name: string, type: string, label: string, help?: string, example?: string, required?: boolean,
 *   list?: boolean, choices?: string[] }} Parameter
 * @typedef {{ name: string, group: string, title: string, reads?: string, negated?: string, help?: string,
 *   no_member?: boolean, has_text?: boolean, fields?: Parameter[] }} Form
 * @typedef {{ text: string, form?: Form, values: Values, not?: boolean }} Clause Without a form, it is only its text.
 */

/** How many lines, and how many of their characters, one request may hold. */
const BATCH = { lines: 500, characters: 60_000 };

/** @type {Promise<Record<Sort, Form[]>> | undefined} */
let grammar;

/**
 * Returns the forms of a sort. They change only with the program, so they are read once.
 * @param {Sort} sort
 */
export async function formsOf(sort) {
  grammar ??= give("rule forms", {}).then(({ result }) => result);
  try {
    return (await grammar)[sort];
  } catch (error) {
    grammar = undefined;
    throw error;
  }
}

/** @type {Map<string, Clause>} */
const known = new Map();
/** @type {Map<Sort, { lines: Set<string>, done: Promise<unknown> }>} */
const waiting = new Map();

/**
 * Returns a line's clause, if the bot has been asked already.
 * @param {Sort} sort
 * @param {string} text
 */
export const parsed = (sort, text) => known.get(`${sort} ${text}`);

/**
 * Has the bot take a line apart, in one request with the others that the page wants now.
 * @param {Sort} sort
 * @param {string} text
 * @returns {Promise<Clause>}
 */
export async function parse(sort, text) {
  if (!parsed(sort, text)) {
    const batch = waiting.get(sort) ?? { lines: new Set(), done: Promise.resolve().then(() => ask(sort)) };
    waiting.set(sort, batch);
    batch.lines.add(text);
    await batch.done.catch(() => {}); // the line can still be shown and edited as text
  }
  return parsed(sort, text) ?? { text, values: {} };
}

/** @param {Sort} sort */
async function ask(sort) {
  const left = [...(waiting.get(sort)?.lines ?? [])];
  waiting.delete(sort);
  while (left.length > 0) {
    let size = 0;
    const over = left.findIndex((line, i) => {
      size += line.length;
      return i === BATCH.lines || (i > 0 && size > BATCH.characters);
    });
    const lines = left.splice(0, over < 0 ? left.length : over);
    const [forms, { result }] = await Promise.all([formsOf(sort), give("rule parse", { sort, lines })]);
    for (const { text, form, values = {}, not } of result.items) {
      known.set(`${sort} ${text}`, { text, form: forms.find((f) => f.name === form), values, not });
    }
  }
}

/**
 * Has the bot write a clause. With a problem, the line is empty or can't be saved.
 * @param {Sort} sort
 * @param {Clause} clause
 * @returns {Promise<{ line: string, problem?: string }>}
 */
export const print = async (sort, { form, values, not = false }) =>
  (await give("rule print", { sort, form: form?.name, values, not })).result;

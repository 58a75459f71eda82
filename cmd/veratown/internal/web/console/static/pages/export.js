// Saving the journal's rows as a CSV file.

import { h } from "../dom.js";
import { getNamed } from "../names.js";
import { named } from "../words.js";
import { resultsOf, statusOf, titleOf } from "./rows.js";

/** @import { Row } from "./rows.js" */

/** A file has at most this many rows, and is the result of at most this many requests. */
const [MAX_ROWS, MAX_REQUESTS] = [10_000, 200];

/** @type {Record<string, (row: Row) => string>} */
const columns = {
  Time: (row) => row.time,
  Room: (row) => row.room ?? "",
  Kind: (row) => row.about,
  Who: (row) => named(row.who),
  What: titleOf,
  Result: (row) => resultsOf(row).join(" "),
  Outcome: (row) => row.outcome ?? "",
  Reason: (row) => row.reason ?? "",
  Actions: ({ actions, action_count }) =>
    actions
      .map((action) => (action.status ? `${named(action.text)} (${statusOf(action)})` : action.text))
      .concat(action_count > actions.length ? [`and ${action_count - actions.length} more`] : [])
      .join(" | "),
  Position: (row) => String(row.position),
};

/**
 * Quotes a text, and puts an apostrophe before what a spreadsheet would take for a formula. One that splits
 * lines at semicolons or tabs ignores the quotes, so a cell may begin after those too.
 * @param {string} text
 */
export function cell(text) {
  const plain = text.replace(/[\u2068\u2069]/g, "");
  const harmless = plain.replace(/(?<=^|[;\t\r\n])(?=[\s"]*[-=+@＝＋－＠])/g, "'");
  return `"${harmless.replaceAll('"', '""')}"`;
}

/**
 * Saves the newest rows that match, and returns how many those are and whether they are all.
 * @param {Record<string, string>} filter The query of /activity.
 */
export async function exportRows(filter) {
  const lines = [Object.keys(columns)];
  /** @type {string | undefined} */
  let cursor;
  for (let i = 0; i === 0 || (cursor && i < MAX_REQUESTS && lines.length <= MAX_ROWS); i++) {
    /** @type {import("../types.js").Page<Row>} */
    const page = await getNamed("/activity", { ...filter, cursor, limit: Math.min(1000, MAX_ROWS + 1 - lines.length) });
    lines.push(...page.items.map((row) => Object.values(columns).map((column) => column(row))));
    cursor = page.next;
  }
  // The mark at the start makes a spreadsheet read it as UTF-8.
  const text = `\ufeff${lines.map((line) => `${line.map(cell).join()}\r\n`).join("")}`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  h("a", { href, download: `journal-${filter.room ?? "town"}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return { rows: lines.length - 1, whole: !cursor };
}

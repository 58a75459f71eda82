// What led to what, around one event: in a dialog, with the command and its result first.

import { h, patch, say } from "../dom.js";
import { getNamed } from "../names.js";
import { state, update, whenChanged } from "../state.js";
import { count, named, timeTag } from "../words.js";
import { keepCurrent } from "./current.js";
import { outcomeTag, resultsOf, titleOf } from "./rows.js";

/** @import { Row } from "./rows.js" */
/**
 * @typedef {{ position: number, time: string, depth: number, text: string, subject: boolean }} Line
 * @typedef {{ subject: number, correlation: string, open: boolean, partial: boolean, rows: Row[], summary: Line[],
 *   nodes: { depth: number, text: string, event: { position: number, time: string } }[] }} Explanation
 */

/** How many commands lead the dialog. A game's round may have hundreds. */
const LEADING = 5;

/** The ID or the position of the event on show, or "". */
let ref = "";
/** @type {Explanation | null} */
let shown = null;

const note = h("p", { id: "explain-note", class: "muted", role: "status" });
const results = h("ol", { id: "explain-results", class: "stack" });
const tree = h("ul", { id: "tree", class: "tree" });
const whole = h("input", { id: "explain-whole", type: "checkbox", change: drawTree });
const wholeLabel = h("span");
const steps = h(
  "details",
  { id: "explain-steps", toggle: drawTree },
  h("summary", {}, "Step by step"),
  h("label", {}, whole, wholeLabel),
  tree,
);
const dialog = h(
  "dialog",
  { id: "explain", class: "card", "aria-labelledby": "explain-title" },
  h(
    "form",
    { method: "dialog", class: "row" },
    h("h2", { id: "explain-title", class: "grow" }, "What led to what"),
    h("button", { type: "submit" }, "Close"),
  ),
  h("div", { class: "stack" }, results, note, steps),
);

/** @param {Row} row */
const lead = (row) =>
  h(
    "li",
    {},
    h("div", { class: "row" }, h("strong", { class: "grow" }, titleOf(row)), outcomeTag(row)),
    h("small", {}, timeTag(row.time), ` · by ${named(row.who)}`),
    ...resultsOf(row).map((result) => h("p", {}, result)),
  );

function drawTree() {
  if (!shown || !steps.open) return tree.replaceChildren();
  const { nodes, summary, subject } = shown;
  const lines = whole.checked
    ? nodes.map(({ depth, text, event }) => ({ ...event, depth, text, subject: event.position === subject }))
    : summary;
  /** @type {HTMLElement[]} The list that takes the next line of each depth. */
  const lists = [h("ul")];
  for (const { position, time, depth, text, subject } of lines) {
    const children = h("ul");
    const about = h("small", {}, timeTag(time), ` · event ${position}`);
    lists.length = Math.min(lists.length, depth + 1);
    lists[lists.length - 1].append(
      h("li", {}, h("p", { "aria-current": subject && "true" }, named(text), about), children),
    );
    lists.push(children);
  }
  patch(tree, [...lists[0].children]);
}

/**
 * @param {Explanation | null} answer
 * @param {string} error
 */
function draw(answer, error) {
  if (!shown) steps.open = answer?.rows.length === 0;
  shown = answer;
  const rows = answer?.rows ?? [];
  const notes = [
    error || (!answer && "Loading…"),
    rows.length > LEADING && `It led to ${rows.length - LEADING} more, which the steps show.`,
    answer?.open && "Some of this has yet to end.",
    answer?.partial && "This is only a part: its start was pruned, or it is too long.",
  ];
  say(note, notes.filter(Boolean).join(" "));
  patch(results, rows.slice(0, LEADING).map(lead));
  steps.hidden = !answer;
  say(wholeLabel, ` Show all ${count(answer?.nodes.length ?? 0, "event")}`);
  drawTree();
}

/** @param {string} next */
function show(next) {
  ref = next;
  update();
}

/** @param {string | number} subject An event's ID or position. */
export function explain(subject) {
  whole.checked = false;
  show(String(subject));
  dialog.showModal();
}

export function startExplain() {
  document.body.append(dialog);
  dialog.addEventListener("close", () => dialog.open || show(""));
  keepCurrent({
    subject: () => ref,
    // Another command may end a route of this one.
    changedBy: (event) => !shown || event.correlation === shown.correlation || event.type === "route.stopped",
    read: (signal) => getNamed(`/explain/${encodeURIComponent(ref)}`, {}, signal),
    draw,
  });
  whenChanged(
    () => state.session && state.page,
    () => dialog.close(),
  );
}

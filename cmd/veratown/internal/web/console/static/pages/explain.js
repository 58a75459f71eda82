// The causal tree around an event, in a dialog.

import { messageOf } from "../api.js";
import { $, h, say, typed } from "../dom.js";
import { getNamed } from "../names.js";
import { newest } from "../pace.js";
import { author, named, timeTag } from "../words.js";

/** @import { Explanation } from "../types.js" */

const nextRequest = newest();

/** @param {Explanation} explanation */
function grow({ nodes, subject }) {
  /** @type {HTMLElement[]} The list that takes the next node of each depth. */
  const lists = [$("tree")];
  for (const { depth, text, event } of nodes) {
    const children = h("ul");
    const about = h(
      "small",
      {},
      timeTag(event.time),
      ` · ${event.type} · event ${event.position} · ${author(event.by)}`,
    );
    const details = h(
      "details",
      { "aria-current": event.position === subject && "true" },
      h("summary", {}, named(text), about),
      h("pre", {}, JSON.stringify(event.data)),
    );
    lists.length = Math.min(lists.length, depth + 1);
    lists[lists.length - 1].append(h("li", {}, details, children));
    lists.push(children);
  }
}

/** @param {string | number} ref An event's ID or position. */
export async function explain(ref) {
  const signal = nextRequest();
  $("tree").replaceChildren();
  say($("explain-note"), "Loading…");
  typed("explain", HTMLDialogElement).showModal();
  try {
    /** @type {Explanation} */
    const explanation = await getNamed(`/explain/${encodeURIComponent(ref)}`, {}, signal);
    const notes = [
      explanation.open ? "Some of this has yet to end." : "",
      explanation.partial ? "This is only a part: its start was pruned, or it is too long." : "",
    ];
    say($("explain-note"), notes.join(" ").trim());
    grow(explanation);
    $("tree").querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
  } catch (error) {
    if (!signal.aborted) say($("explain-note"), messageOf(error));
  }
}

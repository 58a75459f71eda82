// What the last change did, with a way to take it back.

import { messageOf, roomPath, submit } from "../api.js";
import { readDefinitions } from "../definitions.js";
import { h } from "../dom.js";
import { newest } from "../pace.js";
import { state } from "../state.js";
import { action, callout, detailsOf } from "./parts.js";

/** @import { Difference } from "../types.js" */

export const notice = h("div", { id: "build-notice", role: "status" });

/** Whether the notice is meant for the screen that comes next. */
let carried = false;
/** A notice that is still on its way gives way to a newer one. */
const next = newest();

/**
 * @param {string} text
 * @param {{ change?: string, warnings?: string[], carry?: boolean, redo?: boolean }} about
 *   Change is the one to undo. With carry, the notice outlasts the next change of screen.
 */
export function announce(text, { change, warnings, carry = false, redo = false } = {}) {
  carried = carry;
  const back = !!change && action(redo ? "Redo" : "Undo", "link undo", () => undo(change, redo));
  show(warnings?.length ? "warn" : "good", text, back, warnings);
}

/** @param {unknown} error */
export const complain = (error) => show("bad", messageOf(error));

/**
 * @param {"good" | "warn" | "bad"} tone
 * @param {string} text
 * @param {HTMLElement | false} [button]
 * @param {string[]} [lines]
 */
function show(tone, text, button, lines) {
  next();
  const close = h("button", { type: "button", class: "link", "aria-label": "Dismiss" }, "×");
  close.addEventListener("click", () => notice.replaceChildren());
  notice.replaceChildren(
    callout(tone, h("div", { class: "row" }, h("p", { class: "grow" }, text), button, close), detailsOf(lines)),
  );
  notice.scrollIntoView({ block: "nearest" });
}

export function retireNotice() {
  if (!carried) notice.replaceChildren();
  carried = false;
}

/**
 * Takes a change back.
 * @param {string} change
 * @param {boolean} redo Whether that change was itself an undo.
 */
export async function undo(change, redo = false) {
  try {
    /** @type {Difference} */
    const done = await submit("POST", roomPath(state.room, "undo"), { change });
    const signal = next();
    await readDefinitions();
    if (signal.aborted) return;
    announce(redo ? "Done again." : "Undone.", { ...done, redo: !redo });
  } catch (error) {
    complain(error);
  }
}

// A definition's history, from which a change can be undone or an earlier version taken up.

import { messageOf, roomPath } from "../api.js";
import { h } from "../dom.js";
import { getNamed } from "../names.js";
import { newest } from "../pace.js";
import { state } from "../state.js";
import { author, badge, count, timeTag } from "../words.js";
import { differencesOf } from "./differences.js";
import { undo } from "./notice.js";
import { action, verbBadge } from "./parts.js";

/** @import { Defined, Kind, Page, Revision } from "../types.js" */

const FIRST_ROWS = 8;

/**
 * @param {Kind} kind
 * @param {string} key
 * @param {(definition: unknown) => void} restore
 */
export function historyPanel({ section, schema }, key, restore) {
  const list = h("ol", { class: "revisions" });
  const note = h("p", { class: "muted", role: "status" });
  const more = h("div");
  const element = h("section", { class: "card stack", id: "build-history" }, h("h2", {}, "History"), list, note, more);
  const next = newest();
  /** @type {string | undefined} What the history was last read for. */
  let known;

  /**
   * @param {Revision} r
   * @param {boolean} latest Only that one can be undone.
   */
  function row(r, latest) {
    const back = () =>
      (r.others === 0 || confirm(`This also takes back ${count(r.others, "other change")} made with it. Undo?`)) &&
      undo(r.change, r.undo);
    return h(
      "li",
      {},
      h(
        "div",
        { class: "row" },
        verbBadge(r.verb),
        h(
          "span",
          { class: "grow" },
          `${r.undo ? "in an undo by" : "by"} ${author(r.by)} `,
          h("small", {}, timeTag(r.time)),
        ),
        r.undone && badge("undone"),
        latest && action("Undo", "link undo writes", back),
        !latest &&
          r.definition !== undefined &&
          action("Use this version", "link restore writes", () => restore(r.definition)),
      ),
      differencesOf(r.details, schema),
    );
  }

  async function read() {
    const signal = next();
    // The newest change on show may be the newest no more, so it can't be undone meanwhile.
    list.querySelector(".undo")?.remove();
    more.replaceChildren();
    try {
      /** @type {Page<Revision>} */
      const { items } = await getNamed(roomPath(state.room, "history"), { section, key, limit: 1000 }, signal);
      if (signal.aborted) return;
      /** @param {number} most */
      const show = (most) => {
        list.replaceChildren(...items.slice(0, most).map((r, i) => row(r, i === 0)));
        more.replaceChildren(items.length > most ? action("Show older", "", () => show(items.length)) : "");
      };
      show(FIRST_ROWS);
      note.textContent = items.length > 0 ? "" : "No change of it is known.";
    } catch (error) {
      if (signal.aborted) return;
      note.textContent = messageOf(error);
      more.replaceChildren(action("Try again", "", read));
    }
  }

  return {
    element,
    /** @param {Defined | undefined} now */
    draw(now) {
      const version = JSON.stringify([now?.revision, now?.definition]);
      if (version !== known) read();
      known = version;
    },
  };
}

// The form that turns painted tiles into a location.

import { messageOf, roomPath, submit } from "../api.js";
import { $, input, onSubmit, say } from "../dom.js";
import { state, update, watch, writable } from "../state.js";
import { count } from "../words.js";
import { indexOf, tileAt } from "./tiles.js";

/** @import { Place } from "../types.js" */

/** @param {Place} [replaces] The location to edit; without one, a new one is begun. */
export function beginPainting(replaces) {
  input("paint-key").value = replaces?.key ?? "";
  input("paint-key").readOnly = !!replaces;
  input("paint-name").value = replaces?.name ?? "";
  input("paint-avoid").checked = !!replaces?.marks.includes("avoid");
  $("paint-remove").hidden = !replaces;
  say($("paint-error"), "");
  update({ member: 0, target: null, draft: { tiles: new Set(replaces?.tiles.map(indexOf)), replaces } });
  $("viewport").focus();
}

function finish() {
  update({ draft: null });
  $("paint-new").focus();
}

/**
 * Leaves the draft as it is if the bot refuses.
 * @param {"PUT" | "DELETE"} method
 * @param {object} [body]
 */
async function send(method, body) {
  try {
    await submit(method, roomPath(state.room, "locations", input("paint-key").value.trim()), body);
    finish();
  } catch (error) {
    say($("paint-error"), messageOf(error));
  }
}

function save() {
  if (!state.draft) return;
  const { tiles, replaces } = state.draft;
  const key = input("paint-key").value.trim().toLowerCase();
  if (tiles.size === 0) return say($("paint-error"), "Paint at least one tile on the map.");
  if (!replaces && state.live?.room.locations.some((l) => l.key === key)) {
    return say($("paint-error"), `There is a location ${key} already. Edit that one, or choose another key.`);
  }
  const others = replaces?.marks.filter((mark) => mark !== "avoid") ?? [];
  return send("PUT", {
    name: input("paint-name").value.trim() || undefined,
    tiles: [...tiles].map(tileAt),
    marks: input("paint-avoid").checked ? [...others, "avoid"] : others,
    disabled: replaces?.disabled,
  });
}

export function startPainting() {
  onSubmit("paint", save);
  $("paint-new").addEventListener("click", () => beginPainting());
  $("paint-discard").addEventListener("click", finish);
  $("paint-remove").addEventListener("click", () => {
    if (confirm(`Remove the location ${state.draft?.replaces?.name}?`)) send("DELETE");
  });
  watch(() => {
    $("paint").hidden = !state.draft || !writable();
    say($("paint-count"), `${count(state.draft?.tiles.size ?? 0, "tile")} painted.`);
  });
}

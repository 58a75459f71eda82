// Saying how far what is on show can be trusted.

import { $, say } from "./dom.js";
import { state, watch } from "./state.js";
import { when } from "./words.js";

/** @returns {{ label: string, tone: string, why?: string }} `why` is set if the live room may be out of date. */
function verdict() {
  const { link, live, heard, trouble } = state;
  if (link === "lost") {
    const since = heard ? ` This is how things stood at ${when(heard)}.` : "";
    return { label: "Disconnected", tone: "bad", why: `The bot does not answer.${since} Trying again…` };
  }
  if (link === "connecting") return { label: "Connecting", tone: "" };
  if (link === "behind") return { label: "Stale", tone: "warn", why: "This page fell behind the log. Catching up…" };
  if (state.past && state.page === "map") return { label: "Viewing the past", tone: "warn" };
  if (trouble) return { label: "Stale", tone: "warn", why: `The room could not be read. ${trouble}` };
  if (live && !live.room.in_room) {
    return { label: "Stale", tone: "warn", why: "The bot is not in this room now, so it cannot see who is." };
  }
  return { label: "Live", tone: "good" };
}

export function startLink() {
  watch(() => {
    const { label, tone, why } = verdict();
    say($("link"), label);
    $("link").className = `badge ${tone}`;
    say($("banner"), why ?? "");
    $("banner").className = tone;
    $("banner").hidden = !why;
    document.body.classList.toggle("stale", !!why);
    document.body.classList.toggle("past", !!state.past);
  });
}

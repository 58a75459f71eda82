// Saying how far what is on show can be trusted, and what is wrong with the town.

import { addressOf } from "./address.js";
import { $, h, patch, say } from "./dom.js";
import { state, watch } from "./state.js";
import { badge, capital, when } from "./words.js";

/** How many problems fit under the header. */
const NAMED = 2;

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

function drawProblems() {
  const problems = state.link === "lost" ? [] : (state.status?.problems ?? []);
  const tally = problems.length > 0 ? [badge(String(problems.length), "bad")] : [];
  patch($("to-health"), [new Text("Health"), ...tally]);
  $("problems").hidden = problems.length === 0 || ["health", "movement"].includes(state.page);
  if ($("problems").hidden) return;
  const turnOn = h("a", { href: addressOf({ page: "movement" }) }, "Turn it on");
  const lines = problems
    .slice(0, NAMED)
    .map((p) => h("li", {}, h("b", {}, `${capital(p.subject)}: `), `${p.detail} `, p.subject === "movement" && turnOn));
  const more = problems.length > NAMED ? `${problems.length - NAMED} more, and what to do` : "What to do";
  patch($("problems"), [h("ul", { class: "grow" }, ...lines), h("a", { href: addressOf({ page: "health" }) }, more)]);
}

export function startLink() {
  watch(drawProblems);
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

// The panel beside a saved rule: its last runs and misses, and what it would do for a member.

import { messageOf } from "../api.js";
import { give } from "../commands.js";
import { h, patch, patchList, say } from "../dom.js";
import { capital } from "../form/rows.js";
import { learnMentioned } from "../names.js";
import { delay } from "../pace.js";
import { fullName, state, watch } from "../state.js";
import { badge, named, timeTag } from "../words.js";
import { optionName } from "./values.js";

/** @import { Defined } from "../types.js" */
/** @typedef {{ at: string, member?: number, what: string, state?: "done" | "failed" | "stopped" | "running" }} Note */

/** A miss is not in the log, so the stream can't announce it, and the panel asks this often. */
const ASK_MS = 1000;
const SHOWN = 8;

const tones = /** @type {const} */ ({ done: "good", failed: "bad", stopped: "warn", running: "busy" });

/** @param {Note} note */
const noteRow = ({ at, member, what, state: how }) =>
  h(
    "li",
    {},
    h(
      "div",
      { class: "row" },
      timeTag(at),
      h("span", { class: "grow" }, !!member && fullName(member)),
      how && badge(how, tones[how]),
    ),
    what !== how && h("p", { class: "muted" }, capital(named(what))),
  );

/** Draws the members of the panel that was made last. */
let redrawMembers = () => {};

export const startRuns = () => watch(() => redrawMembers());

/**
 * Returns the control that asks what a rule would do.
 * @param {string} key
 */
function trial(key) {
  const who = h("select", { class: "grow", "aria-label": "Member" });
  const answer = h("div", { class: "trial", role: "status" });
  const ask = h("button", { type: "button" }, "Try it");
  ask.addEventListener("click", async () => {
    try {
      const { text = "" } = await give("rule try", { key, member: Number(who.value) || undefined });
      const lines = text.split("\n").map((line) => {
        const [, list, number, step] = /^(do|else|finally)\.([\d.]+): (.*)/.exec(line) ?? [];
        return step
          ? h("p", { class: "step" }, h("i", {}, list === "finally" ? `finally ${number}` : number), step)
          : h("p", {}, line);
      });
      answer.replaceChildren(...lines);
    } catch (error) {
      answer.replaceChildren(h("p", { class: "error" }, messageOf(error)));
    }
  });
  who.addEventListener("change", () => answer.replaceChildren());

  function drawMembers() {
    const all = state.live?.room.members.filter((m) => !m.bot).map((m) => m.number) ?? [];
    const options = all.map((n) => h("option", { value: n, "data-key": n }, optionName(n)));
    patchList(who, options.length > 0 ? options : [h("option", { value: "", "data-key": "" }, "Nobody is here")]);
  }
  drawMembers();
  redrawMembers = () => who.isConnected && drawMembers();
  const help = h("small", {}, "It says what the saved rule would do now, and does nothing.");
  const element = h(
    "div",
    { class: "stack" },
    h("h3", {}, "Try it for a member"),
    h("div", { class: "row" }, who, ask),
    help,
    answer,
  );
  return element;
}

/** @param {Defined} defined */
export function runsPanel({ key }) {
  if (state.session?.role !== "admin") {
    return h("p", { class: "rule-runs muted" }, "Its runs may tell a game's secrets, so they need a full token.");
  }
  const { room } = state;
  const runs = h("ol", { class: "notes runs", "data-none": "It has not run since the bot started." });
  const misses = h("ol", {
    class: "notes misses",
    "data-none": "No trigger has been turned down since the bot started.",
  });
  const trouble = h("p", { class: "error", role: "status" });
  const element = h(
    "section",
    { class: "rule-runs stack", "aria-label": "What it has done" },
    trouble,
    h(
      "div",
      { class: "columns" },
      h("div", {}, h("h3", {}, "Last runs"), runs),
      h("div", {}, h("h3", {}, "Last misses"), misses),
      trial(key),
    ),
  );

  async function refresh() {
    try {
      /** @type {{ result: { runs: Note[], misses: Note[] } }} */
      const { result } = await give("rule runs", { key });
      await learnMentioned(result);
      patch(runs, result.runs.slice(0, SHOWN).map(noteRow));
      patch(misses, result.misses.slice(0, SHOWN).map(noteRow));
      element.classList.add("known");
      say(trouble, "");
    } catch (error) {
      say(trouble, `These are not current. ${messageOf(error)}`);
    }
  }

  async function follow() {
    await delay(0); // until it is in the page
    while (element.isConnected && state.room === room) {
      if (element.checkVisibility() && !document.hidden) await refresh();
      await delay(ASK_MS);
    }
  }
  follow();
  return element;
}

// Switching the room's features on and off.

import { give } from "../commands.js";
import { readDefinitions } from "../definitions.js";
import { h, patchList } from "../dom.js";
import { newest } from "../pace.js";
import { state, writable } from "../state.js";
import { badge } from "../words.js";
import { announce, complain } from "./notice.js";
import { action, callout, heading } from "./parts.js";

/** @import { Kind, Outcome, Page } from "../types.js" */
/** @typedef {{ name: string, summary?: string, on: boolean, always_on?: boolean, failed?: boolean }} Feature */

/**
 * Returns the note in a list, which is empty while the feature is on.
 * @param {Kind} kind
 */
export function featureNote({ section, feature }) {
  if (!state.sectionsOff.includes(section)) return [];
  const turnOn = () => give("feature enable", { feature }).then(readDefinitions).catch(complain);
  const text = h("p", { class: "grow" }, `The feature “${feature}” is off in this room, so this has no effect yet.`);
  return [callout("warn", h("div", { class: "row" }, text, action("Turn it on", "writes", turnOn)))];
}

/**
 * Lists every feature with its switch. The definitions are only those that an admin has switched.
 * @param {Kind} kind
 * @returns {import("./build.js").Screen}
 */
export function switchboard({ title, help }) {
  const list = h("ul", { class: "revisions", id: "features" });
  const next = newest();
  /** @type {Feature[]} */
  let all = [];

  /** @param {string} name */
  async function flip(name) {
    const on = all.find((f) => f.name === name)?.on;
    try {
      announce((await give(`feature ${on ? "disable" : "enable"}`, { feature: name })).text ?? "");
    } catch (error) {
      complain(error);
    }
    await draw();
  }

  /** @param {Feature} feature */
  function row({ name, summary, on, always_on, failed }) {
    const button = !always_on && writable() && action(on ? "Turn off" : "Turn on", "", () => flip(name));
    const status = failed
      ? badge("could not start", "bad")
      : on
        ? badge(always_on ? "always on" : "on", "good")
        : badge("off");
    const about = h("div", { class: "grow" }, h("strong", {}, name), " ", status, h("p", { class: "muted" }, summary));
    return h("li", { class: "row", "data-key": name }, about, button);
  }

  async function draw() {
    const signal = next();
    try {
      /** @type {Outcome<Page<Feature>>} */
      const { result } = await give("feature list");
      if (signal.aborted) return;
      all = result.items;
      patchList(list, all.map(row));
    } catch (error) {
      complain(error);
    }
  }

  return { element: h("div", { class: "card stack" }, heading(title), h("p", { class: "muted" }, help), list), draw };
}

// Saying that a kind's feature is off, and turning it on.

import { give } from "../commands.js";
import { readDefinitions } from "../definitions.js";
import { h } from "../dom.js";
import { state } from "../state.js";
import { complain } from "./notice.js";
import { action, callout } from "./parts.js";

/**
 * Returns the note in a list, which is empty while the feature is on.
 * @param {import("../types.js").Kind} kind
 */
export function featureNote({ section, feature }) {
  if (!state.sectionsOff.includes(section)) return [];
  const turnOn = () => give("feature enable", { feature }).then(readDefinitions).catch(complain);
  const text = h("p", { class: "grow" }, `The feature “${feature}” is off in this room, so this has no effect yet.`);
  return [callout("warn", h("div", { class: "row" }, text, action("Turn it on", "writes", turnOn)))];
}

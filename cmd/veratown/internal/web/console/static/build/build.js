// The Build page. The address says which of its screens is on show.

import { guard } from "../address.js";
import { kindOf } from "../definitions.js";
import { $, h } from "../dom.js";
import { state, update, watch, writable } from "../state.js";
import { startCodes } from "./codes.js";
import { editor } from "./editor.js";
import { switchboard } from "./feature.js";
import { startFirstSteps } from "./first.js";
import { kindList, overview } from "./lists.js";
import { notice, retireNotice } from "./notice.js";
import { heading } from "./parts.js";
import { worldFile } from "./world.js";

/** @import { View } from "../address.js" */

/**
 * @typedef {object} Screen
 * @property {HTMLElement} element
 * @property {HTMLElement} [beside] A panel that goes under the map on a wide screen, and else after the first card.
 * @property {() => void} draw It is called when the definitions, the query or the room's condition have changed.
 * @property {() => string | false} [unsaved] Returns the question to ask before work is dropped.
 */

/** @type {Screen | undefined} */
let screen;
/** What the screen on show is about. */
let subject = "";
/** @type {unknown[]} What it was last drawn from. */
let drawn = [];

/** @param {View} view */
const subjectOf = ({ page, room, path, query }) => JSON.stringify([page, room, path, query.new, query.copy]);

/** @returns {Screen} */
function screenInAddress() {
  const [section, key] = state.path;
  const kind = kindOf(section);
  if (!section) return overview();
  if (section === "world") return worldFile();
  if (!kind) return { element: h("div", { class: "card" }, heading("There is no such kind")), draw() {} };
  if (section === "features" && !key) return switchboard(kind);
  return key || kind.single || state.query.new ? editor(kind, kind.single ? "" : key) : kindList(kind);
}

const wide = matchMedia("(width >= 60rem)");

function placePanel() {
  $("beside").replaceChildren();
  if (!screen?.beside) return;
  if (wide.matches) $("beside").append(screen.beside);
  else screen.element.firstElementChild?.after(screen.beside);
}

function draw() {
  const page = $("page-build");
  const wanted = state.page === "build" && state.definitions ? subjectOf(state) : "";
  const focused = page.contains(document.activeElement);
  const fresh = wanted !== subject;
  if (fresh) {
    subject = wanted;
    if (state.unsaved) update({ unsaved: null });
    screen = wanted ? screenInAddress() : undefined;
    retireNotice();
    page.replaceChildren(notice, screen?.element ?? loading());
    placePanel();
    page.scrollTop = 0;
    // On a phone the window may have been scrolled past it.
    if (state.path.length > 0) page.querySelector("h2")?.scrollIntoView({ block: "nearest" });
  }
  const { room } = state.live ?? {};
  const from = [state.definitions, state.query, room?.in_room, room?.has_map, writable(), !state.draft];
  if (fresh || from.some((value, i) => value !== drawn[i])) screen?.draw();
  drawn = from;
  // The link that had the focus is gone.
  if (fresh && focused) page.querySelector("h2")?.focus();
}

const loading = () => h("p", { class: "card muted" }, "Reading the room…");

export function startBuild() {
  $("page-build").append(loading());
  startCodes();
  startFirstSteps();
  guard((next) => (!next || subjectOf(next) !== subject) && (screen?.unsaved?.() ?? false));
  wide.addEventListener("change", placePanel);
  watch(draw);
}

// The lists of doors and patrols beside the map, with their switches.

import { give } from "../commands.js";
import { addressOfDefinition, definitionsOf } from "../definitions.js";
import { $, h, patchList } from "../dom.js";
import { throttle } from "../pace.js";
import { shown, state, update, watch, whenChanged } from "../state.js";
import { onEvent } from "../stream.js";
import { badge } from "../words.js";
import { marks } from "./marks.js";
import { orderCommand } from "./outcome.js";

/** @import { Defined, Door } from "../types.js" */

/** @type {string[]} The keys of the patrols that are being walked. */
export let running = [];

const readPatrols = throttle(200, async () => {
  const { room } = state;
  // After a failure the stream opens anew, and the definitions are read again, and then these.
  const answer = definitionsOf("patrols").length > 0 ? await give("patrol show").catch(() => null) : null;
  running = (room === state.room && /** @type {{ running?: string[] }} */ (answer?.result)?.running) || [];
  update();
});

/**
 * @param {string} section
 * @param {string} key
 * @param {Node} standing
 * @param {{ label: string, command: () => string } | null} action The command is chosen at the click.
 */
const row = (section, key, standing, action) =>
  h(
    "li",
    { "data-key": key },
    h("span", { class: "grow" }, h("a", { href: addressOfDefinition({ section, key }) }, key)),
    standing,
    action &&
      h(
        "button",
        {
          type: "button",
          class: "writes",
          "aria-label": `${action.label} ${key}`,
          click: () => orderCommand(action.command(), { key }),
        },
        action.label,
      ),
  );

/** @param {Door} door */
function doorRow({ key, state: standing, disabled }) {
  if (disabled || standing === "other") return row("doors", key, badge(disabled ? "off" : "not on the map"), null);
  const isOpen = () => shown()?.room.doors.find((d) => d.key === key)?.state === "open";
  return row("doors", key, badge(standing, isOpen() ? "good" : "warn"), {
    label: isOpen() ? "Lock" : "Open",
    command: () => (isOpen() ? "door close" : "door open"),
  });
}

/** @param {Defined} patrol */
function patrolRow({ key, definition }) {
  if (definition.disabled) return row("patrols", key, badge("off"), null);
  const runs = () => running.includes(key);
  return row("patrols", key, runs() ? badge("running", "busy") : badge("stopped"), {
    label: runs() ? "Stop" : "Start",
    command: () => (runs() ? "patrol stop" : "patrol start"),
  });
}

/** @type {unknown[]} */
let drawnFrom = [];

function draw() {
  if (state.page !== "map") return;
  const from = [marks(), running];
  if (from.every((source, i) => source === drawnFrom[i])) return;
  drawnFrom = from;
  const doors = shown()?.room.doors ?? [];
  const patrols = state.past ? [] : definitionsOf("patrols");
  patchList($("doors"), doors.map(doorRow));
  patchList($("patrols"), patrols.map(patrolRow));
  $("doors-card").hidden = doors.length === 0;
  $("patrols-card").hidden = patrols.length === 0;
}

export function startFixtures() {
  whenChanged(() => state.definitions, readPatrols);
  onEvent(({ room, type }) => room === state.room && type.startsWith("patrol.") && readPatrols());
  watch(draw);
}

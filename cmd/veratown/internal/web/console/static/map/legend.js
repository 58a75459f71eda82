// The legend, whose entries switch the map's layers.

import { $, h, patchList } from "../dom.js";
import { state, update } from "../state.js";
import { layers } from "./marks.js";

/** @import { Mark } from "./marks.js" */

const STORED = "veratown.hidden-layers";

const hidden = new Set(localStorage.getItem(STORED)?.split(" "));

/**
 * While a definition is being picked, only its like are on show.
 * @param {Mark} mark
 */
export const visible = (mark) =>
  state.draft?.section ? mark.section === state.draft.section : !hidden.has(mark.layer);

/** Returns a text that changes whenever what is visible does. */
export const visibility = () => state.draft?.section ?? ["without", ...hidden].join();

/** @param {string} layer */
function toggle(layer) {
  if (!hidden.delete(layer)) hidden.add(layer);
  localStorage.setItem(STORED, [...hidden].join(" "));
  update();
}

/** @param {Mark[]} marks */
export function drawLegend(marks) {
  const byLayer = Map.groupBy(marks, (m) => m.layer);
  const entries = Object.entries(layers)
    .filter(([layer]) => byLayer.has(layer))
    .map(([layer, title]) =>
      h(
        "button",
        { type: "button", "data-key": layer, "aria-pressed": String(!hidden.has(layer)), click: () => toggle(layer) },
        h("span", { class: `sample layer-${layer}` }),
        title,
        h("small", {}, String(byLayer.get(layer)?.length)),
      ),
    );
  patchList($("legend"), entries);
}

// Opening the definition that is on a tile, or asking which, if there are several.

import { addressOfDefinition, kindOf } from "../definitions.js";
import { $, h, say } from "../dom.js";
import { state, whenChanged } from "../state.js";
import { visible } from "./legend.js";
import { marks } from "./marks.js";
import { endPick } from "./pick.js";
import { indexOf } from "./tiles.js";

/** @import { Mark } from "./marks.js" */
/** @import { Tile } from "./tiles.js" */

/** @param {Tile} tile */
export const marksAt = (tile) => marks().byTile.get(indexOf(tile))?.filter(visible) ?? [];

/** @param {Mark} mark */
export const nounOf = ({ section }) => kindOf(section)?.noun ?? section.replace(/s$/, "");

export function closeChoices() {
  if ($("choices").contains(document.activeElement)) $("viewport").focus({ preventScroll: true });
  $("choices").hidden = true;
}

/** @param {Mark} mark */
function open(mark) {
  closeChoices();
  if (state.draft) endPick(mark.key);
  else location.hash = addressOfDefinition(mark);
}

/** @param {Tile} tile */
export function openAt(tile) {
  const found = marksAt(tile).sort((a, b) => a.region.size - b.region.size);
  if (found.length === 0) return;
  if (found.length === 1) return open(found[0]);
  const choice = (/** @type {Mark} */ mark) =>
    h(
      "li",
      { "data-key": `${mark.section}/${mark.key}` },
      h(
        "button",
        { type: "button", class: "entry", click: () => open(mark) },
        h("span", { class: `sample layer-${mark.layer}` }),
        h("bdi", { class: "grow" }, mark.name),
        h("small", {}, nounOf(mark)),
      ),
    );
  say($("choices-title"), `On tile ${tile}`);
  $("choices-list").replaceChildren(...found.map(choice));
  $("choices").hidden = false;
  $("choices-list").querySelector("button")?.focus();
}

export function startOpening() {
  $("choices-close").addEventListener("click", closeChoices);
  $("choices").addEventListener("keydown", ({ key }) => key === "Escape" && closeChoices());
  whenChanged(() => [state.page, state.room, state.draft?.mode, !!state.past].join(), closeChoices);
}

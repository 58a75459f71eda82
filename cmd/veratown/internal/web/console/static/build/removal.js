// Asking before a removal, with all that depends on the definition.

import { get, roomPath } from "../api.js";
import { $, h } from "../dom.js";
import { state } from "../state.js";
import { callout, detailsOf, linkTo } from "./parts.js";

/** @import { Removal } from "../types.js" */

/**
 * Resolves to whether the user confirms.
 * @param {string} section
 * @param {string} key
 * @param {string} title Such as "Remove door vault".
 * @returns {Promise<boolean>}
 */
export async function confirmRemoval(section, key, title) {
  /** @type {Removal} */
  const { items, parts, warnings, refusal } = await get(roomPath(state.room, "dependents"), { section, key });
  /** @type {(text: string, all: Removal["parts"]) => HTMLElement | false} */
  const group = (text, all) =>
    all.length > 0 &&
    h("div", {}, h("p", {}, text), h("ul", { class: "details" }, ...all.map((d) => h("li", {}, linkTo(d)))));
  const answer = (/** @type {string} */ value) => () => dialog.close(value);
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "card", id: "removal", "aria-labelledby": "removal-title" },
    h(
      "div",
      { class: "stack" },
      h("h2", { id: "removal-title" }, `${title}?`),
      group("These depend on it:", items) || h("p", {}, "Nothing depends on it."),
      group("These go with it:", parts),
      warnings.length > 0 && callout("warn", detailsOf(warnings)),
      refusal ? callout("bad", h("p", {}, refusal)) : h("p", { class: "muted" }, "You can undo this afterwards."),
      h(
        "div",
        { class: "row" },
        h("button", { type: "button", class: "danger", disabled: !!refusal, click: answer("yes") }, title),
        h("button", { type: "button", class: "keep", autofocus: true, click: answer("") }, "Keep it"),
      ),
    ),
  );
  dialog.addEventListener("click", ({ target }) => target instanceof HTMLAnchorElement && dialog.close());
  $("page-build").append(dialog);
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  return dialog.returnValue === "yes";
}

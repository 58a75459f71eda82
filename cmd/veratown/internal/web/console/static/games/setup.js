// The form that places a game and sets its inputs, and then installs it so.

import { go } from "../address.js";
import { messageOf, Problem, roomPath, submit } from "../api.js";
import { refreshDefinitions } from "../definitions.js";
import { h } from "../dom.js";
import { makeForm } from "../form/form.js";
import { clearErrors, markError } from "../form/rows.js";
import { state } from "../state.js";
import { action, announce } from "./notice.js";
import { changesList, part } from "./parts.js";
import { makePlacer } from "./place.js";

/** @import { Tile } from "../map/tiles.js" */
/** @import { Schema } from "../types.js" */
/** @import { Input, Origin, Review } from "./types.js" */

/**
 * Asks what installing a game would do, and changes nothing.
 * @param {Origin} origin
 * @param {{ set?: Record<string, string>, at?: Tile }} [choices]
 * @returns {Promise<Review>}
 */
export const reviewOf = (origin, choices) =>
  submit("POST", roomPath(state.room, "install"), { ...origin, ...choices, dry_run: true });

/**
 * @param {Input} input
 * @returns {Schema}
 */
function schemaOf({ type, min, max, help: description }) {
  if (type === "text") return { type: "string", description };
  if (type === "time") return { type: "string", "x-type": "duration", description };
  if (type !== "number") return { type: "string", "x-type": `key:${type}`, description };
  return { type: (min ?? max) === undefined ? "number" : "integer", minimum: min, maximum: max, description };
}

/** @param {Input[]} inputs */
function formOf(inputs) {
  const properties = Object.fromEntries(inputs.map((input) => [input.key, schemaOf(input)]));
  const required = inputs.filter((input) => input.type !== "text").map((input) => input.key);
  const values = Object.fromEntries(inputs.map((input) => [input.key, input.value || undefined]));
  return makeForm({ type: "object", properties, required }, values);
}

/**
 * Only what the user has changed is sent, so the rest follows the game's defaults, or what another admin has set.
 * @param {Origin} origin
 * @param {Review} first
 * @param {{ terms: (review: Review) => import("../dom.js").Child[], button: string, done: () => void }} options
 *   The terms are what the user agrees to with the button.
 */
export function makeSetup(origin, first, { terms, button, done }) {
  const { room } = state;
  /** The review on show, and the inputs with which the form began. */
  let [review, began] = [first, first.inputs];
  let form = formOf(began);
  /** @type {{ set: Record<string, string>, at?: Tile }} */
  const choices = { set: {} };
  let finished = false;
  const agreement = h("div", { class: "stack" });
  const trouble = h("div", { id: "game-trouble", class: "game-note bad", role: "alert" });
  const placer = makePlacer(first, async (at) => {
    choices.at = at;
    await check();
  });

  function readForm() {
    const values = form.read();
    for (const { key, value } of began) {
      const now = String(values[key] ?? "");
      if (now !== value || Object.hasOwn(choices.set, key)) choices.set[key] = now;
    }
    return choices;
  }

  function draw() {
    placer.show(review);
    clearErrors(form.element);
    for (const { path, detail } of review.problems ?? []) {
      const row = form.element.querySelector(`[data-name="${CSS.escape(path.slice("set/".length))}"]`);
      if (path !== "at" && !markError(row, detail)) trouble.append(detail);
    }
    agreement.replaceChildren(h("div", { class: "stack" }, ...terms(review)));
  }

  /** Reviews the choices, and reports whether they can be installed on the terms that the user has seen. */
  async function check() {
    const seen = review;
    trouble.replaceChildren();
    review = await reviewOf(origin, readForm());
    if (!element.isConnected) return false;
    const overtaken = review.revision !== seen.revision;
    const widened = review.rights.some(
      (right) => !seen.rights.some((old) => JSON.stringify(old) === JSON.stringify(right)),
    );
    if (overtaken) {
      const stale = form.element;
      began = review.inputs;
      form = formOf(began);
      stale.replaceWith(form.element);
      trouble.append("This game was changed while you had it open. Going on now does this:", changesList(review));
    } else if (widened && !review.problems) {
      trouble.append("With these settings it may do more. Read the list above again before you go on.");
    }
    draw();
    return !overtaken && !widened && !review.problems;
  }

  function finish() {
    finished = true;
    refreshDefinitions();
  }

  async function install() {
    if (!form.check()) return;
    try {
      if (!(await check())) return element.querySelector(".faulty")?.scrollIntoView({ block: "center" });
      await submit("POST", roomPath(room, "install"), { ...origin, ...choices, revision: review.revision });
      finish();
      if (element.isConnected) done();
    } catch (error) {
      if (!(error instanceof Problem) || error.facts.code !== "game_failed") return trouble.append(messageOf(error));
      finish();
      go({ room, path: [review.key], query: { tab: "errors" } }, "replaceState");
      announce("bad", "The game is installed, but failed as it started, and so is switched off.");
    }
  }

  /** @type {HTMLElement} */
  const element = h(
    "div",
    { class: "stack" },
    first.footprint.length > 0 && part("Its place", placer.element),
    first.inputs.length > 0 && part("Settings", form.element),
    agreement,
    trouble,
    h("div", { class: "row" }, action(button, { id: "game-agree", class: "primary" }, install)),
  );
  draw();
  return { element, unsaved: () => !finished && (!!choices.at || Object.keys(readForm().set).length > 0) };
}

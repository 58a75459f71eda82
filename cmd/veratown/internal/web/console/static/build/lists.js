// The overview of all kinds, and the list of one.

import { addressOf, setQuery } from "../address.js";
import { addressOfDefinition, definitionsOf, findDefinition, kindOf } from "../definitions.js";
import { h, patch, patchList, say } from "../dom.js";
import { state } from "../state.js";
import { badge, count } from "../words.js";
import { featureNote } from "./feature.js";
import { firstSteps } from "./first.js";
import { addressOfNew, badgesOf, heading } from "./parts.js";
import { describe } from "./views.js";

/** @import { Defined, Kind } from "../types.js" */
/** @import { Screen } from "./build.js" */

/** How many rows a list has until all are asked for. */
const FIRST_ROWS = 100;

/** The kinds that most rooms need come first, and the rest by title. */
const MAIN = ["locations", "doors", "rules", "games"];
const rank = (/** @type {Kind} */ { section }) => [...MAIN, section].indexOf(section);

/** @type {WeakMap<Defined, string>} */
const texts = new WeakMap();

/** @param {Defined[]} all */
function matching(all) {
  const wanted = (state.query.q ?? "").toLowerCase().split(/\s+/);
  return all.filter((d) => {
    const text =
      texts.get(d) ?? `${kindOf(d.section)?.noun} ${d.key} ${d.summary} ${wordsIn(d.definition)}`.toLowerCase();
    texts.set(d, text);
    return wanted.every((word) => text.includes(word));
  });
}

/** @type {(value: unknown) => string} */
const wordsIn = (value) =>
  value && typeof value === "object" ? Object.values(value).map(wordsIn).join(" ") : String(value);

/**
 * A search box with its list. The address holds what is searched for.
 * @param {string} label
 * @param {boolean} mixed Whether its rows are of several kinds.
 */
function finder(label, mixed) {
  const box = h("input", {
    type: "search",
    class: "grow",
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
  });
  box.addEventListener("input", () => setQuery({ q: box.value }, "replaceState"));
  const list = h("ul", { class: "definitions" });
  const total = h("p", { class: "muted grow", role: "status" });
  const more = h(
    "button",
    { type: "button", class: "all", click: () => setQuery({ all: "1" }, "replaceState") },
    "Show all",
  );

  /** @param {Defined} d */
  const row = (d) =>
    h(
      "li",
      { "data-key": `${d.section}/${d.key}` },
      h(
        "div",
        { class: "row" },
        h("a", { href: addressOfDefinition(d) }, d.key || kindOf(d.section)?.title),
        mixed && h("small", {}, kindOf(d.section)?.noun),
        ...badgesOf(d),
      ),
      h("div", { class: "reading" }, describe(d)),
    );

  return {
    box,
    results: h("div", { class: "stack" }, list, h("div", { class: "row" }, total, more)),
    /**
     * @param {Defined[]} all
     * @param {string} empty What to say if there are none at all.
     */
    draw(all, empty) {
      const { q = "" } = state.query;
      if (box.value !== q) box.value = q;
      const found = matching(all);
      const shown = state.query.all ? found : found.slice(0, FIRST_ROWS);
      patchList(list, shown.map(row));
      more.hidden = shown.length === found.length;
      const none = all.length > 0 ? "Nothing matches." : empty;
      say(total, found.length === 0 ? none : more.hidden ? "" : `The first ${shown.length} of ${found.length}.`);
    },
  };
}

/** @param {Kind} kind */
function tile({ section, title, help, single }) {
  // The switches that are stored don't tell how many features there are.
  const all = section === "features" ? [] : definitionsOf(section);
  const broken = all.filter((d) => d.problem).length;
  const href = section === "games" ? addressOf({ page: "games" }) : addressOf({ path: [section] });
  const amount = single ? !!findDefinition(section, "") && "set" : all.length > 0 && String(all.length);
  return h(
    "a",
    { class: "kind", href, "data-key": section },
    h(
      "span",
      { class: "row" },
      h("strong", { class: "grow" }, title),
      state.sectionsOff.includes(section) && badge("off"),
      broken > 0 && badge(count(broken, "problem"), "bad"),
      amount && badge(amount, "busy"),
    ),
    h("small", {}, help),
  );
}

/** @returns {Screen} */
export function overview() {
  const search = finder("Search all that is built", true);
  const first = h("div", { class: "card stack first-steps writes" });
  const [things, settings] = [h("div", { class: "kinds" }), h("div", { class: "kinds" })];
  const kinds = h("div", { class: "stack" }, things, h("h3", {}, "Settings"), settings);
  const file = h("a", { class: "button", href: addressOf({ path: ["world"] }) }, "World file");
  const top = h("div", { class: "row" }, h("h2", { tabindex: -1 }, "Build"), search.box, file);
  return {
    element: h("div", { class: "stack" }, first, h("div", { class: "card stack" }, top, search.results, kinds)),
    draw() {
      const searching = !!state.query.q;
      const steps = searching ? [] : firstSteps();
      first.hidden = steps.length === 0;
      patch(first, steps);
      kinds.hidden = searching;
      search.results.hidden = !searching;
      search.draw(searching ? (state.definitions ?? []) : [], "Nothing matches.");
      const sorted = state.kinds.toSorted((a, b) => rank(a) - rank(b) || a.title.localeCompare(b.title));
      patchList(things, sorted.filter((k) => !k.single).map(tile));
      patchList(settings, sorted.filter((k) => k.single).map(tile));
    },
  };
}

/**
 * @param {Kind} kind
 * @returns {Screen}
 */
export function kindList(kind) {
  const { section, title, noun, help } = kind;
  const search = finder(`Search ${title.toLowerCase()}`, false);
  const off = h("div", { class: "notes" });
  const add = h("a", { class: "button primary writes", id: "build-new", href: addressOfNew(section) }, `New ${noun}`);
  return {
    element: h(
      "div",
      { class: "card stack" },
      h("div", { class: "row" }, heading(title), add),
      h("p", { class: "muted" }, help),
      off,
      search.box,
      search.results,
    ),
    draw() {
      const all = definitionsOf(section);
      patch(off, featureNote(kind));
      search.box.hidden = all.length === 0;
      search.draw(all, "There are none yet.");
    },
  };
}

// The command bar at the foot of every page.

import { allCommands } from "../commands.js";
import { $, h, patch, patchList } from "../dom.js";
import { state, watch, whenChanged } from "../state.js";
import { badge } from "../words.js";
import { suggest } from "./complete.js";
import { earlier, given, run } from "./history.js";
import { bare, commandOf, mayGive, wordsOf } from "./line.js";

/** @import { Command } from "../types.js" */

const field = h("input", {
  id: "bar-line",
  class: "grow mono",
  role: "combobox",
  placeholder: "Type a command, such as status",
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: "false",
  enterkeyhint: "send",
  "aria-label": "Command",
  "aria-autocomplete": "list",
  "aria-controls": "bar-options",
  "aria-describedby": "bar-usage",
  "aria-keyshortcuts": "/ Control+K Meta+K",
});
const results = h("div", { id: "bar-results", role: "log", tabindex: 0, "aria-label": "Results" });
const options = h("div", { id: "bar-options", role: "listbox", tabindex: -1, "aria-label": "Suggestions" });
const usage = h("p", { id: "bar-usage", class: "grow" });
const closer = h("button", { type: "button", class: "link", click: close }, "Close");
const panel = h("div", { id: "bar-panel", hidden: true }, results, options, h("div", { class: "row" }, usage, closer));
const form = h("form", { class: "row" }, field, h("kbd", {}, "Ctrl K"), h("button", { type: "submit" }, "Run"));
const bar = h("section", { id: "bar", "aria-label": "Command bar" }, panel, form);

/** @type {Command[]} */
let commands = [];
/** @type {import("./complete.js").Suggestion[]} */
let suggestions = [];
/** Whether suggestions are wanted, and which of them is picked, or -1. */
let [suggesting, picked] = [false, -1];
/** Which earlier line is in the field, or -1, and what was being typed before. */
let [recalled, draft] = [-1, ""];

async function loadCommands() {
  commands = await allCommands().catch(() => commands); // the next use tries again
  draw();
}

/** @returns {(Node | string)[]} */
function hint() {
  const command = commandOf(commands, wordsOf(bare(field.value)));
  const now = state.past ? "Commands act on the room as it is now. " : "";
  if (!command) return [`${now}Tab completes · ↓ suggestions · ↑ earlier commands · Esc closes`];
  const barred = command.members_only ? "Only a member can give it." : "This token is read-only, and can't give it.";
  return [h("code", {}, `${command.name} ${command.usage}`), now + (mayGive(command) ? command.summary : barred)];
}

/** @param {import("./history.js").Given} entry */
function resultOf({ id, room, line, cut, status, text }) {
  const tone = /** @type {const} */ ({ running: "busy", done: "good", refused: "bad" })[status];
  const where = room !== state.room && h("small", {}, `in ${room}`);
  const head = h("p", { class: "row" }, h("code", { class: "grow" }, line, cut && "…"), where, badge(status, tone));
  return h("div", { "data-key": id, class: tone }, head, h("p", { class: "said" }, text));
}

function draw() {
  if (panel.hidden) return;
  suggestions = suggesting ? suggest(commands, field.value) : [];
  picked = Math.min(picked, suggestions.length - 1);
  const option = (/** @type {(typeof suggestions)[number]} */ { text, note }, /** @type {number} */ i) =>
    h(
      "div",
      { id: `bar-option-${i}`, role: "option", "aria-selected": String(i === picked), click: () => accept(i) },
      h("code", {}, text),
      h("small", {}, note),
    );
  patch(options, suggestions.map(option));
  patchList(results, given.map(resultOf));
  patch(usage, [h("span", {}, ...hint())]);
  field.ariaExpanded = String(suggestions.length > 0);
  if (picked < 0) field.removeAttribute("aria-activedescendant");
  else field.setAttribute("aria-activedescendant", `bar-option-${picked}`);
}

function open() {
  panel.hidden = false;
  draw();
}

function close() {
  [panel.hidden, suggesting, suggestions, field.ariaExpanded] = [true, false, [], "false"];
}

/**
 * @param {string} line
 * @param {boolean} suggestMore
 */
function setLine(line, suggestMore) {
  if (field.value !== line) field.value = line;
  [suggesting, picked, recalled] = [suggestMore, -1, -1];
  open();
  options.scrollTop = 0;
}

/** @param {number} index */
function accept(index) {
  setLine(suggestions[index].line, true);
  field.focus();
}

/** @param {number} by 1 goes back in time. */
function recall(by) {
  const [lines, to] = [earlier(), recalled + by];
  if (to >= lines.length) return;
  if (recalled < 0) draft = field.value;
  setLine(lines[to] ?? draft, false);
  recalled = to;
}

/** @param {number} by */
function pick(by) {
  [suggesting, picked] = [true, picked + by];
  open();
  options.children[picked]?.scrollIntoView({ block: "nearest" });
}

/** @param {number | undefined} id */
function reveal(id) {
  open();
  const entry = results.querySelector(`[data-key="${id}"]`);
  if (entry instanceof HTMLElement) results.scrollTop = entry.offsetTop;
}

async function submit() {
  const line = field.value.trim();
  if (!line) return;
  draft = "";
  setLine("", false);
  if (commands.length === 0) await loadCommands();
  const ended = run(commands, line);
  reveal(given.at(-1)?.id);
  reveal((await ended).id);
}

/**
 * Reports whether the key has done something in the bar.
 * @param {KeyboardEvent} event
 */
function steer({ key, shiftKey }) {
  if (key === "ArrowUp" && picked >= 0) pick(-1);
  else if (key === "ArrowUp") recall(1);
  else if (key === "ArrowDown" && recalled >= 0) recall(-1);
  else if (key === "ArrowDown") pick(1);
  else if (key === "Enter" && suggestions[picked]) accept(picked);
  else if (key === "Tab" && !shiftKey && suggestions.length > 0) accept(Math.max(picked, 0));
  else if (key === "Escape" && suggestions.length > 0) setLine(field.value, false);
  else return false;
  return true;
}

/** @type {Element | null} What had the focus before the shortcut. */
let cameFrom = null;

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const typing = event.target instanceof Element && event.target.closest("input, textarea, select");
  const wanted = event.ctrlKey || event.metaKey ? event.key.toLowerCase() === "k" : event.key === "/" && !typing;
  if (!wanted || $("app").hidden) return;
  event.preventDefault();
  if (document.activeElement !== field) cameFrom = document.activeElement;
  field.focus();
  open();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.isComposing) return;
  if (event.target === field && steer(event)) event.preventDefault();
  else if (event.key === "Escape") {
    close();
    field.blur();
    if (cameFrom instanceof HTMLElement) cameFrom.focus();
    cameFrom = null;
  } else return;
  event.stopPropagation();
}

export function startBar() {
  $("app").append(bar);
  addEventListener("keydown", shortcut);
  bar.addEventListener("keydown", onKey);
  for (const type of ["pointerdown", "focusin"]) {
    addEventListener(type, (event) => event.composedPath().includes(bar) || close());
  }
  field.addEventListener("focus", () => {
    open();
    loadCommands();
  });
  field.addEventListener("input", () => setLine(field.value, field.value.trim() !== ""));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  // What one token did is not for the next to read.
  whenChanged(
    () => state.session,
    () => {
      [given.length, field.value, draft] = [0, "", ""];
      results.replaceChildren();
    },
  );
  const lists = () => [state.live, state.definitions, state.room, state.past];
  let drawnFrom = lists();
  watch(() => {
    if (lists().some((value, i) => value !== drawnFrom[i])) draw();
    drawnFrom = lists();
  });
}

// The editor of one definition, of any kind.

import { go } from "../address.js";
import { messageOf, Problem } from "../api.js";
import { give } from "../commands.js";
import { findDefinition, readDefinitions } from "../definitions.js";
import { h, patch } from "../dom.js";
import { regionsIn } from "../form/regions.js";
import { capital } from "../form/rows.js";
import { endPick } from "../map/pick.js";
import { tileAt } from "../map/tiles.js";
import { delay } from "../pace.js";
import { state, update, writable } from "../state.js";
import { conflictPanel, equal } from "./conflict.js";
import { featureNote } from "./feature.js";
import { historyPanel } from "./history.js";
import { announce, complain, retireNotice } from "./notice.js";
import { action, addressOfNew, badgesOf, callout, heading, labelOf, linkTo } from "./parts.js";
import { confirmRemoval } from "./removal.js";
import { definitionOf, makeSheet, valuesOf } from "./sheet.js";
import { describe, viewOf } from "./views.js";

/** @import { Defined, Kind, Outcome, Written } from "../types.js" */
/** @import { Values } from "./sheet.js" */

/**
 * @param {Kind} kind
 * @param {string | undefined} key It is undefined for a new definition, and "" for a setting.
 * @returns {import("./build.js").Screen}
 */
export function editor(kind, key) {
  const { section, single, noun } = kind;
  const isNew = key === undefined;
  const room = state.room;
  const label = isNew ? `new ${noun}` : single ? kind.title : labelOf({ section, key });
  const stored = () => (isNew ? undefined : findDefinition(section, key));

  /** The definition that the form began from. A save names its revision. */
  let base = stored();
  /** @type {Values} What the form read before any work was done in it. */
  let untouched = {};
  /** @type {ReturnType<typeof makeSheet>} */
  let sheet;
  let saving = false;
  /** @type {Defined | undefined | null} The other side of the conflict on show, or null if none is. */
  let theirs = null;

  const dirty = () => !equal(sheet.read(), untouched);
  const outdated = () => stored()?.revision !== base?.revision || !equal(stored()?.definition, base?.definition);

  const [tools, notes, conflict] = ["row", "notes", "notes"].map((name) => h("div", { class: name }));
  const fields = h("fieldset");
  const unsaved = h("span", { class: "muted grow", role: "status" });
  const discarder = action(isNew ? "Cancel" : "Discard changes", "discard", discard);
  const buttons = h(
    "div",
    { class: "row saving writes" },
    h("button", { type: "submit", class: "primary", id: "build-save" }, "Save"),
    discarder,
    unsaved,
  );
  const form = h("form", { class: "stack", novalidate: true }, fields, buttons);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save();
  });
  const aside = h("div", { class: "card aside" });
  const history = isNew ? undefined : historyPanel(kind, key, restore);
  const title = heading(capital(label), single ? undefined : kind);
  const element = h(
    "div",
    { class: "stack", id: "editor" },
    h("div", { class: "card stack" }, h("div", { class: "row" }, title, tools), notes, conflict, form),
    aside,
    history?.element,
  );

  /**
   * Fills the form from the stored definition, or with work that is to be saved over it.
   * @param {Values} [work]
   */
  function load(work) {
    base = stored();
    sheet = makeSheet(kind, isNew, valuesOf(kind, base?.definition), edited);
    untouched = sheet.read();
    if (work) sheet = makeSheet(kind, isNew, work, edited);
    fields.replaceChildren(sheet.element);
    draw();
  }

  function showUnsaved() {
    const work = dirty() ? regionsIn(sheet.read()) : null;
    unsaved.textContent = work ? "Not saved yet" : "";
    discarder.hidden = !isNew && !work;
    if (!equal(work, state.unsaved)) update({ unsaved: work });
  }

  function edited() {
    if (!element.isConnected) return;
    showUnsaved();
    if (dirty() && !saving) retireNotice();
  }

  function discard() {
    if (isNew) go({ path: [section] });
    else if (!dirty() || confirm("Discard your changes?")) load();
  }

  /** @param {unknown} definition An earlier one. */
  function restore(definition) {
    if (dirty() && !confirm("Replace your unsaved changes with that version?")) return;
    load(valuesOf(kind, definition));
    announce("That version is in the form. Save to keep it.");
  }

  /**
   * Gives a command that changes the definition, unless someone else has changed it.
   * @param {"world save" | "world remove"} command
   * @param {Record<string, unknown>} args
   * @returns {Promise<{ change?: string, warnings?: string[] }>}
   */
  async function write(command, args) {
    // Nothing can be typed meanwhile, since the form is filled anew afterwards.
    if (fields.contains(document.activeElement)) buttons.querySelector("button")?.focus();
    saving = fields.inert = true;
    try {
      /** @type {Outcome<Written>} */
      const { id, result } = await give(command, {
        kind: section,
        key: key || undefined,
        revision: base?.revision ?? 0,
        ...args,
      });
      return { change: result?.changes?.length ? id : undefined, warnings: result?.warnings };
    } finally {
      await readDefinitions();
      saving = fields.inert = false;
    }
  }

  const onShow = () => element.isConnected && state.room === room;

  /** Waits until the form holds all the work, also the tiles that are being picked. */
  async function settle() {
    if (state.draft) endPick(["area", "path"].includes(state.draft.mode) ? state.draft.tiles.map(tileAt) : null);
    await delay(0);
    await sheet.settled();
  }

  async function save() {
    await settle();
    if (saving) return;
    if (outdated()) return showConflict();
    if (!sheet.check()) return;
    const work = sheet.read();
    try {
      const done = await write("world save", { definition: definitionOf(kind, work) });
      if (!onShow()) return;
      untouched = work;
      // The bot may have tidied the key.
      const added = isNew && [work.key, String(work.key).toLowerCase()].find((k) => findDefinition(section, k));
      const advice = isNew && viewOf(section).next ? ` ${viewOf(section).next}` : "";
      announce(`Saved ${isNew ? labelOf({ section, key: added || work.key }) : label}.${advice}`, {
        ...done,
        carry: isNew,
      });
      if (isNew) go({ path: [section, added || work.key] }, "replaceState");
      else if (outdated() || !done.change) load();
    } catch (error) {
      if (onShow()) refused(error);
    }
  }

  /** @param {unknown} error */
  function refused(error) {
    const { code, path = "" } = error instanceof Problem ? error.facts : {};
    if (code === "stale_revision" && isNew) {
      sheet.showErrors([{ path: "key", detail: `Another ${noun} has this key already. Choose a different one.` }]);
    } else if (outdated()) showConflict();
    else sheet.showErrors([{ path: String(path), detail: messageOf(error).replace(/^That is no [\w-]+: /, "") }]);
  }

  function showConflict() {
    draw();
    conflict.scrollIntoView({ block: "start" });
    conflict.querySelector("h3")?.focus({ preventScroll: true });
  }

  /** Enables or disables what is stored, and leaves the work in the form unsaved. */
  async function toggle() {
    if (!base || outdated()) return showConflict();
    const disabled = !base.definition.disabled || undefined;
    const work = dirty() ? { ...sheet.read(), disabled } : undefined;
    try {
      const done = await write("world save", { definition: { ...base.definition, disabled } });
      if (!onShow()) return;
      if (stored()?.revision === base.revision + 1) load(work);
      draw();
      announce(`${disabled ? "Disabled" : "Enabled"} ${label}.`, done);
    } catch (error) {
      complain(error);
      draw();
    }
  }

  async function remove() {
    const seen = base;
    if (outdated()) return showConflict();
    try {
      if (!(await confirmRemoval(section, key ?? "", single ? `Reset ${label}` : `Remove ${label}`))) return;
      const done = await write("world remove", { revision: seen?.revision });
      if (!onShow()) return;
      load();
      announce(`${single ? "Reset" : "Removed"} ${label}.`, { ...done, carry: !single });
      if (!single) go({ path: [section] });
    } catch (error) {
      complain(error);
      draw();
    }
  }

  const switcher = action("", "toggle writes", toggle);
  const remover = action(single ? "Reset" : "Remove", "danger remove writes", remove);
  const copier = h("a", { class: "button writes", href: addressOfNew(section, key) }, "Duplicate");
  tools.append(switcher, copier, remover);

  function drawNotes() {
    const now = stored();
    const users = state.definitions?.filter((d) => d.uses?.some((u) => u.section === section && u.key === key)) ?? [];
    const all = [
      now && !single
        ? h("div", { class: "row" }, ...badgesOf(now), h("div", { class: "reading grow" }, describe(now)))
        : h("p", { class: "muted" }, form.hidden ? `No ${noun} has this key. It may have been removed.` : kind.help),
      users.length > 0 &&
        h(
          "p",
          { class: "links" },
          "Used by ",
          ...users.slice(0, 8).map(linkTo),
          users.length > 8 && `and ${users.length - 8} more`,
        ),
      now?.game &&
        callout(
          "busy",
          h("p", {}, "This comes with a game, and is changed there: ", linkTo({ section: "games", key: now.game })),
        ),
      now?.problem && callout("bad", h("p", {}, `This can't work now. ${capital(now.problem)}`)),
      ...featureNote(kind),
    ];
    patch(
      notes,
      all.filter((note) => note instanceof Node),
    );
  }

  function drawConflict() {
    const now = outdated() ? stored() : null;
    if (now === null) conflict.replaceChildren();
    else if (theirs === null || !equal(now, theirs)) {
      /** @param {Values} merged */
      const keep = (merged) => {
        load(merged);
        return save();
      };
      conflict.replaceChildren(
        conflictPanel({ kind, base, theirs: now, mine: () => sheet.read(), settle, keep, drop: () => load() }),
      );
    }
    theirs = now;
  }

  function draw() {
    if (saving) return;
    // With no work to lose, the form follows the room.
    if (outdated() && !dirty() && !state.draft) return load();
    const now = stored();
    const locked = !writable() || !!now?.game;
    form.hidden = !isNew && !single && !base && !dirty();
    fields.disabled = buttons.hidden = locked;
    tools.hidden = locked || !now;
    copier.hidden = single;
    switcher.hidden = !kind.schema.properties?.disabled;
    switcher.textContent = now?.definition.disabled ? "Enable" : "Disable";
    showUnsaved();
    if (now && !aside.firstChild) aside.append(viewOf(section).aside?.(now) ?? "");
    aside.hidden = !now || !viewOf(section).aside;
    drawNotes();
    drawConflict();
    history?.draw(now);
  }

  const original = isNew && findDefinition(section, state.query.copy);
  load(original ? { ...original.definition, key: undefined } : undefined);
  return {
    element,
    beside: viewOf(section).beside ? aside : undefined,
    draw,
    unsaved: () => dirty() && `Drop your unsaved changes to ${isNew ? `the ${label}` : label}?`,
  };
}

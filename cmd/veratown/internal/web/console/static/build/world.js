// Downloading the world file, and uploading one with its difference shown first.

import { messageOf, Problem, roomPath, send, submit } from "../api.js";
import { readDefinitions } from "../definitions.js";
import { h } from "../dom.js";
import { capital } from "../form/rows.js";
import { newest } from "../pace.js";
import { state, writable } from "../state.js";
import { count } from "../words.js";
import { differencesOf } from "./differences.js";
import { announce, complain } from "./notice.js";
import { action, callout, detailsOf, heading, verbBadge } from "./parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Difference, FileProblem } from "../types.js" */

const CHANGED = "The room has changed since you chose the file. This is the difference now.";

/** @param {boolean} map */
async function download(map) {
  const { room } = state;
  const path = writable() ? roomPath(room, "world", "export") : roomPath(room, "world");
  const response = await send(`${path}?map=${map}`, { method: writable() ? "POST" : "GET" });
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: `${room}.yaml` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Reads a file in UTF-8, or in the UTF-16 that Windows may save.
 * @param {File} file
 */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not a text in UTF-8. Save it as that, and choose it again.`);
  }
}

/** @param {Difference} difference */
function changesOf({ changes, warnings }) {
  // Removals come first, since they are what one may not expect.
  const order = ["remove", "change", "add"];
  const sorted = changes.toSorted((a, b) => order.indexOf(a.verb) - order.indexOf(b.verb));
  const rows = sorted.map((c) =>
    h("li", {}, h("div", { class: "row" }, verbBadge(c.verb), capital(c.what)), differencesOf(c.details)),
  );
  return [
    warnings.length > 0 && callout("warn", detailsOf(warnings)),
    h("ul", { class: "revisions changes" }, ...rows),
  ];
}

/** @returns {import("./build.js").Screen} */
export function worldFile() {
  const withMap = h("input", { type: "checkbox", id: "world-map" });
  const onlyAdd = h("input", { type: "checkbox", id: "world-add", change: () => preview() });
  const chooser = h("input", {
    type: "file",
    id: "world-upload",
    accept: ".yaml,.yml,.json,.txt",
    hidden: true,
    change: choose,
  });
  const result = h("div", { class: "stack", id: "world-difference", "aria-live": "polite" });
  const next = newest();
  /** @type {{ name: string, text: string } | undefined} */
  let file;
  /** @type {string | undefined} The fingerprint of the difference on show. */
  let shown;
  let known = state.definitions;

  const show = (/** @type {Child[]} */ ...children) =>
    result.replaceChildren(...children.filter((c) => c instanceof Node));

  function forget() {
    file = undefined;
    next();
    show();
  }

  async function choose() {
    const [chosen] = chooser.files ?? [];
    if (!chosen) return;
    forget();
    try {
      file = { name: chosen.name, text: await textOf(chosen) };
      show(h("p", { class: "muted" }, `Comparing ${chosen.name} with the room…`));
      await preview();
    } catch (error) {
      fail(error);
    }
    chooser.value = ""; // so that the same file can be chosen again once it is mended
  }

  /** @param {unknown} error */
  function fail(error) {
    shown = undefined;
    const problems = /** @type {FileProblem[] | undefined} */ (
      error instanceof Problem ? error.facts.problems : undefined
    );
    const lines = problems?.map(({ line, text }) => (line ? `Line ${line}: ${text}` : text)) ?? [messageOf(error)];
    show(callout("bad", h("h3", {}, "This file can't be applied"), detailsOf(lines)));
  }

  /**
   * @param {string} [note] Why it is shown again.
   * @returns {Promise<void>}
   */
  async function preview(note) {
    if (!file) return;
    const [signal, { name, text }, add] = [next(), file, onlyAdd.checked];
    try {
      /** @type {Difference} */
      const difference = await submit("POST", roomPath(state.room, "world", "preview"), { text, add });
      const { changes, fingerprint } = difference;
      if (signal.aborted || (note && fingerprint === shown)) return;
      shown = fingerprint;
      if (changes.length === 0) return show(h("p", {}, `The room is already as ${name} has it.`));
      const confirm = action(`Apply ${count(changes.length, "change")}`, "primary apply", () =>
        apply({ text, add, fingerprint }),
      );
      const buttons = h("div", { class: "row saving" }, confirm, action("Cancel", "", forget));
      show(
        h("h3", {}, `What ${name} would do`),
        !!note && callout("warn", h("p", {}, note)),
        ...changesOf(difference),
        buttons,
      );
    } catch (error) {
      if (!signal.aborted) fail(error);
    }
  }

  /** @param {object} body */
  async function apply(body) {
    const applied = file;
    file = undefined;
    try {
      /** @type {Difference} */
      const done = await submit("PUT", roomPath(state.room, "world"), body);
      forget();
      await readDefinitions();
      announce(`Applied ${count(done.changes.length, "change")}.`, done);
    } catch (error) {
      file = applied;
      if (error instanceof Problem && error.facts.code === "stale_revision") await preview(CHANGED);
      else complain(error);
    }
  }

  const flag = (/** @type {HTMLElement} */ box, /** @type {string} */ text) => h("label", { class: "flag" }, box, text);
  const save = action("Download", "download", () => download(withMap.checked).catch(complain));
  return {
    element: h(
      "div",
      { class: "stack" },
      h(
        "div",
        { class: "card stack" },
        heading("World file"),
        h(
          "p",
          { class: "muted" },
          "All that is built in this room, in one file: to keep as a backup, or to copy to another room. Door codes are not in it.",
        ),
        h("div", { class: "row" }, save, flag(withMap, "With the map")),
      ),
      h(
        "div",
        { class: "card stack writes" },
        h("h2", {}, "Upload one"),
        h("p", { class: "muted" }, "You see what it would change before anything does."),
        h(
          "div",
          { class: "row" },
          action("Choose a file…", "", () => chooser.click()),
          chooser,
          flag(onlyAdd, "Remove nothing that the file lacks"),
        ),
        result,
      ),
    ),
    draw() {
      if (known !== state.definitions) preview(CHANGED);
      known = state.definitions;
    },
  };
}

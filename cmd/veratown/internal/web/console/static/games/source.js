// Reading a game's files.

import { h } from "../dom.js";

/**
 * Spells out the characters that could make code read otherwise than it runs.
 * @param {string} line
 */
const visible = (line) =>
  line.replace(/[\p{Bidi_Control}\u2028\u2029]/gu, (c) => `‹U+${c.charCodeAt(0).toString(16)}›`);

/**
 * @param {Record<string, string>} files
 * @param {{ file?: string, line?: number, chosen?: (file: string) => void }} [options] The line is marked.
 */
export function sourceBrowser(files, { file, line, chosen } = {}) {
  const names = Object.keys(files);
  const first = [file, "game.js"].find((name) => name && names.includes(name)) ?? names[0];
  const options = names.map((name) => h("option", { value: name, selected: name === first }, name));
  const select = h("select", { "aria-label": "File" }, ...options);
  const code = h("ol", { class: "game-code mono", tabindex: 0, "aria-label": "Its lines" });

  function draw() {
    code.replaceChildren();
    for (const text of files[select.value].replace(/\n$/, "").split("\n")) code.append(h("li", {}, visible(text)));
    const marked = select.value === file && line ? code.children[line - 1] : undefined;
    marked?.setAttribute("aria-current", "true");
    requestAnimationFrame(() => marked?.scrollIntoView({ block: "center" }));
  }

  select.addEventListener("change", () => (chosen ? chosen(select.value) : draw()));
  draw();
  return h("div", { class: "stack" }, h("div", {}, select), code);
}

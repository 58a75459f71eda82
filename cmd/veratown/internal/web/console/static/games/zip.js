// Choosing a game's zip.

import { go } from "../address.js";
import { h } from "../dom.js";
import { announce } from "./notice.js";

const MAX_MIB = 4;

/** @type {{ zip: string, zip_name: string } | null} The last one. A reload forgets it. */
export let chosenZip = null;

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
const base64Of = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });

/** @param {File} file */
async function open(file) {
  if (file.size > MAX_MIB * 2 ** 20) {
    return announce("bad", `${file.name} is over ${MAX_MIB} MiB, which is more than a game's zip may be.`);
  }
  try {
    chosenZip = { zip: await base64Of(file), zip_name: file.name };
    go({ query: { zip: file.name } });
  } catch {
    announce("bad", `${file.name} could not be read.`);
  }
}

/**
 * Returns a button that asks for a zip, and then shows its game.
 * @param {string} text
 */
export function zipButton(text) {
  const input = h("input", { id: "game-zip", type: "file", accept: ".zip,application/zip", hidden: true });
  input.addEventListener("change", async () => {
    if (input.files?.[0]) await open(input.files[0]);
    input.value = ""; // or the same file could not be chosen again
  });
  return h("span", {}, h("button", { type: "button", click: () => input.click() }, text), input);
}

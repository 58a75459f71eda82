// The line at the top of the page that says how the last action went. It lasts until the address changes.

import { messageOf } from "../api.js";
import { h } from "../dom.js";

export const notice = h("p", { id: "game-notice", role: "status" });
let address = "";

/**
 * @param {"good" | "bad"} tone
 * @param {(Node | string)[]} content
 */
export function announce(tone, ...content) {
  address = location.hash;
  notice.className = `game-note ${tone}`;
  notice.replaceChildren(...content);
  notice.scrollIntoView({ block: "nearest" });
}

export function expireNotice() {
  if (location.hash !== address && notice.firstChild) notice.replaceChildren();
}

/**
 * Returns a button that ignores clicks while its work is under way, and announces a failure.
 * @param {string} text
 * @param {import("../dom.js").Attributes} attributes
 * @param {() => unknown} work
 */
export function action(text, attributes, work) {
  const button = h("button", { type: "button", ...attributes }, text);
  button.addEventListener("click", async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    try {
      await work();
    } catch (error) {
      announce("bad", messageOf(error));
    } finally {
      button.ariaDisabled = null;
    }
  });
  return button;
}

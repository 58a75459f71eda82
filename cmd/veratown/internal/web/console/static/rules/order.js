// A list of fields that can be taken out, and put in another order by mouse, finger and keyboard.

import { h, say } from "../dom.js";
import { filled } from "../form/plain.js";

/** @import { Field } from "../form/form.js" */

/**
 * @param {string} noun What an item is called.
 * @param {() => void} changed
 * @param {boolean} ordered Whether their order matters.
 */
export function fieldList(noun, changed, ordered) {
  const list = h("ol", { class: `clauses${ordered ? " ordered" : ""}` });
  const news = h("p", { class: "unseen", role: "status" });
  const element = h("div", { class: "stack" }, list, news);
  /** @type {WeakMap<Element, Field>} */
  const fields = new WeakMap();
  const all = () => [...list.children].flatMap((item) => fields.get(item) ?? []);

  /**
   * Swaps an item with a neighbour. It is the neighbour that moves, so that the item keeps the focus and the pointer.
   * @param {Element} item
   * @param {boolean} up
   */
  function move(item, up) {
    const other = up ? item.previousElementSibling : item.nextElementSibling;
    if (!other) return;
    if (up) item.after(other);
    else item.before(other);
    say(news, `The ${noun} is now number ${[...list.children].indexOf(item) + 1} of ${list.children.length}.`);
    changed();
  }

  /** @param {HTMLElement} item */
  function handleOf(item) {
    const name = `Move this ${noun}: drag it, or press the up and down arrows`;
    const handle = h("button", { type: "button", class: "handle writes", "aria-label": name, title: name }, "⠿");
    const middle = (/** @type {Element | null} */ e) =>
      e ? e.getBoundingClientRect().y + e.clientHeight / 2 : Number.NaN;
    handle.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
      event.preventDefault();
      move(item, event.key === "ArrowUp");
      handle.scrollIntoView({ block: "nearest" });
    });
    handle.addEventListener("pointerdown", ({ pointerId }) => {
      if (handle.matches(":disabled")) return;
      handle.setPointerCapture(pointerId);
      item.classList.add("dragged");
    });
    handle.addEventListener("pointermove", ({ pointerId, clientY }) => {
      if (!handle.hasPointerCapture(pointerId)) return;
      while (clientY < middle(item.previousElementSibling)) move(item, true);
      while (clientY > middle(item.nextElementSibling)) move(item, false);
    });
    handle.addEventListener("lostpointercapture", () => item.classList.remove("dragged"));
    return handle;
  }

  /** @param {Field} field */
  function add(field) {
    const item = h("li");
    /** @type {(sign: string, name: string, click: () => void) => HTMLElement} */
    const tool = (sign, name, click) => h("button", { type: "button", "aria-label": name, title: name, click }, sign);
    const remove = () => {
      const next = (item.nextElementSibling ?? item.previousElementSibling)?.querySelector("summary, button");
      const focus = next ?? element.querySelector(":scope > .palette > button, :scope > .add");
      item.remove();
      if (focus instanceof HTMLElement) focus.focus();
      changed();
    };
    const tools = h(
      "div",
      { class: "tools writes" },
      ordered && tool("↑", "Move up", () => move(item, true)),
      ordered && tool("↓", "Move down", () => move(item, false)),
      tool("×", `Take this ${noun} out`, remove),
    );
    item.append(...(ordered ? [handleOf(item)] : []), field.element, tools);
    fields.set(item, field);
    list.append(item);
  }

  return {
    element,
    add,
    all,
    read: () => filled(all().map((field) => field.read())),
    /** @param {string[]} path */
    locate: ([index, ...rest]) => all()[Number(index)]?.locate?.(rest),
  };
}

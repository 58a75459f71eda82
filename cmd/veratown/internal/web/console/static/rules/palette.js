// The list from which a trigger, a condition or a step is chosen.

import { messageOf } from "../api.js";
import { h } from "../dom.js";

/** @import { Form } from "./grammar.js" */

/**
 * Returns a button that opens the list in place, and closes it again on a choice or on Escape.
 * @param {string} label
 * @param {() => Promise<Form[]>} offered
 * @param {(form: Form) => void} choose
 */
export function palette(label, offered, choose) {
  const button = h("button", { type: "button", class: "add", "aria-expanded": "false" }, label);
  const search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search the list" });
  const list = h("div", { class: "offers" });
  const panel = h("div", { class: "stack", hidden: true }, search, list);
  /** @type {Form[]} */
  let forms = [];

  /** @param {boolean} open */
  function show(open) {
    panel.hidden = !open;
    button.ariaExpanded = String(open);
    search.value = "";
    list.replaceChildren();
  }

  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const found = forms.filter((f) => `${f.title} ${f.name} ${f.group}`.toLowerCase().includes(wanted));
    const offer = (/** @type {Form} */ form) => {
      const click = () => {
        show(false);
        choose(form);
      };
      return h("button", { type: "button", value: form.name, title: form.help, click }, form.title);
    };
    const groups = [...Map.groupBy(found, (f) => f.group)].map(([name, some]) =>
      h("div", { role: "group", "aria-label": name }, h("small", {}, name), ...some.map(offer)),
    );
    list.replaceChildren(...(groups.length > 0 ? groups : [h("p", { class: "muted" }, "Nothing has that name.")]));
  }

  button.addEventListener("click", async () => {
    show(!!panel.hidden);
    if (panel.hidden) return;
    try {
      forms = await offered();
      draw();
    } catch (error) {
      list.replaceChildren(h("p", { class: "error", role: "alert" }, messageOf(error)));
    }
    // A phone's keyboard would cover the list.
    if (!matchMedia("(pointer: coarse)").matches) search.focus({ preventScroll: true });
    panel.scrollIntoView({ block: "nearest" });
  });
  search.addEventListener("input", draw);
  panel.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      event.stopPropagation();
      show(false);
      button.focus();
    } else if (event.key === "Enter" && event.target === search) {
      event.preventDefault();
      list.querySelector("button")?.click();
    }
  });
  return h("div", { class: "palette stack writes" }, button, panel);
}

// A door's codes. They are no part of its definition, since they are secret.

import { guard } from "../address.js";
import { messageOf } from "../api.js";
import { give } from "../commands.js";
import { h } from "../dom.js";
import { makeForm } from "../form/form.js";
import { newest } from "../pace.js";
import { state } from "../state.js";
import { onEvent, onResync } from "../stream.js";
import { badge, when } from "../words.js";
import { action } from "./parts.js";
import { registerView } from "./views.js";

/** @import { Defined, Outcome, Page, Schema } from "../types.js" */
/** @typedef {{ name: string, for?: string, once?: boolean, expires?: string }} Code */

/** @type {Schema} */
const schema = {
  type: "object",
  required: ["name", "code"],
  properties: {
    name: { type: "string", description: "What admins call it. It is no secret.", examples: ["guest"] },
    code: { type: "string", description: "What members whisper. It is never shown again.", examples: ["4821"] },
    expires: { type: "string", title: "Expires after", "x-type": "duration", default: "never" },
    for: {
      type: "string",
      title: "Only for",
      "x-type": "access",
      "x-section": "groups",
      default: "anyone",
      examples: ["admin", "whitelist"],
    },
    once: { type: "boolean", title: "It works only once" },
  },
};

/** @type {{ element: HTMLElement, read: () => unknown, typed: () => boolean } | undefined} The panel made last. */
let panel;

/** @param {Defined} door */
function codesPanel({ key }) {
  const list = h("ul", { class: "list" });
  const note = h("p", { role: "status" });
  const fields = h("div");
  const adding = h(
    "form",
    { class: "stack writes", novalidate: true },
    fields,
    h("div", {}, h("button", { type: "submit" }, "Add the code")),
  );
  const element = h("section", { class: "stack", id: "door-codes" }, h("h2", {}, "Codes"), list, adding, note);
  const next = newest();
  let form = makeForm(schema, {});
  /** @type {Code[]} */
  let codes = [];

  /** @param {Code} code */
  function row({ name, once, expires, for: who }) {
    const remove = async () => {
      if (!confirm(`Remove the code “${name}”? This can't be undone.`)) return;
      note.textContent = await give("door code", { key, name, code: "remove" }).then(
        ({ text = "" }) => text,
        messageOf,
      );
      await read();
    };
    const limits = [who && `for ${who.replace(":", " ")}`, once && "once", expires && `until ${when(expires)}`];
    return h(
      "li",
      {},
      h("strong", { class: "grow" }, name),
      ...limits.map((text) => !!text && badge(text)),
      action("Remove", "link writes", remove),
    );
  }

  async function read() {
    const signal = next();
    try {
      /** @type {Outcome<Page<Code>>} */
      const { result } = await give("door codes", { key });
      if (signal.aborted) return;
      codes = result.items;
      list.dataset.empty = "It has no code yet.";
      list.replaceChildren(...codes.map(row));
    } catch (error) {
      if (!signal.aborted) note.textContent = messageOf(error);
    }
  }

  adding.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!form.check()) return;
    const code = form.read();
    const taken = codes.some(({ name }) => name === code.name.toLowerCase());
    if (taken && !confirm(`Replace the code “${code.name}”? This can't be undone.`)) return;
    try {
      note.textContent = (await give("door putcode", { key, ...code })).text ?? "";
      form = makeForm(schema, {});
      fields.replaceChildren(form.element);
      await read();
    } catch (error) {
      form.showErrors([{ detail: messageOf(error) }]);
    }
  });

  fields.append(form.element);
  read();
  panel = { element, read, typed: () => !!form.read().code };
  return element;
}

export function startCodes() {
  const shown = () => (panel?.element.isConnected ? panel : undefined);
  registerView("doors", { aside: codesPanel, next: "Its codes are set under the form." });
  onEvent(({ room, type }) => room === state.room && /^door\.code_(set|removed)/.test(type) && shown()?.read());
  onResync(() => shown()?.read());
  guard(() => !!shown()?.typed() && "Drop the code that you have typed?");
}

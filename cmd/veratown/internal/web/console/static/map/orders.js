// What can be done with the picked member.

import { addressOf } from "../address.js";
import { roomPath, submit } from "../api.js";
import { $, button, h, input, onSubmit, patchList, say, typed } from "../dom.js";
import { refreshRoom } from "../live.js";
import { fullName, picked, shown, state, update, watch, writable } from "../state.js";
import { onEvent } from "../stream.js";
import { count, duration, words } from "../words.js";
import { order, orderCommand, tell } from "./outcome.js";
import { nameOfPlace, offerPlaces } from "./places.js";
import { startPreview, verdict } from "./preview.js";
import { pickMember } from "./roster.js";

const sendTo = typed("send-to", HTMLSelectElement);
const leader = typed("leader", HTMLSelectElement);

let sending = false;

const goal = () => (typeof state.target === "string" ? nameOfPlace(state.target) : String(state.target));
const route = () => shown()?.room.routes.find((r) => r.member === state.member);
const waiting = () => !!shown()?.room.gathering?.includes(state.member);

/**
 * @param {object} body A move, without its member.
 * @param {string} accepted
 */
async function move(body, accepted) {
  // The button is about to be disabled, which would drop the keyboard's place.
  $("viewport").focus({ preventScroll: true });
  sending = true;
  update();
  const ok = await order(async () => {
    await submit("POST", roomPath(state.room, "commands"), { ...body, member: state.member });
    return accepted;
  });
  sending = false;
  update(ok ? { target: null } : {});
}

function prompt() {
  const { plan, target, past } = state;
  const member = picked();
  const under = route();
  if (!member && state.member && shown()?.room.in_room) return past ? "They were not here." : "They are not here.";
  if (!member) return past ? "Go back to Live to give orders." : "Pick a member to move them.";
  const name = fullName(member.number);
  if (target && plan) return `${name} to ${goal()}: ${count(plan.steps, "step")}, about ${duration(plan.seconds)}.`;
  if (target) return verdict.refusal ? `No walk to ${goal()}. ${verdict.refusal}` : `Planning a way to ${goal()}…`;
  if (under) return `${name} is on the way to ${under.goal}, with ${count(under.tiles.length, "step")} to go.`;
  const where = member.tile ? `${name} is at ${member.tile}` : `${name} has not reported a tile`;
  if (waiting()) return `${where}, waiting for their turn in a gather.`;
  return past ? `${where}.` : `${where}. Pick a tile or a place to see the route.`;
}

function draw() {
  if (state.page !== "map") return;
  if (state.target && !picked()) update({ target: null });
  const { member, target, past } = state;
  say($("order-title"), member ? fullName(member) : writable() ? "Run the room" : "Routes");
  say($("plan"), prompt());
  say($("warning"), verdict.warning.replace(/^Warning:/, "Before you teleport:"));
  $("member-page").hidden = $("unpick").hidden = !member;
  typed("member-page", HTMLAnchorElement).hash = addressOf({ page: "members", path: [String(member)] });
  $("for-member").hidden = !picked() || !!past;
  if ($("for-member").hidden) return;
  offerPlaces(sendTo, "Send to a place…");
  const place = typeof target === "string" ? target : "";
  if (sendTo.value !== place) sendTo.value = place;
  const others = shown()?.room.members.filter((m) => m.number !== member) ?? [];
  patchList(leader, [
    h("option", { value: "", "data-key": "" }, "Keep them beside…"),
    ...others.map((m) => h("option", { value: m.number, "data-key": m.number }, fullName(m.number))),
  ]);
  const ready = !sending && state.link === "open";
  button("walk").disabled = !ready || !target || !state.plan;
  button("teleport").disabled = !ready || !target;
  button("send-back").disabled = !ready;
  button("cancel").disabled = !ready || !(route() || waiting());
}

/** @param {import("../types.js").LogEvent} event */
function tellEnding({ type, room, data }) {
  if (type !== "route.stopped" || room !== state.room || data.member !== state.member) return;
  const steps = count(data.steps ?? 0, "step");
  if (data.reason === "completed") tell(`Arrived at ${data.at} after ${steps}.`, "good", data.at);
  else if (data.reason === "unwitnessed") tell(`Sent to ${data.goal}. No helper was there to see it arrive.`, "warn");
  else if (data.reason !== "replaced") {
    tell(`Stopped at ${data.at} after ${steps}: ${words(data.reason ?? "")}.`, "warn", data.at);
  }
}

export function startOrders() {
  startPreview();
  watch(draw);
  onEvent(tellEnding);
  sendTo.addEventListener("change", () => update({ target: sendTo.value || null }));
  $("unpick").addEventListener("click", () => pickMember(0));
  $("walk").addEventListener("click", () => move({ kind: "walk", to: state.target }, `Walking to ${goal()}.`));
  $("teleport").addEventListener("click", () =>
    move({ kind: "teleport", to: state.target }, `Teleporting to ${goal()}. ${verdict.warning}`),
  );
  $("send-back").addEventListener("click", () => move({ kind: "back" }, "Sending them back."));
  $("cancel").addEventListener("click", async () => {
    $("viewport").focus({ preventScroll: true });
    await orderCommand("map cancel", { member: state.member });
    refreshRoom();
  });
  onSubmit("follow", () => move({ kind: "follow", leader: Number(leader.value) }, `Following #${leader.value}.`));
  onSubmit("tell", async () => {
    if (await orderCommand("tell", { member: state.member, text: input("tell-text").value })) {
      input("tell-text").value = "";
    }
  });
  $("kick").addEventListener("click", () => {
    const { member } = state;
    if (confirm(`Kick ${fullName(member)} from the room? They may return.`)) orderCommand("room kick", { member });
  });
  $("viewport").addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
    const id = { w: "walk", t: "teleport", c: "cancel" }[key.toLowerCase()];
    if (id && writable() && picked() && !(ctrlKey || metaKey || altKey)) button(id).click();
  });
}

// Previewing a walk, ordering it, and telling how it ended.

import { messageOf, roomPath, submit } from "../api.js";
import { $, button, say } from "../dom.js";
import { throttle } from "../pace.js";
import { fullName, picked, shown, state, update, watch, whenChanged, writable } from "../state.js";
import { onEvent } from "../stream.js";
import { count, duration, words } from "../words.js";

/** @import { Plan } from "../types.js" */

/** Why there is no walk to the target, if the bot has said so. */
let refusal = "";
let sending = false;
/** Counts the outcomes told, since a route can end before its order is answered. */
let told = 0;

/** All that a preview depends on. */
const question = () =>
  state.target ? [state.room, state.member, state.target, picked()?.tile, state.live?.room.map_generation].join() : "";

const preview = throttle(150, async () => {
  const asked = question();
  if (!asked) return;
  /** @type {Plan | null} */
  let plan = null;
  let why = "";
  try {
    plan = await submit("POST", roomPath(state.room, "preview"), {
      kind: "walk",
      member: state.member,
      to: state.target,
    });
  } catch (error) {
    why = messageOf(error);
  }
  if (asked !== question()) return;
  refusal = why;
  update({ plan });
});

/**
 * @param {string} text
 * @param {"good" | "warn" | "bad" | ""} tone
 */
function tell(text, tone = "") {
  told++;
  say($("outcome"), text);
  $("outcome").className = tone;
}

/**
 * @param {() => Promise<unknown>} request
 * @param {string} accepted
 */
async function order(request, accepted) {
  // The button is about to be disabled, which would drop the keyboard's place.
  $("viewport").focus({ preventScroll: true });
  tell("Sending…");
  const mine = told;
  sending = true;
  update();
  try {
    await request();
    if (told === mine) tell(accepted);
    update({ target: null });
  } catch (error) {
    tell(messageOf(error), "bad");
  }
  sending = false;
  update();
}

/** @param {"walk" | "teleport"} kind */
function move(kind) {
  const { room, member, target: to } = state;
  order(() => submit("POST", roomPath(room, "commands"), { kind, member, to }), `The ${kind} to ${to} was accepted.`);
}

const route = () => shown()?.room.routes.find((r) => r.member === state.member);

function prompt() {
  const { plan, target, past } = state;
  const member = picked();
  const under = route();
  if (!member) return past ? "Go back to Live to plan a route." : "Pick a member, on the map or in the list.";
  const name = fullName(member.number);
  if (target && plan) return `${name} to ${target}: ${count(plan.steps, "step")}, about ${duration(plan.seconds)}.`;
  if (target) return refusal ? `No walk to ${target}. ${refusal}` : `Planning a way to ${target}…`;
  if (under) return `${name} is on the way to ${under.goal}, with ${count(under.tiles.length, "step")} to go.`;
  const where = member.tile ? `${name} is at ${member.tile}.` : `${name} has not reported a tile.`;
  return past ? where : `${where} Pick a tile to see the route.`;
}

function draw() {
  if (state.target && !picked()) update({ target: null });
  say($("order-title"), writable() ? "Move a member" : "Routes");
  say($("plan"), prompt());
  const ready = !sending && state.link === "open";
  button("walk").disabled = !ready || !state.target || !state.plan;
  button("teleport").disabled = !ready || !state.target;
  button("cancel").disabled = !ready || !route();
}

export function startOrders() {
  whenChanged(
    () => state.target,
    () => {
      refusal = "";
      update({ plan: null });
      preview();
    },
  );
  whenChanged(question, preview);
  whenChanged(
    () => state.member,
    () => tell(""),
  );
  watch(draw);
  $("walk").addEventListener("click", () => move("walk"));
  $("teleport").addEventListener("click", () => move("teleport"));
  $("cancel").addEventListener("click", () =>
    order(() => submit("DELETE", roomPath(state.room, "members", state.member, "route")), "The route was cancelled."),
  );
  $("viewport").addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
    const id = { w: "walk", t: "teleport", c: "cancel" }[key.toLowerCase()];
    if (id && writable() && state.page === "map" && !(ctrlKey || metaKey || altKey)) button(id).click();
  });
  onEvent(({ type, room, data }) => {
    if (type !== "route.stopped" || room !== state.room || data.member !== state.member) return;
    const steps = count(data.steps ?? 0, "step");
    if (data.reason === "completed") tell(`Arrived at ${data.at} after ${steps}.`, "good");
    else if (data.reason === "unwitnessed") tell(`Sent to ${data.goal}. No helper was there to see it arrive.`, "warn");
    else if (data.reason !== "replaced")
      tell(`Stopped at ${data.at} after ${steps}: ${words(data.reason ?? "")}.`, "warn");
  });
}

// Leads the owner through the checks that turn movement on.

import { addressOf } from "../address.js";
import { get, messageOf, submit } from "../api.js";
import { $, h, patch, say } from "../dom.js";
import { throttle } from "../pace.js";
import { fullName, state, update, watch, whenChanged } from "../state.js";
import { badge } from "../words.js";

/** @typedef {{ name: string, state: string, detail?: string }} Check */
/**
 * @typedef {{ state: string, can_script: boolean, origin: string, targets?: number[], room?: string, lobby?: string,
 *   waiting?: string, checks: Check[], error?: string }} Run
 */

const POLL_MS = 400;

/** @type {Record<string, string>} */
const titles = {
  "admin teleport": "The bot can move each player",
  "clients and map modes": "That works in every view, and after a reload",
  "tiles and steps": "Walls, obstacles and steps behave",
  "non-admin teleport": "Only an admin can move players",
  latency: "Moves are quick enough",
};

/** @type {Record<string, Parameters<typeof badge>>} */
const marks = {
  idle: ["to do", ""],
  checking: ["running", "busy"],
  passed: ["passed", "good"],
  failed: ["failed", "bad"],
};

/** @type {Run | null} */
let run = null;

const underWay = () => ["opening", "gathering", "checking"].includes(run?.state ?? "");

const field = (/** @type {string} */ id) =>
  h("input", { id, inputmode: "numeric", autocomplete: "off", list: "players" });
const [first, second] = [field("first-player"), field("second-player")];
const players = h("datalist", { id: "players" });
const scripted = h(
  "button",
  { type: "button", id: "use-scripted", click: () => order("POST", { scripted: true }) },
  "Use scripted players",
);
const form = h(
  "form",
  { class: "stack writes" },
  h(
    "ol",
    { class: "instructions" },
    h("li", {}, "Find two players, besides the bot. You can be both: log in to two accounts, in two browser tabs."),
    h("li", {}, "Give their member numbers, which are in their profiles."),
    h("li", {}, "Follow this page and the bot's whispers for a few minutes. The bot is out of its room meanwhile."),
  ),
  h(
    "div",
    { class: "row" },
    h("label", { class: "field grow" }, "First player's number", first),
    h("label", { class: "field grow" }, "Second player's number", second),
    players,
  ),
  h("div", { class: "row" }, h("button", { id: "start-checks", class: "primary" }, "Start the checks"), scripted),
);
const summary = h("div", { class: "stack" });
const guide = h("div", { id: "movement-guide", class: "stack", role: "status" });
const error = h("p", { id: "movement-error", class: "error", role: "alert" });
const cancel = h("button", { id: "cancel-checks", class: "danger", click: () => order("DELETE") }, "Cancel the checks");
const controls = h("div", { class: "writes" }, cancel);
const checks = h("ol", { id: "checks" });

/** Why the run could not be read, if it could not. */
let unread = "";
/** Why the last order was refused, if it was. */
let refused = "";

const refresh = throttle(POLL_MS, async () => {
  if (state.page !== "movement" || !state.session) return;
  try {
    /** @type {Run} */
    const next = await get("/qualification");
    // The rest of the console learns of the result in the same moment as this page.
    const ended = next.state !== run?.state && ["passed", "failed"].includes(next.state);
    const status = ended ? await get("/status") : state.status;
    [run, unread] = [next, ""];
    update({ status });
  } catch (cause) {
    unread = messageOf(cause);
    update();
  }
  if (underWay()) refresh();
});

/**
 * @param {"POST" | "DELETE"} method
 * @param {object} [body]
 */
async function order(method, body) {
  refused = await submit(method, "/qualification", body).then(() => "", messageOf);
  refresh();
}

/** @param {SubmitEvent} event */
function start(event) {
  event.preventDefault();
  const digits = (/** @type {HTMLInputElement} */ input) =>
    /^[#@]?(\d{1,9})$/.exec(input.value.normalize("NFKC").trim());
  const wrong = [first, second].find((input) => !digits(input));
  if (!wrong) return order("POST", { targets: [first, second].map((input) => Number(digits(input)?.[1])) });
  refused = "A member number is digits, such as 12345.";
  wrong.focus();
  update();
}

function summaryOf() {
  const title = (/** @type {string} */ text) => h("h2", {}, text);
  if (underWay()) return [title("Checking movement")];
  if (!state.status?.qualified) {
    const why =
      "Walks, travel and most games move members. A few checks must first show that this works on your server.";
    return [title("Movement is off"), h("p", {}, why)];
  }
  const link = (/** @type {string} */ page, /** @type {string} */ text) => h("a", { href: addressOf({ page }) }, text);
  return [
    title("Movement is on"),
    h("p", {}, "Try a walk on ", link("map", "the map"), ", or ", link("games", "install a game"), "."),
  ];
}

/** @param {Run} run */
function guideOf({ state: stage, origin, targets, room, lobby, waiting, error }) {
  const note = (/** @type {string} */ tone, /** @type {string} */ text) => h("p", { class: `note ${tone}` }, text);
  if (stage === "stopped") return [note("warn", error ?? "")];
  if (stage === "failed") return [note("bad", "A check failed. Read why below, and start again.")];
  if (!underWay()) return [];
  if (!targets) return [note("busy", "Two scripted players are being moved. That takes about 15 seconds.")];
  if (stage === "opening") return [note("busy", "The bot is opening a private room.")];
  const name = h("b", { id: "checks-room" }, room);
  if (stage === "checking") {
    return [
      note(waiting ? "warn" : "busy", waiting ?? "The bot is moving the players. Both should stand still."),
      h("p", { class: "muted" }, "The room is ", name, "."),
    ];
  }
  const game = h("a", { href: origin, target: "_blank", rel: "noreferrer" }, "the game");
  return [
    h(
      "ol",
      { class: "instructions" },
      h(
        "li",
        {},
        "Log in to ",
        game,
        ` as ${targets.map(fullName).join(" and as ")}. Two windows side by side are easiest.`,
      ),
      h("li", {}, `As each, open the chat rooms' lobby for ${lobby}, search for `, name, " and join."),
      h("li", {}, "As each, type ", h("code", {}, "!ready"), " in the chat, and stay on the map."),
    ),
    note("warn", waiting ?? "Waiting for both to join. They have ten minutes."),
  ];
}

/** @param {Check} check */
const checkRow = ({ name, state, detail }) =>
  h(
    "li",
    { "data-key": name },
    h("div", { class: "grow" }, h("b", {}, titles[name] ?? name), detail && h("p", { class: "muted" }, detail)),
    badge(...marks[state]),
  );

function draw() {
  const qualified = state.status?.qualified ?? true;
  $("to-movement").hidden = qualified && state.page !== "movement";
  if (state.page !== "movement") return;
  patch(summary, summaryOf());
  patch(guide, run ? guideOf(run) : []);
  patch(checks, run?.checks.map(checkRow) ?? []);
  const people = state.live?.room.members.filter((member) => !member.bot) ?? [];
  patch(
    players,
    people.map(({ number, name }) => h("option", { value: number }, name)),
  );
  say(error, refused || unread);
  form.hidden = !run || underWay() || (qualified && run.state === "passed");
  scripted.hidden = !run?.can_script;
  controls.hidden = !underWay();
}

export function startMovement() {
  form.addEventListener("submit", start);
  $("page-movement").append(summary, guide, form, error, checks, controls);
  watch(draw);
  // Another tab may start a run, which shows in the status as the bot steps out.
  whenChanged(() => state.page === "movement" && JSON.stringify(state.status?.problems), refresh);
}

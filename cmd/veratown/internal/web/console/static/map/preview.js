// Asking the bot what a walk or a teleport to the target would do, again whenever the room changes.

import { messageOf, roomPath, submit } from "../api.js";
import { throttle } from "../pace.js";
import { state, update, whenChanged } from "../state.js";

/** @import { Plan } from "../types.js" */

/** Why there is no walk to the target, and what to beware of in a teleport there. */
export const verdict = { refusal: "", warning: "" };

/** All that a preview depends on. Anyone may be in the way, and a location may be painted anew. */
function question() {
  const { room, member, target, live, link } = state;
  if (!target) return "";
  const tiles = live?.room.members.map((m) => m.tile);
  return [room, member, target, link, live?.room.position, live?.room.map_generation, tiles].join();
}

/**
 * @param {"walk" | "teleport"} kind
 * @returns {Promise<Plan>}
 */
const ask = (kind) => submit("POST", roomPath(state.room, "preview"), { kind, member: state.member, to: state.target });

// In a busy room the question changes before each answer, so an answer counts as long as its target does.
const preview = throttle(250, async () => {
  const { target } = state;
  if (!target) return;
  const [walk, teleport] = await Promise.allSettled([ask("walk"), ask("teleport")]);
  if (target !== state.target) return;
  verdict.refusal = walk.status === "rejected" ? messageOf(walk.reason) : "";
  verdict.warning = teleport.status === "fulfilled" ? (teleport.value.warning ?? "") : "";
  update({ plan: walk.status === "fulfilled" ? walk.value : null });
});

export function startPreview() {
  whenChanged(
    () => state.target,
    () => {
      verdict.refusal = verdict.warning = "";
      update({ plan: null });
      preview();
    },
  );
  whenChanged(question, preview);
}

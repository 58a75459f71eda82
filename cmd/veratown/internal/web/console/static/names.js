// Members' names. The log holds only numbers, so the page asks the town for the names that it shows.

import { get } from "./api.js";
import { setName, update } from "./state.js";

/** How long an answer is trusted: a name may change, or be erased. */
const FRESH_MS = 30_000;
/** How many members one request may ask about. */
const BATCH = 100;

/** @type {Map<number, number>} When each member was last asked about. */
const asked = new Map();

/** @type {Map<number, Promise<void>>} The request that is under way about each member. */
const asking = new Map();

/**
 * Learns these members' names anew. After a failure they keep those that they had.
 * @param {number[]} members
 */
export async function learnNames(members) {
  for (let i = 0; i < members.length; i += BATCH) {
    const batch = members.slice(i, i + BATCH);
    try {
      /** @type {{ items: { member: number, name: string }[] }} */
      const { items } = await get("/names", { members: batch.join() });
      for (const member of batch) {
        setName(member, items.find((item) => item.member === member)?.name);
        asked.set(member, Date.now());
      }
      update();
    } catch {
      return;
    }
  }
}

/** @type {number[]} Those who were mentioned in this task, as by a batch of events. They share one request. */
const waiting = [];
/** @type {Promise<void> | undefined} */
let request;

async function askWaiting() {
  const members = waiting.splice(0);
  request = undefined;
  await learnNames(members);
  for (const member of members) asking.delete(member);
}

/**
 * Learns the names of the members whom a part of an answer mentions.
 * @param {unknown} value
 */
export function learnMentioned(value) {
  const mentions = JSON.stringify(value).matchAll(/(?:#|"member:|"member":|"number":)([1-9]\d{0,8})\b/g);
  const members = new Set([...mentions].map((match) => Number(match[1])));
  const due = [...members].filter((member) => !asking.has(member) && Date.now() - (asked.get(member) ?? 0) > FRESH_MS);
  for (const member of due) {
    waiting.push(member);
    request ??= Promise.resolve().then(askWaiting);
    asking.set(member, request);
  }
  return Promise.all([...members].map((member) => asking.get(member)));
}

/**
 * Reads JSON as get does, and returns once the names in it are known.
 * @template T
 * @param {Parameters<typeof get>} request
 * @returns {Promise<T>}
 */
export async function getNamed(...request) {
  /** @type {T} */
  const answer = await get(...request);
  await learnMentioned(answer);
  return answer;
}

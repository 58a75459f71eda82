// Requests to the bot, and the token that they carry.

import { delay } from "./pace.js";

const STORED = "veratown.token";
const TIMEOUT_MS = 20_000;

/** A request that the bot refused, or that did not reach it. The message is fit to show. */
export class Problem extends Error {
  /**
   * @param {number} status It is 0 if there was no answer.
   * @param {string} detail
   * @param {{ code?: string, field?: string, [name: string]: unknown }} facts The rest of the bot's answer.
   */
  constructor(status, detail, facts = {}) {
    super(detail);
    this.status = status;
    this.facts = facts;
  }
}

export const hasToken = () => !!sessionStorage.getItem(STORED);
export const forgetToken = () => sessionStorage.removeItem(STORED);

/**
 * Keeps a token as people paste it: bare, quoted, as a header, or in the console's link.
 * @param {string} text
 */
export function keepToken(text) {
  const token = text.replace(/^.*(#token=|bearer\s)/is, "").replace(/[\s"'“”‘’]/g, "");
  // Anything else is not allowed in a header, and is no token.
  sessionStorage.setItem(STORED, token.replace(/[^!-~]/g, "?"));
}

/**
 * Returns a successful response. A refused token also fires "unauthorized" on the window.
 * @param {string} path
 * @param {RequestInit} init
 */
export async function send(path, init) {
  const headers = { ...init.headers, Authorization: `Bearer ${sessionStorage.getItem(STORED)}` };
  const response = await fetch(`api/v1${path}`, { ...init, headers, cache: "no-store" }).catch(() => {
    throw new Problem(0, "The bot did not answer.");
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("unauthorized"));
  const problem = await response.json().catch(() => ({}));
  throw new Problem(response.status, problem.detail ?? `The server answered ${response.status}.`, problem);
}

/**
 * Reads JSON, and waits its turn if the bot limits the rate.
 * @template T
 * @param {string} path
 * @param {Record<string, string | number | undefined>} query Empty values are left out.
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function get(path, query = {}, signal = undefined) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  for (;;) {
    try {
      const init = { signal: signal ? AbortSignal.any([signal, timeout]) : timeout };
      return await (await send(search.size ? `${path}?${search}` : path, init)).json();
    } catch (error) {
      if (!(error instanceof Problem) || error.status !== 429) throw error;
      await delay(1000);
    }
  }
}

/**
 * Sends a request once: an order is never repeated behind the operator's back.
 * @template T
 * @param {"POST" | "PUT" | "DELETE"} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function submit(method, path, body) {
  const response = await send(path, {
    method,
    headers: body ? { "Content-Type": "application/json" } : {},
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return JSON.parse((await response.text()) || "null");
}

/**
 * @param {string} room
 * @param {(string | number)[]} parts
 */
export const roomPath = (room, ...parts) => `/rooms/${[room, ...parts].map(encodeURIComponent).join("/")}`;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

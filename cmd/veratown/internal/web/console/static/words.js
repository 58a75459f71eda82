// How values are written and coloured, the same on every page.

import { h } from "./dom.js";
import { fullName } from "./state.js";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

/**
 * Writes local time, with the date unless it is today's.
 * @param {string | number} time
 */
export function when(time) {
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? clock : calendar).format(date);
}

/** @param {string} time */
export const timeTag = (time) => h("time", { datetime: time, title: time }, when(time));

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 60) return `${Number(seconds.toFixed(1))} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} code Such as "timed_out". */
export const words = (code) => code.replaceAll("_", " ");

/**
 * Puts the names that are known beside the member numbers in an event's text.
 * @param {string} text
 */
export const named = (text) => text.replace(/#([1-9]\d{0,14})\b/g, (_, n) => fullName(Number(n)));

/**
 * Writes a time as a datetime-local field holds it.
 * @param {string} time
 */
export function fieldTime(time) {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** @param {string} by An event's author. */
export function author(by) {
  if (by.startsWith("member:")) return fullName(Number(by.slice("member:".length)));
  return by === "cli" ? "the command line" : by.replace(":", " ");
}

/**
 * @param {string} text
 * @param {"good" | "warn" | "bad" | "busy" | ""} tone
 */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/**
 * Returns the class that gives a member or a location its lasting colour.
 * @param {number | string} id
 */
export function hue(id) {
  const n = typeof id === "number" ? id : [...id].reduce((sum, c) => sum + c.charCodeAt(0), 0);
  return `hue-${n % 8}`;
}

const segmenter = new Intl.Segmenter();

/**
 * Cuts text to n characters as a reader counts them.
 * @param {string} text
 * @param {number} n
 */
export function shorten(text, n) {
  const all = [...segmenter.segment(text)].map((s) => s.segment);
  return all.length > n ? `${all.slice(0, n - 1).join("")}…` : text;
}

/** @param {string} name */
export const initial = (name) => segmenter.segment(name.trim()).containing(0)?.segment.toUpperCase() ?? "?";

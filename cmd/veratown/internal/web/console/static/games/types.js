// The API's answers about games.

/** @import { Tile } from "../map/tiles.js" */
/** @import { RoomMap } from "../types.js" */

/**
 * @typedef {{ key: string, name: string, version: string, help: string, footprint: Tile[], piece?: RoomMap }} Card
 * @typedef {{ text: string, commands?: string[], new?: boolean }} Right
 * @typedef {{ key: string, type: string, value: string, min?: number, max?: number, help?: string }} Input
 * @typedef {{ at: string, call: string, version: string, reason: string, file?: string, line?: number,
 *   message?: string }} Failure
 * @typedef {Card & { replaces?: string, revision: number, at: Tile, rights: Right[], inputs: Input[],
 *   commands: string[], source: Record<string, string>, warnings: string[], errors?: Failure[],
 *   changes: { verb: string, what: string, details?: string[] }[],
 *   problems?: { path: string, detail: string, fits?: Tile }[] }} Review
 * @typedef {{ shipped: string } | { zip: string, zip_name: string } | { installed: string }} Origin
 *
 * @typedef {object} View What the page shows at one address.
 * @property {HTMLElement} element
 * @property {() => void} [draw] It is called after each change of the state.
 * @property {() => unknown} [reload] It is called when a game may have been loaded, or have failed.
 * @property {() => boolean} [unsaved]
 */

export {};

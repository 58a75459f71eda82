// The parts of the API's answers that the page reads. /api/v1/openapi.json describes them whole.

/** @import { Tile } from "./map/tiles.js" */

/**
 * @typedef {{ name: string, role: "admin" | "read_only" }} Session
 * @typedef {{ key: string, name: string, connected: boolean, in_room: boolean, members: number, queue: number }} RoomSummary
 * @typedef {{ name: string, position: number, lag: number, trouble?: string }} Projection
 * @typedef {{ head: number, hash: string, time?: string, first: number, first_time?: string }} Log
 * @typedef {{ version: string, started: string, uptime_seconds: number, qualified: boolean, log: Log,
 *   projections: Projection[], rooms: RoomSummary[] }} Status
 *
 * @typedef {{ number: number, name?: string, nickname?: string, tile: Tile | null, admin: boolean, bot: boolean }} Member
 * @typedef {{ id: string, member: number, goal: Tile, at: Tile, tiles: Tile[] }} Route
 * @typedef {{ key: string, tile: Tile, state: "locked" | "open" | "other", keypad: Tile[], disabled: boolean }} Door
 * @typedef {{ key: string, name: string, tiles: Tile[], marks: string[], disabled: boolean }} Place A location.
 * @typedef {{ key: string, name: string, position: number, time?: string, in_room: boolean, has_map: boolean,
 *   map_generation?: number, members: Member[], routes: Route[], doors: Door[], locations: Place[], map?: RoomMap }} Room
 * @typedef {{ from: Tile, tiles: Tile[], steps: number, seconds: number }} Plan
 *
 * @typedef {{ id: number, type?: string, style?: string, entry?: string, key?: string[], moving?: string[],
 *   grants?: string[], push?: string[], teleporter?: boolean, spawn?: boolean, exit?: boolean }} Kind
 * @typedef {{ tiles: number[], objects: number[], facts: { tiles: Kind[], objects: Kind[] } }} RoomMap
 * @typedef {{ tile?: Kind, object?: Kind }} Cell A kind is absent if its id is unknown.
 *
 * @typedef {{ member?: number, route?: string, at?: Tile, goal?: Tile, reason?: string, steps?: number }} EventData
 * @typedef {{ position: number, type: string, time: string, correlation: string, by: string, text: string,
 *   room?: string, data: EventData }} LogEvent
 * @typedef {{ id: string, room?: string, kind: string, summary: string, by: string, status: string, reason?: string,
 *   requested: { time: string } }} Action
 * @typedef {{ subject: number, open: boolean, partial: boolean,
 *   nodes: { depth: number, text: string, event: LogEvent }[] }} Explanation
 * @typedef {{ member: number, available: number, reserved: number }} Balance
 * @typedef {{ position: number, time: string, text: string, available_change: number, available: number }} Entry
 */

/**
 * @template T
 * @typedef {{ items: T[], next?: string }} Page
 */

export {};

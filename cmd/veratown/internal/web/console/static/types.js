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
 *   grants?: string[], push?: string[], teleporter?: boolean, spawn?: boolean, exit?: boolean }} MapKind
 * @typedef {{ tiles: number[], objects: number[], facts: { tiles: MapKind[], objects: MapKind[] } }} RoomMap
 * @typedef {{ tile?: MapKind, object?: MapKind }} Cell A kind is absent if its id is unknown.
 *
 * @typedef {{ type?: string, title?: string, description?: string, properties?: Record<string, Schema>,
 *   required?: string[], items?: Schema, additionalProperties?: Schema | boolean, enum?: string[], default?: unknown,
 *   examples?: string[], minimum?: number, maximum?: number, "x-type"?: string, "x-section"?: string }} Schema
 * @typedef {{ section: string, kind: string, noun: string, title: string, help: string, feature: string,
 *   single: boolean, limit: number, schema: Schema }} Kind A type of definition.
 * @typedef {{ section: string, key: string, revision: number, summary: string, definition: Record<string, unknown>,
 *   uses?: { section: string, key: string }[], game?: string, problem?: string, tiles?: Tile[] }} Defined
 * @typedef {{ name: string, feature: string, usage: string, summary: string, chat: boolean, members_only: boolean,
 *   read_only: boolean, scriptable: boolean, arguments?: Schema }} Command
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

/**
 * @template T
 * @typedef {{ id?: string, done: boolean, text?: string, result: T }} Outcome
 */

export {};

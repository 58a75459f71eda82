// The parts of the API's answers that the page reads. /api/v1/openapi.json describes them whole.

/** @import { Tile } from "./map/tiles.js" */

/**
 * @typedef {{ name: string, role: "admin" | "read_only" }} Session
 * @typedef {{ key: string, name: string, connected: boolean, in_room: boolean, members: number, queue: number,
 *   parked?: string }} RoomSummary
 * @typedef {{ key: string, room?: string, queue: number, parked?: string }} HelperSummary
 * @typedef {{ subject: string, detail: string, fix: string }} TownProblem
 * @typedef {{ name: string, position: number, lag: number, trouble?: string }} Projection
 * @typedef {{ head: number, hash: string, time?: string, first: number, first_time?: string }} Log
 * @typedef {{ version: string, started: string, uptime_seconds: number, qualified: boolean, log: Log,
 *   projections: Projection[], rooms: RoomSummary[], helpers: HelperSummary[], problems: TownProblem[] }} Status
 *
 * @typedef {{ number: number, name?: string, nickname?: string, tile: Tile | null, admin: boolean, bot: boolean }} Member
 * @typedef {{ id: string, member: number, goal: Tile, at: Tile, tiles: Tile[] }} Route
 * @typedef {{ key: string, tile: Tile, state: "locked" | "open" | "other", keypad: Tile[], disabled: boolean }} Door
 * @typedef {{ key: string, name: string, tiles: Tile[], marks: string[], disabled: boolean }} Place A location.
 * @typedef {{ key: string, name: string, position: number, time?: string, in_room: boolean, has_map: boolean,
 *   map_generation?: number, members: Member[], routes: Route[], gathering?: number[], doors: Door[],
 *   locations: Place[], map?: RoomMap }} Room
 * @typedef {{ from: Tile, tiles: Tile[], steps: number, seconds: number, warning?: string }} Plan
 *
 * @typedef {{ id: number, type?: string, style?: string, entry?: string, key?: string[], moving?: string[],
 *   grants?: string[], push?: string[], teleporter?: boolean, spawn?: boolean, exit?: boolean }} MapKind
 * @typedef {{ tiles: number[], objects: number[], facts: { tiles: MapKind[], objects: MapKind[] } }} RoomMap
 * @typedef {{ tile?: MapKind, object?: MapKind }} Cell A kind is absent if its id is unknown.
 *
 * @typedef {{ name: string, feature: string, usage: string, summary: string, chat: boolean, members_only: boolean,
 *   read_only: boolean, scriptable: boolean, secret: boolean, arguments?: Schema }} Command
 *
 * @typedef {{ member?: number, route?: string, at?: Tile, goal?: Tile, reason?: string, steps?: number }} EventData
 * @typedef {{ position: number, type: string, time: string, correlation: string, by: string, text: string,
 *   room?: string, defines?: boolean, data: EventData }} LogEvent
 */

/**
 * A Schema describes a definition, as the world file has it, or a command's arguments. Properties are in the order of a
 * form. Each has a title, and its description is a line of help. A default is what leaving it out means, so don't send
 * it. Leave out what is empty, and send back unchanged what is readOnly. Examples are suggestions, and an enum is all
 * that it can be. A list has its items' x-type too, so look at its type first. Take an unknown x-type by its type.
 *
 *   key        the definition's own key              key:KIND   the key of a definition in x-section
 *   tile       one tile, "xy:5,7"                    tiles      "xy:5,7", "rect:1,1,5,5" or "rows:3:1-4,7;4:2"
 *   point      one tile, [5, 7]                      place      tiles, or "key:" and a location's key
 *   member     a member's number                     amount     whole credits
 *   duration   "90s" or "1h30m", from x-min to x-max text       several lines
 *   condition  "not group:vip"                       trigger    "enter hall"
 *   step       a command's line, or { one_of: [step or steps] }, or { each: location, do: steps }
 *   words      some of x-choices, with commas between them
 *   access     one of its examples, or "group:" and a key in x-section
 *   color      "#ffcc00"                             secret     never shown
 *   json       any value                             sealed     private details, which only the bot can read
 *
 * @typedef {{ type?: string, title?: string, description?: string, properties?: Record<string, Schema>,
 *   required?: string[], items?: Schema, additionalProperties?: Schema | boolean, enum?: string[], default?: unknown,
 *   examples?: string[], minimum?: number, maximum?: number, readOnly?: boolean, "x-type"?: string,
 *   "x-section"?: string, "x-choices"?: string[], "x-min"?: string, "x-max"?: string, anyOf?: Schema[],
 *   $ref?: string, $defs?: Record<string, Schema> }} Schema
 */

/**
 * GET /kinds is a Page of Kind, and GET …/definitions one of Defined, with the sections whose features are `off`.
 * A setting (single) has the key "", is listed only while it is set, and may be a bare text or boolean.
 * Tiles are a patrol's stops in order, a rule's trigger's, and otherwise all that it covers.
 *
 * The commands "world save" { kind: section, key, revision, definition } and "world remove" { kind, key, revision }
 * give an Outcome of Written, whose id can be undone. Revision 0 means that it must not exist. A refusal has the
 * `path` of the field at fault, such as "waypoints/2", or the code stale_revision. PUT and DELETE do the same.
 *
 *   GET  …/dependents?section=&key=   Removal
 *   GET  …/history?section=&key=      Page of Revision, newest first
 *   POST …/undo { change }            Difference, and the change that undoes the undo; or the code changed_since
 *   GET  …/world?map=true             the YAML, with private details sealed
 *   POST …/world/export?map=true      the same with those in the clear, for a full token
 *   POST …/world/preview { text, add }             Difference with a fingerprint; or bad_world with `problems`
 *   PUT  …/world { text, add, fingerprint }        Difference; or stale_revision if the preview would differ now
 *
 * @typedef {{ section: string, kind: string, noun: string, title: string, help: string, feature: string,
 *   single: boolean, limit: number, schema: Schema }} Kind A type of definition.
 * @typedef {{ section: string, key: string, revision: number, summary: string, definition: Record<string, unknown>,
 *   uses?: { section: string, key: string }[], game?: string, problem?: string, tiles?: Tile[] }} Defined
 * @typedef {{ verb: "add" | "change" | "remove", what: string, details?: string[] }} Change
 * @typedef {{ changes?: Change[], warnings?: string[], definition?: unknown, revision: number }} Written
 * @typedef {{ items: { section: string, key: string, summary: string }[], parts: { section: string, key: string }[],
 *   warnings: string[], refusal?: string }} Removal Items use it, and parts go with it.
 * @typedef {Change & { change: string, by: string, time: string, revision: number, definition?: unknown,
 *   undone: boolean, undo: boolean, others: number }} Revision Others counts what else that change touched.
 * @typedef {{ changes: Change[], warnings: string[], change?: string, fingerprint?: string }} Difference
 * @typedef {{ line: number, text: string }} FileProblem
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

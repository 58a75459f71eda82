// The types of this game, for editors and for: tsc -p jsconfig.json
// Don't edit them. "veratown game test" writes them afresh, with the game's newest keys and commands.

/// <reference lib="es2023" />

/** The default export of game.js. S is the type of g.state, and M that of g.of(member). */
export interface Game<S = any, M = any> {
  /** The first value of `g.state`. A new version's further keys are added to what is stored. */
  state?: S;
  /** The first value of `g.of(member)`, likewise. */
  member?: M;
  /** What members can type, by its word. */
  commands?: Commands<S, M>;
  /** What happens when something does, by the trigger's name. */
  on?: Handlers<S, M>;
  /** What `g.after` can call, by name. Each gets its data. */
  timers?: Record<string, Handler<S, M, any>>;
}

/** Each call is a turn: all that it does is committed together, or nothing if it throws. It can't be async. */
export type Handler<S, M, E> = (g: G<S, M>, event: E) => unknown;

/** A command, whose arguments have the types in A. */
export interface Command<S, M, A> {
  /** What `!help` says of it. */
  help?: string;
  /** Such as `"to:member"`. The types are `member`, `number`, `word` and `text`, which takes the rest of the line. A `?` at the end makes one optional. A member may be absent, and a number negative or a fraction. */
  args?: readonly Argument[];
  /** Only room admins can give it. */
  admin?: boolean;
  /** It is refused in chat and emotes. `/bot` works, but is not secret. The log seals who gave it and whom the game tells. */
  private?: boolean;
  /** Gets the member who gave it, and its arguments by name. */
  run(g: G<S, M>, event: { member: Member } & A): unknown;
}

/** All that a handler can see and do. */
export interface G<S = any, M = any> {
  /** The game's plain JSON. Change it in place. Nothing else survives from call to call. */
  state: S;
  /** A member's plain JSON, which outlasts their visit. Change it in place. */
  of(who: Who): M;
  /** All who have some of that, here or not. */
  everyone(): Member[];
  /** Those who are here, without the bot and its helpers. */
  readonly members: Member[];
  /** The member with that number, here or not. One call has one object for each, so `===` works. */
  member(who: Who): Member;
  /** Those who stand in a location. */
  in<K extends string>(location: Key<K, LocationKey>): Member[];
  /** A location's tiles, row by row. */
  tiles<K extends string>(location: Key<K, LocationKey>): Tile[];
  /** A variable's value at the start of the call. That of a member who is not here may be `null`. */
  var<K extends keyof Variables>(key: K, who?: Who): Variables[K];
  /** The owner's settings. A `time` is in seconds. */
  readonly inputs: Inputs;
  /** The time of the call, in milliseconds since 1970, as is `Date.now()`. */
  readonly now: number;

  /** Narrates to the room. It may overtake what single members are told. */
  say(text: Speech): void;
  /** Narrates to one member, or to each of a list. */
  tell(who: Who | readonly Who[], text: Speech): void;
  /** One of the `texts`, with each `{blank}` filled in. Each member reads it in their language, or else in the room's, or in English. A value may be a member, another text, or a list, which gets commas. For lines, use `list.join("\n")`. */
  text<K extends string>(key: Key<K, TextKey>, values?: Record<string, unknown>): Text;
  /**
   * Gives a command once the call is committed: ``g.do`map teleport ${member} to key:cell` ``. Values become arguments, never words. It returns the id that `on.done` gets.
   *
   * All but `say`, `tell`, `var` and `game send` must be under `may` in game.yaml.
   *
   * - `map teleport @<member> to xy:<x>,<y> | key:<key> | name:"<name>" | here` Move a member in one step.
   * - `map walk @<member> to xy:<x>,<y> | key:<key> | name:"<name>" | here [via <place> …] [replan]` Move a member tile by tile, simulated with teleports.
   * - `map step @<member> north | east | south | west` Move a member by one tile.
   * - `map route @<member> <x>,<y> <x>,<y> … [map:<generation>]` Walk a member over exactly these tiles, their own first.
   * - `map back @<member>` Return a member to where they stood before the last order.
   * - `map follow @<member> @<leader> [for <time>]` Keep a member beside another, for 5 minutes or up to 60.
   * - `map gather all | @<member>,@<member>… to <place> [noreplan]` Walk members into a place, each to a tile of their own.
   * - `map cancel @<member>` Stop a member's route.
   * - `credits grant @<member> <amount>` Give a member new credits.
   * - `credits charge @<member> <amount>` Take an amount from a member: all of it, or nothing.
   * - `credits forfeit @<member> [<amount>]` Take a member's available credits, or some.
   * - `say <text>` Narrate to the room.
   * - `tell @<member> <text>` Narrate to one member.
   * - `key give @<member> <key>` Give a member a map key.
   * - `key take @<member> <key>` Take a map key from a member.
   * - `tile set <tiles> [floor:<style>] [object:<style>|none]` Change the floor or the object of some tiles, or of a location.
   * - `tile reset <tiles>` Put back what was there before.
   * - `room set description|background|fog|lighting|image|filter|fit|music|sync <value>` Change a setting. !help scenery lists the values.
   * - `room kick @<member>` Put a member out. They may return.
   * - `door group [<key> [add|remove @<member> … | delete]]` List the groups, or change who is in one.
   * - `door open [<key>]` Open the door at your keypad.
   * - `door close [<key>]` Lock it now.
   * - `outfit add @<member> [<group>] <item> [<setting>=<option>…] [color:<#rrggbb>[,…]] [text:"<text>"]` Put an item on.
   * - `outfit remove @<member> <group>` Take one off.
   * - `outfit recolor @<member> <group> <#rrggbb>[,…]` Colour it.
   * - `outfit configure @<member> <group> [<setting>=<option>…] [text:"<text>"]` Set its options.
   * - `itemset apply @<member> <key>` Put it on a member.
   * - `itemset takeoff @<member> <key>` Take it off a member, and give back what it replaced.
   * - `var set <key> [@<member>] <value>` Give it a value.
   * - `var add <key> [@<member>] <value>` Add to a number. A negative one takes away.
   * - `var reset <key> [@<member>]` Put it back to its start, for one member or else for all.
   * - `var show <key> [@<member>] [to:@<to>] [aloud]` Show its value.
   * - `var top <key> [<count>] [lowest] [to:@<to>] [aloud]` Show the members with the highest numbers.
   * - `game send <key> <name> [@<member>]` Call one of a game's own handlers.
   * - `patrol start [<key>]` Have its helper walk it, from the first waypoint.
   * - `patrol stop [<key>]` End it.
   * - `patrol pause [<key>]` Halt it where it is.
   * - `patrol resume [<key>]` Go on from there.
   * - `helper task <helper> go <place> | say <text> | whisper @<member> <text> | dress <set> [@<member>] | room <room>` Queue a task.
   * - `helper cancel <helper> [<task>|all]` Cancel a task, or all.
   */
  do(command: TemplateStringsArray, ...values: (Value | readonly Value[])[]): number;

  /** Takes credits, or returns false if they lack them. It needs `credits charge` under `may`. */
  charge(who: Who, credits: number): boolean;
  /** Gives whole credits. Without `credits grant` under `may`, a game can pay out only what it has charged. */
  pay(who: Who, credits: number): void;

  /** Has `timers[timer]` called with data, even if the bot restarts meanwhile. It replaces any with that id, which by default is the timer's name. */
  after(seconds: number, timer: TimerName | Other, data?: unknown, id?: TimerId): void;
  /** Cancels the timer with that id, if there is one. */
  cancel(id: TimerName | TimerId): void;

  /** A number from 0 up to 1, as from `Math.random()`. */
  random(): number;
  /** One of a list, at random. */
  pick<T>(list: readonly T[]): T;
  /** A copy of a list, in a random order. */
  shuffle<T>(list: readonly T[]): T[];
}

/** A member, as they were at the start of the call. It can't be changed or stored: use `g.of(member)`, or their number. */
export interface Member {
  /** Their member number. */
  readonly number: number;
  /** Their name, which is also what `${member}` gives in a string. */
  readonly name: string;
  /** Whether they are in the room. */
  readonly here: boolean;
  /** Their tile, if the bot knows it. */
  readonly at: Tile | null;
  /** Those of the game's locations in which they stand. */
  readonly locations: readonly (LocationKey | Other)[];
  /** Whether they are a room admin. */
  readonly admin: boolean;
  /** Their credits, after this call's charges and payments. */
  readonly credits: number;
  /** The language in which they are told things, such as `"en"` or `"cn"`. */
  readonly language: string;
  /** Whether they have said `!outfit allow`. */
  readonly consents: boolean;
  /** Their map keys. */
  readonly keys: readonly ("bronze" | "silver" | "gold")[];
  /** The poses that they have chosen, such as `"Kneel"`. */
  readonly poses: readonly string[];
  /**
   * Whether a rule's condition is known to hold for them: `member.is("wears:Hat")`. A `not` may come first.
   *
   * - `admin` The member is a room admin.
   * - `owner` The member has an owner.
   * - `lover` The member has a lover.
   * - `consents` The member has said !outfit allow.
   * - `group:vip` The member is in that group.
   * - `in:vault` The member is in that location.
   * - `key:gold` The member has that map key.
   * - `title:Magician` The member has that title.
   * - `pose:Kneel` The member has chosen that pose.
   * - `reputation:Dominant>=50` The member's reputation compares so.
   * - `arousal<30` The member's meter compares so.
   * - `credits>=10` The member's credits compare so.
   * - `expression:Eyes/Closed` The member shows that expression.
   * - `wears:Hat or wears:Hat/Beret1` The member wears something in that group, or that item.
   * - `lock or lock:ItemArms` The member wears a lock, anywhere or in that group.
   * - `timer or timer:ItemArms` The member wears an item with a timer, anywhere or in that group.
   * - `finds<3, score>=-2, phase=night, phase!=day or a flag's key` The variable with that key compares so, or the flag is set.
   * - `occupied:vault` A member is in that location.
   * - `empty:vault` No member is in that location.
   * - `count:vault>=3` The number of members in that location compares so.
   * - `open:gate` That door is open.
   * - `time:22:00-06:00` It is between those times, in UTC.
   */
  is(condition: string): boolean;
}

/** A member, or their number. */
export type Who = { readonly number: number } | number | string;
/** A tile, counted from the top left corner of the room's map. */
export type Tile = { x: number; y: number };
/** What `g.text` returns. */
export type Text = { readonly texts: Record<string, string> };
/** What can be said. */
export type Speech = string | number | Text;
/** What can stand in `g.do`. */
export type Value = string | number | boolean | Text | Tile | { readonly number: number };
/** What tells timers apart. */
export type TimerId = Other | number | Member;

type Argument = `${string}:${"member" | "number" | "word" | "text"}${"" | "?"}`;
/** Any string, in a union whose other members an editor should still offer. */
type Other = string & {};
/** A key that is written out must be a known one. One that is worked out may be any. */
type Key<K extends string, Known> = {} extends Record<K, 0> ? K : K extends Known ? K : Known;

declare global {
  interface Console {
    /** Adds a line to the game's trace, which its tests, the demo and `!game trace` show. */
    log(...data: any[]): void;
    /** The same as `log`. */
    info(...data: any[]): void;
    /** The same as `log`. */
    warn(...data: any[]): void;
    /** The same as `log`. */
    error(...data: any[]): void;
    /** The same as `log`. */
    debug(...data: any[]): void;
  }
  var console: Console;
}

/** What a game can have under `on`. */
export interface Handlers<S, M> {
  /** A member says something in open chat that is no command. */
  chat?: Handler<S, M, { member: Member; text: string }>;
  /** A member emotes. */
  emote?: Handler<S, M, { member: Member; text: string }>;
  /** A member walks or is moved into a location. To be first seen there, as on a spawn tile, is not enough. */
  enter?: Handler<S, M, { member: Member; location: LocationKey }>;
  /** A member is no longer in a location, also by leaving the room. */
  leave?: Handler<S, M, { member: Member; location: LocationKey }>;
  /** A member joins the room, once their client has loaded it. */
  arrive?: Handler<S, M, { member: Member }>;
  /** A member leaves the room. */
  depart?: Handler<S, M, { member: Member }>;
  /** A member does or undergoes an activity, such as `"Nod"`. It is called for each of the two. */
  activity?: Handler<S, M, { member: Member; activity: string }>;
  /** A member has an item put on or changed, such as `"Beret1"` in `"Hat"`. It is `""` if it came off. */
  item?: Handler<S, M, { member: Member; group: string; item: string }>;
  /** A member changes their pose. These are the new ones. */
  pose?: Handler<S, M, { member: Member; poses: string[] }>;
  /** A member shows an expression, such as `"Closed"` in `"Eyes"`. It is `""` if it has ended. */
  expression?: Handler<S, M, { member: Member; group: string; expression: string }>;
  /** A member rolls, as `"2D6"` with `"2,5 = 7"`, or flips `"coin"` with `"Heads"`. That is their client's own claim. */
  dice?: Handler<S, M, { member: Member; dice: string; result: string; total: number }>;
  /** A member opens a door, by a command, a code or stepping up to it. */
  door?: Handler<S, M, { member: Member; door: DoorKey }>;
  /** A member has a variable changed. One of the room's has no member. */
  var?: Handler<S, M, { member: Member | null; variable: keyof Variables }>;
  /** The game has been installed, enabled or reset. A restart of the bot is none of those. */
  start?: Handler<S, M, {}>;
  /** The game is being disabled, reset or removed. Its timers end, and it can set none. */
  stop?: Handler<S, M, {}>;
  /** A command of `g.do` has ended, and this is the member whom it was about. One member's commands run in order. After a crash the reason may be `"unknown"`. */
  done?: Handler<S, M, { id: number; command: string; member: Member | null; ok: boolean; reason: string | null }>;
  /** A rule's step `game send <game> <name> [@<member>]` calls any other, with `{ member }`, which may be `null`. */
  [name: string]: Handler<S, M, any> | undefined;
}

/** The `inputs` of game.yaml. */
export interface Inputs {
  /** How many cards each player draws. */
  readonly rounds: number;
  /** The credits for each winner. */
  readonly prize: number;
  /** How many tables can play at once. */
  readonly tables: number;
  /** How long a player has for a card. */
  readonly answer: number;
  /** How long a player has to draw. They are reminded halfway. */
  readonly turn: number;
  /** How long a player who leaves the room keeps their seat. */
  readonly seat: number;
  /** How many cards each guest may add. */
  readonly own_cards: number;
}

/** Its `variables`. */
export interface Variables {
}

/** The keys of its `locations`. */
export type LocationKey = string;
/** The keys of its `doors`. */
export type DoorKey = string;
/** The keys of its `texts`. */
export type TextKey =
  | "abandoned"
  | "addcard.help"
  | "addcard.word"
  | "added"
  | "added_card"
  | "answer_first"
  | "away"
  | "card1"
  | "card10"
  | "card11"
  | "card12"
  | "card2"
  | "card3"
  | "card4"
  | "card5"
  | "card6"
  | "card7"
  | "card8"
  | "card9"
  | "closed"
  | "done"
  | "done.help"
  | "done.word"
  | "draw.help"
  | "draw.word"
  | "draw_first"
  | "drew"
  | "game.help"
  | "game.name"
  | "is_in"
  | "join.help"
  | "join.word"
  | "joined"
  | "leave.help"
  | "leave.word"
  | "left"
  | "no_card"
  | "no_table"
  | "not_begun"
  | "not_in"
  | "not_turn"
  | "order"
  | "pass.help"
  | "pass.word"
  | "passed"
  | "points"
  | "reminder"
  | "removecard.help"
  | "removed"
  | "score"
  | "score.help"
  | "score.word"
  | "start.help"
  | "start.word"
  | "too_few"
  | "too_long"
  | "too_many"
  | "turn"
  | "unseated"
  | "won";
/** The names of the `timers` in game.js. */
export type TimerName =
  | "away"
  | "remind"
  | "silence";

/** Its `commands`, with the types that their `args` give. */
export interface Commands<S, M> {
  join?: Command<S, M, {}>;
  leave?: Command<S, M, {}>;
  start?: Command<S, M, {}>;
  draw?: Command<S, M, {}>;
  done?: Command<S, M, {}>;
  pass?: Command<S, M, {}>;
  score?: Command<S, M, {}>;
  addcard?: Command<S, M, { text: string }>;
  removecard?: Command<S, M, { card: number }>;
  [word: string]: Command<S, M, Record<string, any>> | undefined;
}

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
   * {{commands}}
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
   * {{conditions}}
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

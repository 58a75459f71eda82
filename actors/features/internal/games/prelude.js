// This runs before a game's own code, in the same machine. It gives a handler its "g", and passes
// all that matters on to the town, which trusts none of it. questions.go has the other side.
// The town calls this function with the game's inputs and texts, and the result once for a call.

(/** @param {string} setup */ (setup) => {
  "use strict";
  const { parse, stringify } = JSON;
  /** @type {{inputs: Record<string, unknown>, texts: Record<string, Record<string, string>> | null}} */
  const { inputs, texts } = parse(setup);

  /** @type {any} What the town has said about this call. Outside one, the time is 0. */
  let input = { now: 0, seed: [1, 2, 3, 4] };
  /** @type {((question: string) => string) | undefined} */
  let town;
  /** @type {Error | undefined} The first error that the script is not allowed to survive. */
  let breach;
  /** @type {string[]} What was logged before the call. */
  const early = [];
  /** @type {object[]} Messages that go with the next question or the output, which saves a trip to the town for each. */
  const said = [];

  /** @param {Record<string, unknown>} question @returns {any} */
  function ask(question) {
    const text = stringify({ ...question, said });
    said.length = 0;
    const answer = parse(/** @type {Function} */ (town)(text));
    if (answer.error === undefined) return answer.value;
    const error = new Error(answer.error);
    if (answer.breach) breach ??= error;
    throw error;
  }

  // This is the generator sfc32, with a new seed from the town for each call.
  function draw() {
    const [a, b, c, d] = input.seed;
    const t = (a + b + d) | 0;
    input.seed = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + t) | 0, (d + 1) | 0];
    return (t >>> 0) / 2 ** 32;
  }
  Math.random = () => {
    if (!input.drew) for (let i = 0; i < 12; i++) draw(); // mixes the seed
    input.drew = true;
    return draw();
  };

  const RealDate = Date;
  RealDate.now = () => input.now;
  RealDate.prototype.constructor = globalThis.Date = new Proxy(RealDate, {
    construct: (_, args, target) => Reflect.construct(RealDate, args.length ? args : [input.now], target),
    apply: () => new RealDate(input.now).toString(),
  });

  /** @param {unknown[]} values */
  function log(...values) {
    const text = values.map((v) => (typeof v !== "object" || v instanceof Error || v instanceof Text ? String(v) : stringify(v))).join(" ");
    if (town) ask({ ask: "log", text: text.slice(0, 500) });
    else if (early.length < 100) early.push(text);
  }
  function noTimeout() {
    throw new TypeError('no function outlasts its call, so put it under timers and use g.after(seconds, "name")');
  }
  Object.assign(globalThis, { console: { log, info: log, warn: log, error: log, debug: log }, setTimeout: noTimeout, setInterval: noTimeout });

  /** Returns JSON, and refuses what JSON would silently lose. @param {unknown} value @param {string} what */
  function plain(value, what) {
    const text = stringify(value);
    // A Map or a Set comes out as {}, NaN as null, and a member with "consents". Without those, the slow check can be skipped.
    if (text?.includes("{}") || text?.includes("null") || text?.includes('"consents"')) {
      stringify(value, (key, v) => {
        if (v instanceof Member) throw new TypeError(`${what} can't hold a member, so store member.number`);
        if (v instanceof Map || v instanceof Set || (typeof v === "number" && !Number.isFinite(v))) {
          const found = typeof v === "number" ? v : `a ${v.constructor.name}`;
          throw new TypeError(`${what} must be plain JSON, but ${key ? `"${key}"` : "it"} is ${found}`);
        }
        return v;
      });
    }
    return text;
  }

  class Member {
    number = 0;
    name = "";
    credits = 0;
    /** @param {string} text */
    is(text) {
      return ask({ ask: "is", member: this.number, text });
    }
    toString() {
      return this.name;
    }
  }

  /** @type {ProxyHandler<Member>} A change to a member would be gone by the next call. */
  const readOnly = {
    set(_, key) {
      throw new TypeError(`a member can't be changed, so ${key === "credits" ? "use g.charge or g.pay" : `keep ${String(key)} in g.of(member)`}`);
    },
  };
  /** @param {Member} who @param {number} amount */
  const credit = (who, amount) => void Object.defineProperty(who, "credits", { value: who.credits + amount });

  /** @type {Map<number, Member>} There is one object for each member, so that === works. */
  const members = new Map();
  /** @param {{number: number}} fields @returns {Member} */
  function member(fields) {
    if (!members.has(fields.number)) members.set(fields.number, new Proxy(Object.assign(new Member(), fields), readOnly));
    return /** @type {Member} */ (members.get(fields.number));
  }

  /** @param {any} who A member, or their number. @returns {number} */
  function numberOf(who) {
    const n = typeof who === "string" ? Number(who) : (who?.number ?? who);
    if (Number.isInteger(n) && n > 0 && n < 2 ** 31) return n;
    throw new TypeError(`a member or a member's number is needed, not ${stringify(who)?.slice(0, 60)}`);
  }

  /** @param {unknown} value @param {string} what @returns {number} */
  function finite(value, what) {
    if (typeof value === "number" && Number.isFinite(value)) return value;
    throw new TypeError(`${what} must be a number, not ${typeof value === "string" ? "a text" : value}`);
  }

  /** A Text is one of the game's texts, filled in for every language that has it. */
  class Text {
    /** @param {string} key @param {Record<string, unknown>} values */
    constructor(key, values) {
      /** @type {Record<string, string>} */
      this.texts = {};
      for (const [language, all] of Object.entries(texts ?? {})) {
        if (!Object.hasOwn(all, key)) continue;
        this.texts[language] = all[key].replace(/\{\{|\{(\w+)\}/g, (_, name) => {
          if (name === undefined) return "{";
          if (values[name] == null) throw new Error(`the text ${key} needs a value for {${name}}`);
          return show(values[name], language);
        });
      }
      if (Object.keys(this.texts).length === 0) throw new Error(`game.yaml has no text with the key ${stringify(key)}`);
    }
    toString() {
      return show(this, input.language);
    }
  }

  /** @param {any} value @param {string} language @returns {string} */
  function show(value, language) {
    if (Array.isArray(value)) return value.map((v) => show(v, language)).join(language === "cn" ? "、" : ", ");
    if (value?.texts) return value.texts[language] ?? value.texts[input.roomLanguage] ?? value.texts.en ?? Object.values(value.texts)[0];
    if (value?.number) return g.member(value).name;
    if (value?.toString === Object.prototype.toString) throw new TypeError(`a text is needed, not ${stringify(value).slice(0, 60)}`);
    return String(value);
  }

  /** @param {number} to @param {any} text */
  function say(to, text) {
    if (text == null) throw new TypeError(`a text is needed, not ${text}`);
    const message = text.texts ? { member: to, texts: text.texts } : { member: to, text: show(text, input.language) };
    // One that the town might refuse goes at once, so that the error has its line.
    const short = (text instanceof Text ? Object.values(text.texts) : [message.text]).every((one) => one && one.length <= 1000);
    if (short && input.spare-- > 0) said.push(message);
    else order({ ask: "say", ...message });
  }

  /** Asks for a command, after which the town may have no room for another. @param {Record<string, unknown>} question */
  function order(question) {
    input.spare = 0;
    return ask(question);
  }

  /** Returns a value of a template as the town takes it. @param {any} v @param {string} before */
  function argument(v, before) {
    if (typeof v === "number") return { text: String(finite(v, "a value")), member: Number.isInteger(v) && v > 0 && v < 2 ** 31 ? v : 0 };
    if (typeof v === "string" || typeof v === "boolean" || v?.texts) return { text: show(v, input.language) };
    if (v?.number) return { text: g.member(v).name, member: numberOf(v), isMember: true };
    if (Number.isInteger(v?.x) && Number.isInteger(v?.y)) return { text: `${before.endsWith("xy:") ? "" : "xy:"}${v.x},${v.y}` };
    throw new TypeError(`a value of g.do is a text, a number, a member or a tile, not ${stringify(v)?.slice(0, 60)}`);
  }

  /** @type {any} */
  let game;
  /** @type {{value: unknown} | undefined} The state, once the script has looked at it. */
  let state;
  /** @type {Map<number, {stored: string, value: object}>} The members' states that it has looked at. */
  const records = new Map();

  /** @param {number} n @param {string} stored */
  function recordOf(n, stored) {
    if (!records.has(n)) records.set(n, { stored, value: parse(stored || stringify(game.member ?? {})) });
    return records.get(n)?.value;
  }

  const g = {
    inputs,
    get now() {
      return input.now;
    },
    get state() {
      state ??= { value: parse(input.state || "{}") };
      return state.value;
    },
    set state(value) {
      state = { value };
    },
    get members() {
      return ask({ ask: "members" }).map(member);
    },
    member: (/** @type {unknown} */ who) => members.get(numberOf(who)) ?? member(ask({ ask: "member", member: numberOf(who) })),
    of(/** @type {unknown} */ who) {
      const n = numberOf(who);
      return records.get(n)?.value ?? recordOf(n, input.stored[n] ?? ask({ ask: "of", member: n }));
    },
    everyone() {
      for (const [fields, stored] of ask({ ask: "everyone" })) recordOf(member(fields).number, stored);
      return [...records].filter(([, r]) => r.stored || isChanged(r)).map(([n]) => g.member(n));
    },
    in: (/** @type {string} */ key) => ask({ ask: "in", key }).map(member),
    tiles: (/** @type {string} */ key) => ask({ ask: "tiles", key }),
    var: (/** @type {string} */ key, /** @type {unknown} */ who) => ask({ ask: "var", key, member: who == null ? 0 : numberOf(who) }),

    text: (/** @type {string} */ key, values = {}) => new Text(key, values),
    say(/** @type {unknown} */ text, /** @type {unknown} */ more) {
      if (typeof more === "string" || more instanceof Text) throw new TypeError("g.say takes one text, for the whole room. For one member, use g.tell");
      say(0, text);
    },
    tell(/** @type {unknown} */ who, /** @type {unknown} */ text) {
      for (const one of Array.isArray(who) ? who : [who]) say(numberOf(one), text);
    },

    /** @param {TemplateStringsArray} parts @param {unknown[]} given */
    do(parts, ...given) {
      if (!Array.isArray(parts?.raw)) throw new TypeError("write g.do`…` without round brackets, so that values can't become words");
      const words = [parts[0]];
      const values = [];
      for (const [i, value] of given.entries()) {
        const list = Array.isArray(value) ? value : [value];
        if (list.length === 0) throw new TypeError("a list in g.do can't be empty");
        for (const [j, one] of list.entries()) {
          values.push(argument(one, parts[i]));
          words.push(j < list.length - 1 ? " " : parts[i + 1]);
        }
      }
      return order({ ask: "do", words, values });
    },

    charge(/** @type {unknown} */ who, /** @type {number} */ amount) {
      const payer = g.member(who);
      const paid = ask({ ask: "charge", member: numberOf(who), number: finite(amount, "the amount") });
      if (paid) credit(payer, -amount);
      return paid;
    },
    pay(/** @type {unknown} */ who, /** @type {number} */ amount) {
      const payee = g.member(who);
      ask({ ask: "pay", member: numberOf(who), number: finite(amount, "the amount") });
      credit(payee, amount);
    },

    /** @param {number} seconds @param {string} key @param {unknown} data @param {unknown} id */
    after(seconds, key, data, id = key) {
      if (typeof key === "function") throw new TypeError('g.after takes the name of one of the timers, as in g.after(60, "deadline"), not a function');
      plain(data, "a timer's data");
      ask({ ask: "after", number: finite(seconds, "the seconds"), key, data, id: String(id instanceof Member ? id.number : id) });
    },
    cancel: (/** @type {unknown} */ id) => void ask({ ask: "cancel", id: String(id instanceof Member ? id.number : id) }),

    random: () => Math.random(),
    pick: (/** @type {unknown[]} */ list) => list[Math.floor(Math.random() * list.length)],
    shuffle(/** @type {unknown[]} */ list) {
      const mixed = [...list];
      for (let i = mixed.length - 1; i > 0; i--) {
        const j = Math.floor(Math.random() * (i + 1));
        [mixed[i], mixed[j]] = [mixed[j], mixed[i]];
      }
      return mixed;
    },
  };

  /** @param {{stored: string, value: object}} record */
  function isChanged(record) {
    return stringify(record.value) !== (record.stored || stringify(game.member ?? {}));
  }

  /** Checks the export, gives the stored data what a new version has added, and returns the outline. */
  function load() {
    const sections = ["state", "member", "commands", "on", "timers"];
    if (typeof game !== "object" || game === null) throw new TypeError("game.js must export an object as its default");
    for (const [name, value] of Object.entries(game)) {
      if (!sections.includes(name)) throw new TypeError(`game.js exports "${name}", but a game has only ${sections.join(", ")}`);
      if (typeof value !== "object" || value === null || Array.isArray(value)) throw new TypeError(`${name} in game.js must be an object`);
    }
    g.state = { ...parse(plain(game.state ?? {}, "state")), .../** @type {object} */ (g.state) };
    const first = plain(game.member ?? {}, "member");
    for (const [{ number }, stored] of ask({ ask: "everyone" })) records.set(number, { stored, value: { ...parse(first), ...parse(stored) } });

    /** @param {"on" | "timers"} section */
    const names = (section) =>
      Object.entries(game[section] ?? {}).map(([name, handler]) => {
        if (typeof handler !== "function") throw new TypeError(`${section}.${name} in game.js must be a function`);
        return name;
      });
    const commands = Object.entries(game.commands ?? {}).map(([name, command]) => {
      const { run, help, args, admin, private: secret, ...rest } = command ?? {};
      if (typeof run !== "function") throw new TypeError(`commands.${name} in game.js needs a function run`);
      for (const other in rest) throw new TypeError(`commands.${name} in game.js has "${other}", but a command has only help, args, admin, private and run`);
      return { name, help, args, admin: Boolean(admin), private: Boolean(secret) };
    });
    return { commands, on: names("on"), timers: names("timers") };
  }

  function handle() {
    const dot = input.call.indexOf(".");
    const [section, name] = [input.call.slice(0, dot), input.call.slice(dot + 1)];
    for (const [key, fields] of Object.entries(input.members)) input.event[key] = member(fields);
    const event = section === "timers" ? input.data : input.event;
    const result = section === "commands" ? game.commands[name].run(g, event) : game[section][name](g, event);
    if (result instanceof Promise) throw new TypeError(`${input.call} can't be async: set a timer, or use on.done`);
  }

  /** @param {unknown} exported @param {string} text @param {(question: string) => string} asker */
  return (exported, text, asker) => {
    [game, input, town] = [exported, parse(text), asker];
    if (input.call === "load") for (const line of early) log(line);
    const outline = input.call === "load" ? load() : handle();
    if (breach) throw breach;
    if (state && (typeof state.value !== "object" || state.value === null || Array.isArray(state.value))) throw new TypeError("g.state must be an object");
    /** @type {Record<number, string>} */
    const changed = {};
    for (const [n, record] of records) if (isChanged(record)) changed[n] = plain(record.value, "a member's state");
    const now = state && plain(state.value, "g.state");
    return stringify({ state: now === input.state ? undefined : now, members: changed, outline, drew: input.drew, said });
  };
})

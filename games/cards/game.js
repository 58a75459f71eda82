// Challenge cards: players draw in turn, and do the card or pass. Passes cost points, and the fewest points win.

import { addCard, drawCard, newDeck, removeCard } from "./deck.js";

/** @typedef {{number: number, points: number}} Seat */
/** @typedef {{id: number, seats: Seat[], turn: number, round: number, hasCard: boolean}} Table */
/** @typedef {{lobby: number[], tables: Table[], deck: import("./deck.js").Deck}} State */
/** @typedef {import("./veratown").G<State>} G */
/** @typedef {import("./veratown").Member} Member */

/** @param {G} g @param {number} number */
const tableOf = (g, number) => g.state.tables.find(({ seats }) => seats.some((seat) => seat.number === number));
/** @param {G} g @param {Table} table */
const playerOf = (g, table) => g.member(table.seats[table.turn].number);

/** Returns the values that texts about a table use. @param {G} g @param {Table} table */
function about(g, table) {
  const points = table.seats.map(({ number, points }) => g.text("points", { name: g.member(number), points }));
  return { table: table.id, round: table.round, rounds: g.inputs.rounds, points };
}

/** Begins the turn of the seat with that index, or else the next round. @param {G} g @param {Table} table */
function beginTurn(g, table, turn = table.turn + 1) {
  table.turn = turn % table.seats.length;
  table.hasCard = false;
  if (turn >= table.seats.length) table.round++;
  if (table.round > g.inputs.rounds) return award(g, table);
  g.say(g.text("turn", { ...about(g, table), name: playerOf(g, table) }));
  // All timers of a table have its id, so each replaces the one before.
  g.after(g.inputs.turn / 2, "remind", playerOf(g, table).number, table.id);
}

/** @param {G} g @param {Table} table */
function pass(g, table) {
  const seat = table.seats[table.turn];
  seat.points += seat.points === 0 ? 1 : 2;
  g.say(g.text("passed", { name: playerOf(g, table), points: seat.points }));
  beginTurn(g, table);
}

/** @param {G} g @param {Table} table */
function award(g, table) {
  const fewest = Math.min(...table.seats.map(({ points }) => points));
  const winners = table.seats.filter(({ points }) => points === fewest).map(({ number }) => g.member(number));
  for (const winner of winners) g.pay(winner, g.inputs.prize);
  g.say(g.text("won", { ...about(g, table), names: winners, prize: g.inputs.prize }));
  close(g, table);
}

/** @param {G} g @param {Table} table */
function close(g, table) {
  g.cancel(table.id);
  g.state.tables = g.state.tables.filter((other) => other !== table);
}

/** Takes a player from their table, and the others play on. @param {G} g @param {Table} table @param {Member} member */
function unseat(g, table, member) {
  const index = table.seats.findIndex(({ number }) => number === member.number);
  table.seats.splice(index, 1);
  g.say(g.text("unseated", { name: member, table: table.id }));
  if (table.seats.length < 2) {
    g.say(g.text("abandoned", { table: table.id }));
    close(g, table);
  } else if (index === table.turn) beginTurn(g, table, index);
  else if (index < table.turn) table.turn--;
}

/** Returns the member's table if they may act now, or tells them why not. @param {G} g @param {Member} member */
function turnOf(g, member, { withCard = false } = {}) {
  const table = tableOf(g, member.number);
  if (!table) g.tell(member, g.text(g.state.lobby.includes(member.number) ? "not_begun" : "not_in"));
  else if (playerOf(g, table) !== member) g.tell(member, g.text("not_turn", { name: playerOf(g, table) }));
  else if (table.hasCard !== withCard) g.tell(member, g.text(withCard ? "draw_first" : "answer_first"));
  else return table;
}

/** @type {import("./veratown").Game<State>} */
export default {
  state: { lobby: [], tables: [], deck: newDeck },

  commands: {
    join: {
      help: "Join the lobby.",
      run(g, { member }) {
        const { lobby } = g.state;
        if (lobby.includes(member.number) || tableOf(g, member.number)) return g.tell(member, g.text("is_in"));
        lobby.push(member.number);
        g.say(g.text("joined", { name: member, count: lobby.length }));
      },
    },
    leave: {
      help: "Leave the lobby, or give up your seat.",
      run(g, { member }) {
        const table = tableOf(g, member.number);
        if (table) return unseat(g, table, member);
        g.tell(member, g.text(g.state.lobby.includes(member.number) ? "left" : "not_in"));
        g.state.lobby = g.state.lobby.filter((number) => number !== member.number);
      },
    },
    start: {
      help: "Seat the lobby at a table, and begin.",
      run(g, { member }) {
        const { lobby, tables } = g.state;
        const names = g.shuffle(g.members.filter(({ number }) => lobby.includes(number)));
        if (!names.includes(member)) return g.tell(member, g.text(tableOf(g, member.number) ? "is_in" : "not_in"));
        if (names.length < 2) return g.tell(member, g.text("too_few"));
        if (tables.length >= g.inputs.tables) return g.tell(member, g.text("no_table"));
        const seats = names.map(({ number }) => ({ number, points: 0 }));
        const table = { id: 1, seats, turn: 0, round: 1, hasCard: false };
        while (tables.some(({ id }) => id === table.id)) table.id++;
        tables.push(table);
        g.state.lobby = [];
        g.say(g.text("order", { table: table.id, names }));
        beginTurn(g, table, 0);
      },
    },
    draw: {
      help: "Draw a card, on your turn.",
      run(g, { member }) {
        const table = turnOf(g, member);
        if (!table) return;
        table.hasCard = true;
        g.say(g.text("drew", { ...drawCard(g), name: member, seconds: g.inputs.answer }));
        g.after(g.inputs.answer, "silence", member.number, table.id);
      },
    },
    done: {
      help: "Accept your card.",
      run(g, { member }) {
        const table = turnOf(g, member, { withCard: true });
        if (!table) return;
        g.say(g.text("done", { name: member }));
        beginTurn(g, table);
      },
    },
    pass: {
      help: "Refuse your card. That costs one point the first time, and then two.",
      run(g, { member }) {
        const table = turnOf(g, member, { withCard: true });
        if (table) pass(g, table);
      },
    },
    score: {
      help: "Show your table's order, round and points.",
      run(g, { member }) {
        const table = tableOf(g, member.number);
        if (!table) return g.tell(member, g.text(g.state.lobby.includes(member.number) ? "not_begun" : "not_in"));
        g.tell(member, g.text("score", { ...about(g, table), name: playerOf(g, table) }));
      },
    },
    addcard: {
      help: "Add a card to the deck, for good.",
      args: ["text:text"],
      run: (g, { member, text }) => addCard(g, member, text),
    },
    removecard: {
      help: "Take an added card out of the deck.",
      args: ["card:number"],
      admin: true,
      run: (g, { member, card }) => removeCard(g, member, card),
    },
  },

  on: {
    depart(g, { member }) {
      g.state.lobby = g.state.lobby.filter((number) => number !== member.number);
      if (!tableOf(g, member.number)) return;
      g.say(g.text("away", { name: member, seconds: g.inputs.seat }));
      g.after(g.inputs.seat, "away", member.number, `away ${member.number}`);
    },
    // Switching a game off cancels its timers, so no table could go on.
    stop(g) {
      for (const table of g.state.tables) g.say(g.text("closed", { table: table.id }));
      g.state.tables = [];
      g.state.lobby = [];
    },
  },

  timers: {
    remind(g, /** @type {number} */ number) {
      if (g.member(number).here) g.tell(number, g.text("reminder", { seconds: g.inputs.turn / 2 }));
      g.after(g.inputs.turn / 2, "silence", number, tableOf(g, number)?.id);
    },
    silence(g, /** @type {number} */ number) {
      const table = tableOf(g, number);
      if (table) pass(g, table);
    },
    away(g, /** @type {number} */ number) {
      const table = tableOf(g, number);
      if (table && !g.member(number).here) unseat(g, table, g.member(number));
    },
  },
};

// The game of the simulation. It keeps its own books, which sim_games_judge_test.go compares with the log's.

/** @param {any} g @param {any} member @returns {boolean} Whether they could pay. */
function charge(g, member) {
  if (!g.charge(member, g.inputs.fee)) return false;
  g.state.till += g.inputs.fee;
  g.of(member).stake += g.inputs.fee;
  return true;
}

/** @param {any} g @param {any} member @param {number} most */
function payBack(g, member, most) {
  const amount = Math.min(most, g.of(member).stake);
  g.pay(member, amount);
  g.state.till -= amount;
  g.of(member).stake -= amount;
}

/** Sets a timer that no other replaces. @param {any} g @param {number} seconds @param {string} name @param {number} [member] */
function setTimer(g, seconds, name, member) {
  const serial = ++g.state.serial;
  g.after(seconds, name, { serial, member }, name + serial);
}

export default {
  state: { till: 0, serial: 0, rung: [], heard: "" },
  member: { stake: 0 },
  commands: {
    toss: {
      run(g, { member }) {
        if (!charge(g, member)) return g.tell(member, "Too dear.");
        g.do`map teleport ${member} to key:booth`;
        g.do`var add tosses ${member} 1`;
        g.do`tile set ${g.pick(["xy:2,2", "booth"])} floor:Gravel`;
        setTimer(g, 4, "prize", member.number);
      },
    },
    vow: {
      private: true,
      args: ["words:text"],
      run(g, { member, words }) {
        g.of(member).vow = words;
        g.tell(member, "Noted.");
        g.tell(g.pick(g.members), `Someone vows: ${words}`);
      },
    },
    fumble: {
      args: ["words:text?"],
      run(g, { member, words }) {
        charge(g, member);
        setTimer(g, 2, "dud");
        console.log(words);
        if (g.random() < 0.5) throw new Error(`${member} has dropped ${words}`);
      },
    },
  },
  on: {
    start: (g) => setTimer(g, 8, "tick"),
    stop(g) {
      for (const member of g.everyone()) payBack(g, member, Infinity);
      g.say("The fair is over.");
    },
    enter: (g, { member }) => g.tell(member, "Roll up!"),
    depart: (g, { member }) => payBack(g, member, Infinity),
    chat: (g, { text }) => void (g.state.heard = text),
    done(g, { command, member, ok }) {
      if (command === "map teleport" && !ok) payBack(g, member, 1);
    },
    bell: (g) => g.say("Dong."),
  },
  timers: {
    prize(g, { serial, member }) {
      g.state.rung.push(serial);
      payBack(g, member, 2);
      if (g.random() < 0.5) g.do`tile reset xy:2,2`;
    },
    tick(g, { serial }) {
      g.state.rung.push(serial);
      setTimer(g, 15, "tick");
    },
    dud() {
      throw new Error("a dud");
    },
  },
};

// Guess the number. The first guess begins a round, and the round ends with a hit or when time is up.

/** @typedef {{secret: number | null}} State */
/** @typedef {{wins: number}} Score */

/** @type {import("./veratown").Game<State, Score>} */
export default {
  // The first values of g.state and of g.of(member). They outlast a crash, and nothing else outlasts a call.
  state: { secret: null },
  member: { wins: 0 },

  commands: {
    guess: {
      help: "Guess my number.",
      args: ["number:number"],
      run(g, { member, number }) {
        if (g.state.secret === null) {
          g.state.secret = 1 + Math.floor(g.random() * g.inputs.highest);
          console.log("the secret is", g.state.secret); // Only the game's trace has this.
          g.say(g.text("begun", { highest: g.inputs.highest, seconds: g.inputs.time }));
          g.after(g.inputs.time, "deadline");
        }
        if (number < g.state.secret) return g.tell(member, g.text("higher", { number }));
        if (number > g.state.secret) return g.tell(member, g.text("lower", { number }));

        g.of(member).wins++;
        g.say(g.text("won", { name: member, number, wins: g.of(member).wins }));
        g.state.secret = null;
        g.cancel("deadline");
      },
    },
  },

  on: {
    // Disabling a game ends its timers, so the round ends too.
    stop(g) {
      g.state.secret = null;
    },
  },

  timers: {
    deadline(g) {
      g.say(g.text("time_up", { number: g.state.secret }));
      g.state.secret = null;
    },
  },
};

// The lever room: find the crank, pull three levers in order, read the code, and say it at the exit.

/**
 * @typedef {object} Run
 * @property {number} player
 * @property {number} teleport The id of the command that brings the player in.
 * @property {number} since When it began.
 * @property {string} code
 * @property {number[]} order
 * @property {number} pulled How many levers are down.
 * @property {number} mistakes
 * @property {boolean} [crank]
 * @property {boolean} [won]
 */
/** @typedef {{run: Run | null, queue: number[]}} State */
/** @typedef {{escapes: number}} Score */
/** @typedef {import("./veratown").G<State, Score>} G */
/** @typedef {import("./veratown").Member} Member */

const AREAS = ["desk", "levers", "alcove", "exit"];
const SECONDS_TO_WALK_OUT = 10;

/** Begins a run for the first in the queue, if there is one. @param {G} g */
function startNext(g) {
  const [player, ...queue] = g.state.queue.filter((number) => g.member(number).locations.includes("pad"));
  g.state.queue = queue;
  if (!player) return;
  g.state.run = {
    player,
    teleport: g.do`map teleport ${player} to key:carpet`,
    since: g.now,
    code: String(1000 + Math.floor(g.random() * 9000)),
    order: g.shuffle([1, 2, 3]),
    pulled: 0,
    mistakes: 0,
  };
  g.after(g.inputs.time, "deadline");
  for (const [i, number] of queue.entries()) g.tell(number, g.text("queued", { place: i + 1 }));
}

/** Every run ends here. @param {G} g @param {string} [loss] The text to announce, unless it was won. */
function end(g, loss) {
  const { run } = g.state;
  if (!run) return;
  if (loss && !run.won) g.say(g.text(loss, { name: g.member(run.player) }));
  for (const member of g.in("cell")) g.do`map teleport ${member} to key:outside`;
  g.do`tile reset wall`;
  g.do`tile reset door`;
  g.cancel("deadline");
  g.state.run = null;
  startNext(g);
}

/** Returns the member's run. Anyone but the player is told how to get a turn. @param {G} g @param {Member} member */
function runOf(g, member) {
  if (g.state.run?.player === member.number) return g.state.run;
  g.tell(member, g.text("not_playing"));
  return null;
}

/** Puts a member outside, if they are in the cell and not its player. @param {G} g @param {Member} member */
function keepOut(g, member) {
  if (g.state.run?.player === member.number || !member.locations.includes("cell")) return;
  g.do`map teleport ${member} to key:outside`;
  g.tell(member, g.text("not_playing"));
}

/** @param {G} g @param {Member} member @param {Run} run */
function win(g, member, run) {
  run.won = true;
  g.do`tile set door object:WoodOpen`;
  g.say(g.text("won", { name: member, seconds: Math.round((g.now - run.since) / 1000) }));
  g.after(SECONDS_TO_WALK_OUT, "deadline"); // The same id replaces the run's deadline.
  g.of(member).escapes++;
  if (g.of(member).escapes > 1 || g.inputs.prize === 0) return;
  g.pay(member, g.inputs.prize);
  g.tell(member, g.text("prize", { prize: g.inputs.prize }));
}

/** @type {import("./veratown").Game<State, Score>} */
export default {
  state: { run: null, queue: [] },
  member: { escapes: 0 },

  commands: {
    look: {
      help: "Look at what is near you.",
      run(g, { member }) {
        const run = runOf(g, member);
        if (!run) return;
        const area = AREAS.find((key) => member.locations.includes(key)) ?? "cell";
        g.tell(member, g.text(`look_${area}`, { last: run.order[2] }));
      },
    },
    search: {
      help: "Search where you stand.",
      run(g, { member }) {
        const run = runOf(g, member);
        if (!run) return;
        if (run.crank || !member.locations.includes("desk")) return g.tell(member, g.text("nothing"));
        run.crank = true;
        g.tell(member, g.text("found"));
      },
    },
    pull: {
      help: "Pull lever 1, 2 or 3.",
      args: ["lever:number?"],
      run(g, { member, lever = 0 }) {
        const run = runOf(g, member);
        if (!run) return;
        if (!run.crank) return g.tell(member, g.text("no_crank"));
        if (run.pulled === run.order.length) return g.tell(member, g.text("opened"));
        if (!member.locations.includes("levers") || !run.order.includes(lever)) {
          return g.tell(member, g.text("no_lever"));
        }
        if (lever !== run.order[run.pulled]) {
          run.pulled = 0;
          run.mistakes++;
          g.tell(member, g.text("wrong", { mistakes: run.mistakes, limit: g.inputs.mistakes }));
          if (run.mistakes >= g.inputs.mistakes) end(g, "lost_mistakes");
          return;
        }
        run.pulled++;
        if (run.pulled < run.order.length) return g.tell(member, g.text("right", { lever }));
        g.do`tile set wall floor:Floor/Stone`;
        g.tell(member, g.text("opened"));
      },
    },
    read: {
      help: "Read what is written where you stand.",
      run(g, { member }) {
        const run = runOf(g, member);
        if (!run) return;
        g.tell(member, member.locations.includes("alcove") ? g.text("code", { code: run.code }) : g.text("no_scroll"));
      },
    },
  },

  on: {
    enter(g, { member, location }) {
      const { run, queue } = g.state;
      if (run?.player === member.number) return;
      if (location === "cell") keepOut(g, member);
      if (location !== "pad") return;
      if (!queue.includes(member.number)) queue.push(member.number);
      if (run) g.tell(member, g.text("queued", { place: queue.indexOf(member.number) + 1 }));
      else startNext(g);
    },
    // The rule in game.yaml calls this.
    linger: (g, { member }) => keepOut(g, member),
    // This also fires when a member leaves the chat room, or is teleported away.
    leave(g, { member, location }) {
      if (location === "pad") g.state.queue = g.state.queue.filter((number) => number !== member.number);
      if (location === "cell" && g.state.run?.player === member.number) end(g, "lost_left");
    },
    // A teleport can fail, and after a crash its result is unknown. So go by where the player is.
    done(g, { id, member, reason }) {
      const { run } = g.state;
      if (member && reason === "unknown") keepOut(g, member);
      if (run?.teleport !== id) return;
      const player = g.member(run.player);
      if (player.locations.includes("cell")) return g.tell(player, g.text("welcome", { seconds: g.inputs.time }));
      g.tell(player, g.text("unmoved"));
      end(g);
    },
    chat(g, { member, text }) {
      const { run } = g.state;
      if (run?.player !== member.number || run.won || !member.locations.includes("exit")) return;
      const digits = text.normalize("NFKC").replace(/\D/g, ""); // NFKC turns wide digits into plain ones.
      if (digits === run.code) win(g, member, run);
      else if (digits) g.tell(member, g.text("wrong_code"));
    },
    stop(g) {
      g.state.queue = [];
      end(g, "closed");
    },
  },

  timers: {
    deadline: (g) => end(g, "lost_time"),
  },
};

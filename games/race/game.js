// The race: pass four checkpoints in any order, risk the traps or go around them, and finish in the middle.

/** @typedef {{number: number, passed: string[], heldIn?: string}} Runner */
/** @typedef {{runners: Runner[], places: number, since?: number}} Race It has a "since" once the count is over. */
/** @typedef {{race: Race | null, enrolled: number[]}} State */
/** @typedef {{wins: number, hat: boolean}} Score */
/** @typedef {import("./veratown").G<State, Score>} G */
/** @typedef {import("./veratown").Member} Member */

const CHECKPOINTS = ["check1", "check2", "check3", "check4"];
const TRAPS = ["trap1", "trap2", "trap3"];
const SECONDS_TO_LINE_UP = 3;
const SECONDS_HELD = 5;

/** @param {G} g @param {number} number */
const runnerOf = (g, number) => g.state.race?.runners.find((runner) => runner.number === number);

/** Starts a race, unless one is on or too few are enrolled. @param {G} g @param {number} needed */
function start(g, needed) {
  g.state.enrolled = g.state.enrolled.filter((number) => g.member(number).locations.includes("ready"));
  if (g.state.race || g.state.enrolled.length < needed) return;
  const starters = g.state.enrolled.splice(0, g.tiles("lanes").length);
  g.state.race = { runners: starters.map((number) => ({ number, passed: [] })), places: 0 };
  g.do`tile set barrier object:PicketFence`;
  for (const number of starters) g.do`map teleport ${number} to key:lanes`; // Each gets a free tile.
  g.say(g.text("marks", { names: starters.map((number) => g.member(number)) }));
  g.after(SECONDS_TO_LINE_UP, "count", 3);
}

/** Takes runners out of the race, which ends with the last. @param {G} g @param {Runner[]} gone */
function retire(g, gone, ending = "over") {
  const { race } = g.state;
  if (!race) return;
  race.runners = race.runners.filter((runner) => !gone.includes(runner));
  for (const member of g.in("course")) if (!runnerOf(g, member.number)) g.do`map teleport ${member} to key:stands`;
  if (race.runners.length > 0) return;
  g.say(g.text(ending));
  g.do`tile reset barrier`;
  g.cancel("count");
  g.cancel("deadline");
  g.state.race = null;
  start(g, g.inputs.runners);
}

/** Puts a member in the stands, if they are on the course and no runner. @param {G} g @param {Member} member */
function keepOff(g, member) {
  if (runnerOf(g, member.number) || !member.locations.includes("course")) return;
  g.tell(member, g.text("intruder"));
  g.do`map teleport ${member} to key:stands`;
}

/** @param {G} g @param {Runner} runner @param {string} trap */
function spring(g, runner, trap) {
  const luck = g.pick(["nothing", "back", "hold"]);
  g.tell(runner.number, g.text(`trap_${luck}`, { seconds: SECONDS_HELD }));
  if (luck === "back") g.do`map teleport ${runner.number} to key:lanes`;
  if (luck !== "hold") return;
  runner.heldIn = trap;
  g.after(SECONDS_HELD, "release", runner.number, `release ${runner.number}`); // The id makes it one timer a runner.
}

/** @param {G} g @param {Race} race @param {Runner} runner */
function finish(g, race, runner) {
  const member = g.member(runner.number);
  const missing = CHECKPOINTS.flatMap((key, i) => (runner.passed.includes(key) ? [] : [i + 1]));
  if (missing.length > 0) return g.tell(member, g.text("missing", { missing }));
  race.places++;
  const seconds = ((g.now - (race.since ?? 0)) / 1000).toFixed(1);
  g.say(g.text("finished", { name: member, place: race.places, seconds }));
  retire(g, [runner]);
  if (race.places > 1) return;
  const score = g.of(member);
  score.wins++;
  g.tell(member, g.text("wins", { wins: score.wins }));
  if (score.wins !== g.inputs.wins || score.hat) return;
  // A hat of their own would be lost, so that is for them to decide.
  if (member.is("wears:Hat")) g.tell(member, g.text("hat_waits"));
  else giveHat(g, member);
}

/** The hat counts as given, unless on.done hears otherwise. @param {G} g @param {Member} member */
function giveHat(g, member) {
  if (!member.consents) return g.tell(member, g.text("hat_waits"));
  g.of(member).hat = true;
  g.do`itemset apply ${member} hat`;
}

/** @type {import("./veratown").Game<State, Score>} */
export default {
  state: { race: null, enrolled: [] },
  member: { wins: 0, hat: false },

  commands: {
    start: {
      help: "Start the race with those who are enrolled.",
      run(g, { member }) {
        if (g.state.race) return g.tell(member, g.text("busy"));
        if (!member.locations.includes("ready")) return g.tell(member, g.text("not_ready"));
        if (!g.state.enrolled.includes(member.number)) g.state.enrolled.push(member.number);
        start(g, 1);
      },
    },
    hat: {
      help: "Claim the champion's hat, or see how many wins you have.",
      run(g, { member }) {
        const { wins, hat } = g.of(member);
        if (hat) g.tell(member, g.text("hat_had"));
        else if (wins < g.inputs.wins) g.tell(member, g.text("hat_unearned", { wins, needed: g.inputs.wins }));
        else giveHat(g, member);
      },
    },
  },

  on: {
    enter(g, { member, location }) {
      const { race, enrolled } = g.state;
      const runner = runnerOf(g, member.number);
      if (location === "ready" && !runner && !enrolled.includes(member.number)) {
        enrolled.push(member.number);
        const { runners } = g.inputs;
        if (race) g.tell(member, g.text("enrolled_next"));
        else if (enrolled.length < runners) g.tell(member, g.text("enrolled", { count: enrolled.length, runners }));
        else start(g, runners);
      }
      if (location === "course") keepOff(g, member);
      // Each checkpoint and each trap counts once a runner, and none while they are held.
      if (!race?.since || !runner || runner.heldIn || runner.passed.includes(location)) return;
      if (location === "finish") return finish(g, race, runner);
      runner.passed.push(location);
      if (TRAPS.includes(location)) spring(g, runner, location);
      if (!CHECKPOINTS.includes(location)) return;
      const [count, total] = [CHECKPOINTS.filter((key) => runner.passed.includes(key)).length, CHECKPOINTS.length];
      g.tell(member, count < total ? g.text("checkpoint", { count, total }) : g.text("to_finish"));
    },
    // The rule in game.yaml calls this.
    linger: (g, { member }) => keepOff(g, member),
    // This also fires when a member leaves the room, or is teleported away. Starters are no longer enrolled by then.
    leave(g, { member, location }) {
      if (location === "ready" && g.state.enrolled.includes(member.number)) {
        g.state.enrolled = g.state.enrolled.filter((number) => number !== member.number);
        if (member.here) g.tell(member, g.text("withdrawn"));
      }
      const runner = runnerOf(g, member.number);
      if (runner && location === "course") {
        g.say(g.text("gave_up", { name: member }));
        retire(g, [runner]);
      } else if (location === runner?.heldIn && member.locations.includes("course")) {
        g.do`map teleport ${member} to key:${location}`;
      }
    },
    done(g, { command, member, ok, reason }) {
      if (ok || !member) return;
      if (reason === "unknown") keepOff(g, member); // A crash may have cost a teleport.
      if (command !== "itemset apply") return;
      g.of(member).hat = false;
      g.tell(member, g.text("hat_waits"));
    },
    stop(g) {
      g.state.enrolled = [];
      retire(g, g.state.race?.runners ?? [], "closed");
    },
  },

  timers: {
    count(g, /** @type {number} */ count) {
      const { race } = g.state;
      if (!race) return;
      if (count > 0) {
        g.say(`${count}…`);
        return g.after(1, "count", count - 1);
      }
      // A teleport can fail, as for a member outside map view. So go by who is behind the barrier.
      const absent = race.runners.filter(({ number }) => !g.member(number).locations.includes("lanes"));
      for (const { number } of absent) g.tell(number, g.text("missed_start"));
      if (absent.length < race.runners.length) {
        race.since = g.now;
        g.do`tile reset barrier`;
        g.say(g.text("go"));
        g.after(g.inputs.time, "deadline");
      }
      retire(g, absent, "closed");
    },
    release(g, /** @type {number} */ number) {
      const runner = runnerOf(g, number);
      if (!runner?.heldIn) return;
      delete runner.heldIn;
      g.tell(number, g.text("free"));
    },
    deadline: (g) => retire(g, g.state.race?.runners ?? [], "time_up"),
  },
};

const report = (g, event) => console.log(JSON.stringify({ ...event, member: event.member.number }));

export default {
  state: { rolls: [] },
  member: { paid: 0 },
  commands: {
    hello: { run: (g, { member }) => g.tell(member, g.text("hello", { greeting: g.inputs.greeting, name: member })) },
    lines: { run: (g) => g.say("One <1>\n\n# two\n----") },
    roll: { run: (g) => g.state.rolls.push(1 + Math.floor(100 * g.random())) },
    buy: {
      run(g, { member }) {
        if (!g.charge(member, 5)) return;
        g.of(member).paid += 5;
        g.after(60, "refund", { to: member.number });
      },
    },
    move: { run: (g, { member }) => g.do`map teleport ${member} to xy:5,5` },
    paint: { run: (g) => g.do`tile set rect:4,4,6,4 floor:Tatami object:OakTree` },
    clean: { run: (g) => g.do`tile reset rect:4,4,6,4` },
    gold: { run: (g, { member }) => g.do`key give ${member} gold` },
    hat: { run: (g, { member }) => g.do`outfit add ${member} Hat Beret1` },
    out: { run: (g, { member }) => g.do`room kick ${member}` },
    describe: { run: (g) => g.do`room set description Closed` },
    oops: { run: () => null.x },
  },
  on: { activity: report, dice: report, pose: report, item: report, expression: report, emote: report },
  timers: { refund: (g, { to }) => g.pay(to, 5) },
};

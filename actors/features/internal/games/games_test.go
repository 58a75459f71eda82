package games_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

type town struct {
	*actortest.Town
	t *testing.T
}

// newTown has the admin 1 and the guests 2 and 3.
func newTown(t *testing.T) town {
	tn := town{actortest.New(t, actortest.Options{}), t}
	tn.Join(1, 0, 0)
	tn.Join(2, 1, 0)
	tn.Join(3, 2, 0)
	return tn
}

func (tn town) do(command string, args map[string]any) (actors.Result, error) {
	return tn.Actors().Do(tn.t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, Wait: time.Minute})
}

func gameOf(source string, may ...string) world.Game {
	return world.Game{Key: "toy", Name: "Toy", Version: "1.0.0", May: may, Files: map[string]string{"game.js": source}}
}

func (tn town) add(g world.Game) {
	tn.t.Helper()
	if _, err := tn.do("game add", map[string]any{"game": g}); err != nil {
		tn.t.Fatal(err)
	}
}

func TestACallsStateTimersAndCreditsOutlastACrash(t *testing.T) {
	tn := newTown(t)
	tn.add(gameOf(`export default {
		state: { tickets: 0 },
		member: { mine: 0 },
		commands: {
			buy: {
				args: ["count:number?"],
				run(g, { member, count = 1 }) {
					if (!g.charge(member, 2 * count)) return g.tell(member, "Too dear.");
					g.state.tickets += count;
					g.of(member).mine += count;
					g.tell(member, "You have " + g.of(member).mine + " of " + g.state.tickets + ", and " + member.credits + " credits.");
					g.after(60, "draw", { winner: member.number });
				},
			},
			oops: { run(g) { g.state.tickets = 99; g.say("never");
				null.x; } },
		},
		timers: { draw(g, { winner }) { g.pay(winner, 2 * g.state.tickets); g.tell(winner, "You win."); } },
	}`, "credits charge"))
	tn.Expect(2, "buy", "Too dear.")
	tn.Expect(1, "credits grant @2 10", "Granted")
	tn.Expect(2, "buy 2", "You have 2 of 2, and 6 credits.")
	tn.Expect(2, "oops", "changed nothing")
	tn.Expect(1, "game show toy", "game.js:16")
	tn.Crash()
	tn.Start()
	tn.Expect(2, "buy", "You have 3 of 3, and 4 credits.")
	tn.Crash()
	tn.Start()
	tn.Wait(time.Minute)
	tn.Hears(2, "You win.")
	tn.Expect(2, "credits", "10")
}

func (tn town) state() string {
	tn.t.Helper()
	result, err := tn.do("game state toy", nil)
	if err != nil {
		tn.t.Fatal(err)
	}
	return string(result.Value)
}

// command returns a game whose only command, "go", has that body.
func command(body string, may ...string) world.Game {
	return gameOf("export default { state: { n: 0 }, timers: { t(g) {} }, commands: { go: { args: ['text:text?'], run(g, { member, text }) {\n"+body+"\n} } } }", may...)
}

func TestAListIsToldAndAnythingWithANumberIsAMember(t *testing.T) {
	tn := newTown(t)
	tn.add(command("const seats = [{ number: 2 }, { number: 3 }]; g.tell(seats, seats); g.do`tell ${1} It is ${seats[0]}.`"))
	tn.Command(1, "go")
	tn.Hears(1, "It is Member.")
	tn.Hears(2, "Member, Member")
	tn.Hears(3, "Member, Member")
}

func TestAFailedCallChangesNothingAndSaysWhere(t *testing.T) {
	for body, want := range map[string]string{
		"g.do`room kick ${member}`":                       "game.js:3: the game may not use room kick",
		"try { g.do`room kick ${member}` } catch {}":      "may not use room kick",
		"g.do`room ban ${member}`":                        "can't be given by a game",
		"g.do`map teleport ${member}`":                    "Write it like: map teleport",
		"g.do`map teleport ${member} to key:nowhere`":     "no location has the key",
		"g.do(`say ${text}`)":                             "without round brackets",
		"g.do`${'say'} hello`":                            "is no command",
		"g.pay(member, 6)":                                "only the 5 credits that it has charged",
		"g.pay(member, 0.5)":                              "whole number",
		"g.after(1, 'nope')":                              "timers has no",
		"for (let i = 0; ; i++) g.after(1, 't', null, i)": "200 timers",
		"for (let i = 0; i < 100000; i++) g.say('hi')":    "100 commands and messages",
		"g.state.big = 'x'.repeat(1 << 20)":               "can take 1024",
		"g.state.seen = new Set([1])":                     `"seen" is a Set`,
		"g.of(member).score += 1":                         `"score" is NaN`,
		"g.state.players = [member]":                      "can't hold a member, so store member.number",
		"g.after(1, 't', { member })":                     "a timer's data can't hold a member",
		"member.role = 'seer'":                            "game.js:3: TypeError: a member can't be changed, so keep role in g.of",
		"member.credits -= 1":                             "use g.charge or g.pay",
		"g.say(member, 'psst')":                           "use g.tell",
		"g.say({ hi: 1 })":                                `a text is needed, not {"hi":1}`,
		"setTimeout(() => {}, 5)":                         "use g.after",
		"g.after(1, () => {})":                            "not a function",
		"g.in('attic')":                                   "no location",
		"g.tell(undefined, 'hi')":                         "a member or a member's number is needed",
		"g.text('hello')":                                 "no text with the key",
		"return (async () => {})()":                       "can't be async",
	} {
		tn := newTown(t)
		tn.add(command("g.state.n++; g.charge(member, 5); g.say('It happened.'); g.after(5, 't');\n"+body, "credits charge", "map teleport"))
		tn.Expect(1, "credits grant @2 5", "Granted")
		before := tn.state()
		tn.Expect(2, "go", "changed nothing")
		tn.Expect(1, "game show toy", want)
		tn.Expect(2, "credits", "5 credits")
		if after := tn.state(); after != before || tn.Said() != "" {
			t.Errorf("%s: the data went from %s to %s, and the room heard %q", body, before, after, tn.Said())
		}
	}
}

func TestThreeFailuresInARowDisableAGame(t *testing.T) {
	tn := newTown(t)
	tn.add(command("if (text) throw new Error('a secret: ' + text)"))
	for _, line := range []string{"go x", "go x", "go", "go x", "go x"} {
		tn.Expect(2, line)
	}
	tn.Expect(1, "game list", "1.0.0")
	tn.Expect(2, "go swordfish", "changed nothing")
	tn.Hears(1, "I have disabled game toy", "game.js:2")
	tn.Expect(1, "game list", "disabled")
	tn.Expect(1, "game enable toy", "enabled")
	tn.Expect(2, "go x", "changed nothing")
	if got := tn.Expect(1, "game list"); strings.Contains(got, "disabled") {
		t.Errorf("one more failure has disabled it again: %s", got)
	}
	for _, e := range tn.Events() {
		if strings.Contains(string(e.Data), "swordfish") {
			t.Errorf("%s has a player's words: %s", e.Type, e.Data)
		}
	}
}

func TestValuesNeverBecomeWords(t *testing.T) {
	tn := newTown(t)
	tn.add(command("g.do`tell ${member} {v0} ${text} from ${member}, ${[1, 2]}`; g.do`credits grant ${member.number} ${text}`", "credits grant"))
	tn.Expect(2, "go 7", "{v0} 7 from ", ", 1 2", "7 credits")
	tn.Expect(2, `go 7 @3 "x`, "changed nothing")
	tn.add(command("g.do`tell ${member} ${text}`"))
	tn.Expect(2, `go @3 {v0} "a, b`, `@3 {v0} "a, b`)
}

func TestNothingButItsStateSurvivesACall(t *testing.T) {
	tn := newTown(t)
	tn.add(gameOf(`let calls = 0;
	export default { commands: { go: { run(g, { member }) {
		globalThis.seen = (globalThis.seen ?? 0) + 1;
		g.tell(member, [++calls, seen, new Date().toISOString(), Date.now() === g.now, g.shuffle([1, 2, 3]).sort()].join(" "));
	} } } }`))
	tn.Expect(2, "go")
	tn.Expect(2, "go", "1 1 "+tn.Now().UTC().Format("2006-01-02T15:04:05"), "true 1,2,3")
}

func TestStartAndStopAreSwitchesAndNotRestarts(t *testing.T) {
	tn := newTown(t)
	source := `export default {
		state: { starts: 0 },
		on: { start(g) { g.say("start " + ++g.state.starts); g.after(60, "ring"); }, stop(g) { g.say("stop"); } },
		timers: { ring(g) { g.say("ring"); } },
	}`
	tn.add(gameOf(source))
	tn.Stop()
	tn.Start()
	tn.Expect(1, "game disable toy", "disabled")
	tn.Wait(2 * time.Minute)
	tn.Expect(1, "game enable toy", "enabled")
	tn.add(gameOf(strings.Replace(source, "starts: 0", "starts: 0, added: 7", 1)))
	tn.Wait(2 * time.Minute)
	if got := tn.state(); !strings.Contains(got, `{"starts":2,"added":7}`) {
		t.Errorf("after a new version the data are %s", got)
	}
	tn.Expect(1, "game reset toy", "afresh")
	tn.Expect(1, "game remove toy", "Removed")
	tn.Expect(1, "undo", "Undone")
	tn.Expect(1, "game remove toy", "Removed")
	tn.add(gameOf(source))
	want := "start 1|stop|start 2|ring|stop|start 1|stop|start 2|stop|start 1"
	if got := strings.ReplaceAll(strings.TrimSpace(tn.Said()), "\n", "|"); got != want {
		t.Errorf("the room heard %s, want %s", got, want)
	}
}

const trip = `export default {
	state: { results: [], rings: 0 },
	commands: { go: { run(g, { member }) {
		g.charge(member, 5);
		g.do` + "`map teleport ${member} to xy:5,5`" + `;
		g.do` + "`map teleport ${member} to ${{ x: 6, y: 6 }}`" + `;
		g.after(10, "ring", member.number);
	} } },
	on: { done(g, { id, member, ok, reason }) { g.state.results.push(id + ":" + member.number + ":" + (ok || reason)); } },
	timers: { ring(g, member) { g.state.rings++; g.pay(member, 2); } },
}`

func TestACrashAtAnyCommitLeavesACallWholeOrAbsent(t *testing.T) {
	for n, crashed := 1, true; crashed; n++ {
		tn := newTown(t)
		tn.Obey(500 * time.Millisecond)
		tn.add(gameOf(trip, "credits charge", "map teleport"))
		tn.Expect(1, "credits grant @2 10", "Granted")
		tn.CrashAfter(n)
		tn.Command(2, "go")
		tn.Wait(20 * time.Second)
		crashed = !tn.Running()
		tn.CrashAfter(0)
		if crashed {
			tn.Start()
			tn.Wait(20 * time.Second)
		}
		state, want := gjson.Get(tn.state(), "state"), regexp.MustCompile(`^\["1:2:(true|unknown)","2:2:(true|unknown)"\]$`)
		if state.Get("rings").Int() == 0 && state.Get("results").Raw == "[]" && crashed {
			tn.Expect(2, "credits", "10 credits")
			continue
		}
		tn.Expect(2, "credits", "7 credits")
		results := state.Get("results").Raw
		if state.Get("rings").Int() != 1 || !want.MatchString(results) || strings.Count(results, "unknown") > 1 {
			t.Errorf("after a crash at commit %d the state is %s", n, state)
		}
		teleports := 0
		for _, p := range tn.Sent() {
			if _, is := p.Teleport(); is {
				teleports++
			}
		}
		if teleports > 2 || !crashed && teleports != 2 {
			t.Errorf("after a crash at commit %d, %d teleports were sent", n, teleports)
		}
	}
}

func TestOneScoreAmongManyIsASmallEvent(t *testing.T) {
	tn := newTown(t)
	tn.add(gameOf(`export default { state: { scores: {} }, member: { score: 0 }, commands: {
		fill: { run(g) { for (let n = 1; n <= 2000; n++) g.state.scores[n] = g.of(n).score = n; } },
		score: { run(g, { member }) { g.state.scores[member.number]++; g.tell(member, ++g.of(member).score + " of " + g.everyone().length); } },
	} }`))
	tn.Expect(2, "fill")
	tn.Wait(time.Minute)
	before := len(tn.Events())
	tn.Expect(2, "score", "3 of 2000")
	for _, e := range tn.Events()[before:] {
		if len(e.Data) > 500 {
			t.Errorf("%s takes %d bytes", e.Type, len(e.Data))
		}
	}
}

func TestLargeStatesFitCommitsAndAreCompacted(t *testing.T) {
	tn := newTown(t)
	tn.add(command("if (text) g.state.big = text.repeat(900000); else delete g.state.big; g.state.n++"))
	tn.Expect(2, "go a")
	tn.CrashAfter(2) // between the parts of the patch
	tn.Command(2, "go b")
	tn.Wait(time.Second)
	tn.Start()
	if got := tn.state(); !strings.Contains(got, `{"n":1,"big":"aaa`) {
		t.Fatalf("after a crash within a patch, the data are %.80s", got)
	}
	tn.Expect(2, "go")
	tn.Crash()
	tn.Start()
	compacted := false
	for _, e := range tn.Events() {
		compacted = compacted || e.Type == "game.compacted"
		if len(e.Data) > 600<<10 {
			t.Errorf("%s takes %d bytes", e.Type, len(e.Data))
		}
	}
	if got := tn.state(); !compacted || !strings.Contains(got, `{"n":2}`) {
		t.Errorf("compacted is %v, and the data are %.80s", compacted, got)
	}
}

func TestLoopsAreStopped(t *testing.T) {
	for name, source := range map[string]string{
		"timer": `export default { on: { start(g) { g.after(0, "t"); } }, timers: { t(g) { g.after(0, "t"); } } }`,
		"send":  "export default { on: { start(g) { g.do`game send toy again @2`; }, again(g) { g.do`game send toy again @2`; } } }",
	} {
		tn := newTown(t)
		tn.add(gameOf(source))
		tn.Wait(time.Minute)
		tn.Hears(1, "I have stopped a loop")
		before := len(tn.Events())
		tn.Wait(time.Second)
		if n := len(tn.Events()) - before; n > 0 {
			t.Errorf("%s: %d more events came", name, n)
		}
	}
}

func TestHandlersGetWhatMembersDo(t *testing.T) {
	tn := newTown(t)
	tn.add(gameOf(`const note = (name) => (g, { member, ...rest }) => console.log(name, member.number, member.here, rest);
	export default { on: { arrive: note("arrive"), depart: note("depart"), chat: note("chat"), emote: note("emote"), mine: note("mine") } }`))
	tn.Join(4, 3, 0)
	tn.Wait(6 * time.Second)
	tn.Say(4, bc.Chat, "hello there")
	tn.Say(4, bc.Emote, "waves")
	tn.Expect(1, "game send toy mine @4", "Sent")
	tn.Expect(1, "game send toy chat @4", "Only I call")
	tn.Expect(1, "game send toy yours", "no handler")
	tn.Leave(4)
	tn.Expect(1, "game trace toy", "arrive 4 true {}", `chat 4 true {"text":"hello there"}`, `emote 4 true {"text":"waves"}`, "mine 4 true", "depart 4 false")
}

func TestAWrongScriptIsRefusedWhole(t *testing.T) {
	tn := newTown(t)
	for source, want := range map[string]string{
		"export default {\n  on: { enter( }\n}":                              "game.js:2",
		"export default { command: {} }":                                     `exports "command"`,
		"export default { commands: { go() {} } }":                           "needs a function run",
		"export default { commands: { go: { args: ['n:int'], run() {} } } }": `like "to:member"`,
		"export default { commands: { go: { admins: true, run() {} } } }":    `has "admins"`,
		"export default { commands: { 'two words': { run() {} } } }":         "one word",
		"export default { on: { stay() {} } }":                               "would never be called",
	} {
		if _, err := tn.do("game add", map[string]any{"game": gameOf(source)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %s", source, err, want)
		}
	}
	tn.Expect(1, "game list", "no games")
}

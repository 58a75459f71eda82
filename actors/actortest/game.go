package actortest

import (
	"cmp"
	"context"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
)

// MaxWait is how much time a game's test can let pass.
const MaxWait = 7 * 24 * time.Hour

// PlayGame plays a script that tests a game, and returns why it has failed, or nil. With rewrite,
// a trace that differs is no failure, and the result is the script with the traces that it gave.
//
// The script is like one for [RunScripts], but for these differences:
//
//   - the game is installed after the line "room", which may be left out, or else at the first line "game";
//   - members obey teleports, keys, outfits and kicks at once;
//   - the trace has only what members and the game's author can notice;
//   - a call of the game's that fails, fails the test, unless the expected trace has a line "error" for it.
func PlayGame(ctx context.Context, g world.Game, path, text string, opts Options, rewrite bool) (played string, err error) {
	err = runStandalone(func(t tester) {
		s := &scenario{t: t, path: path, opts: opts, rewrite: rewrite, game: &game{Game: g, dice: map[string]*rand.PCG{}}}
		s.game.interrupt = func() {
			if ctx.Err() != nil {
				s.fail("%w", context.Cause(ctx))
			}
		}
		played = s.run(text)
	})
	return played, err
}

// A game is one that a script tests.
type game struct {
	world.Game
	// interrupt ends the test if its context has ended.
	interrupt func()
	waited    time.Duration
	// Each feature draws from dice of its own, so that no other's draws change the game's.
	dice map[string]*rand.PCG
	seed uint64
	// updating is set while a change of the room may be waiting for others to join it.
	updating bool
}

func (g *game) randomOf(feature string) func() uint64 {
	return func() uint64 {
		if g.dice[feature] == nil {
			g.dice[feature] = rand.NewPCG(g.seed, uint64(crc32.ChecksumIEEE([]byte(feature))))
		}
		return g.dice[feature].Uint64()
	}
}

// A tracer adds the lines of games' traces to the town's.
type tracer struct {
	script.Engine
	tn *Town
}

func (t tracer) Trace(line script.Line) { t.tn.note("%s", line) }

// awaitUpdate lets the pause pass in which the bot gathers changes of the room, so that they
// are in the trace of the input that has caused them.
func (tn *Town) awaitUpdate() {
	const longestPause = 520 * time.Millisecond
	if g := tn.game; g != nil && g.updating {
		tn.Until(longestPause, func() bool { return !g.updating })
		g.updating = false
		tn.quiet()
	}
}

// prepareGame follows the line "room". It installs the game, unless a later line does.
func (s *scenario) prepareGame() {
	s.tn.stage.obeys = true
	s.tn.Wait(2 * time.Second) // the packets of the login no longer count against the limit
	if !slices.ContainsFunc(s.lines, func(line string) bool {
		words := strings.Fields(line)
		return len(words) > 0 && strings.EqualFold(words[0], "game") && !strings.HasPrefix(line, indent)
	}) {
		s.install(map[string]any{})
	}
}

func (in *input) install() {
	args, set := map[string]any{}, map[string]string{}
	for _, pair := range in.repeated("set") {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			in.fail("set=%s has no value", pair)
		}
		set[key], args["set"] = value, set
	}
	if at := in.option("at"); at != "" {
		args["at"] = at
	}
	if seed := in.option("seed"); seed != "" {
		in.s.game.seed = uint64(in.number(seed))
		clear(in.s.game.dice)
	}
	in.s.install(args)
}

// install leaves the game's piece of map, and the first values of its variables, out of the trace.
func (s *scenario) install(args map[string]any) {
	args["game"] = s.game.Game
	before := len(s.tn.trace)
	if _, err := s.ask("game add", args); err != nil {
		s.t.Fatalf("%s: the game can't be installed: %w", s.path, err)
	}
	s.game.updating = s.game.updating && len(s.game.Map.Rows) > 0
	s.tn.awaitUpdate()
	s.tn.trace = append(s.tn.trace[:before], slices.DeleteFunc(s.tn.trace[before:], func(line string) bool {
		return strings.HasPrefix(line, "tiles ") || strings.HasPrefix(line, "var ") && strings.HasSuffix(line, ": reset")
	})...)
}

// stored returns all that the game's script has stored.
func (in *input) stored() gjson.Result {
	result, err := in.s.ask("game state", map[string]any{"key": in.s.game.Key})
	if err != nil {
		in.s.fail("%v", err)
	}
	return gjson.ParseBytes(result.Value)
}

func (in *input) state() {
	label := strings.Join(append([]string{"state"}, in.words...), " ")
	path := []string{"state"}
	if len(in.words) > 0 && strings.Trim(in.words[0], "0123456789") == "" {
		path = []string{"members", in.word()}
	}
	if len(in.words) > 0 {
		path = append(path, in.word())
	}
	in.s.tn.note("%s: %s", label, cmp.Or(unescaped.Replace(in.stored().Get(strings.Join(path, ".")).Raw), "nothing"))
}

// unescaped undoes what package json does to keep its text out of HTML.
var unescaped = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

func (in *input) timers() {
	tn, before := in.s.tn, len(in.s.tn.trace)
	for id, timer := range in.stored().Get("timers").ForEach {
		tn.note("timer %s: %s in %v %s", id.Str, timer.Get("name").Str, timer.Get("due").Time().Sub(tn.Now()).Round(time.Second), unescaped.Replace(timer.Get("data").Raw))
	}
	if len(tn.trace) == before {
		tn.note("timers: none")
	}
}

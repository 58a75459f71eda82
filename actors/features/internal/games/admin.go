package games

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

type oneGame struct {
	Game world.Game `arg:"key"`
}

// shown is the result of "game show".
type shown struct {
	Key      string `json:"key"`
	Version  string `json:"version"`
	Revision int    `json:"revision"`
	Disabled bool   `json:"disabled"`
	// Running is set once its script has started.
	Running   bool       `json:"running"`
	Outline   Outline    `json:"outline"`
	LastError *lastError `json:"last_error,omitempty"`
	// Errors are its last ones, newest first.
	Errors []lastError `json:"errors,omitempty"`
	text   feature.Text
}

func (s shown) Text() feature.Text { return s.text }

type lastError struct {
	script.Error
	Call    string    `json:"call"`
	Version string    `json:"version"`
	At      time.Time `json:"at"`
}

func (f *games) show(ctx feature.Context, _ feature.Caller, args oneGame) (shown, error) {
	g, log := args.Game, f.state.of(args.Game.Key)
	s := shown{Key: g.Key, Version: g.Version, Disabled: g.Disabled, Running: log.On, Outline: log.Outline}
	_, s.Revision = ctx.Definitions().Find(g.Kind(), g.Key)
	s.text = feature.Textf("Game %s.%s\nIt may use: %s.", g, feature.Warnings(ctx.Definitions(), g), rights(g))
	for _, input := range g.Inputs {
		s.text = s.text.Add("\nInput %s: %s", input.Key, feature.Quote(g.Value(input)))
	}
	var words []string
	for _, c := range log.Outline.Commands {
		words = append(words, "!"+strings.ToLower(c.Name))
	}
	if words != nil {
		s.text = s.text.Add("\nCommands: %s.", strings.Join(words, ", "))
	}
	for _, e := range log.Failed {
		message, err := ctx.Open(e.Message)
		if err != nil {
			message = []byte(e.Reason)
		}
		s.Errors = append(s.Errors, errorOf(e, strings.TrimSpace(string(message))))
	}
	if s.Errors != nil {
		e := &s.Errors[0]
		s.LastError = e
		s.text = s.text.Add("\nLast error, %s, in %s of version %s: %s", feature.When(e.At, ctx.Now()), e.Call, e.Version, e.Error.Error())
	}
	return s, nil
}

func errorOf(e Failed, message string) lastError {
	return lastError{script.Error{Reason: e.Reason, Message: message, File: e.File, Line: e.Line}, e.Call, e.Version, e.At}
}

// about is the result of "game about". It holds no secret: its errors lack their messages, and those of private commands are left out.
type about struct {
	offer
	Errors []lastError `json:"errors,omitempty"`
}

func (f *games) about(ctx feature.Context, _ feature.Caller, args oneGame) (about, error) {
	g := args.Game
	a := about{offer: offerOf(ctx.Definitions(), g)}
	a.Installed = true
	f.addOutline(ctx, &a.offer, g, f.outlineOf(g))
	for _, e := range f.state.of(g.Key).Failed {
		if !e.Private {
			a.Errors = append(a.Errors, errorOf(e, ""))
		}
	}
	return a, nil
}

// rights lists all the commands that a game may give.
func rights(g world.Game) feature.Text {
	all := feature.Textf("say, tell, its own variables")
	for _, name := range g.May {
		all = all.Add(", %s", name)
	}
	return all
}

func (f *games) stored(ctx feature.Context, _ feature.Caller, args oneGame) (contents, error) {
	d, err := openData(f.state.of(args.Game.Key).Patches, ctx.Open)
	if err != nil {
		return contents{}, feature.Refuse(unreadable, "%v.", err)
	}
	return d.shown(), nil
}

func (f *games) reset(ctx feature.Context, _ feature.Caller, args oneGame, done func(feature.Text, error)) error {
	g, log := args.Game, f.state.of(args.Game.Key)
	if log.On && log.Outline.has(onStop) && ctx.Room() == nil {
		return feature.Refuse(feature.Disconnected, "I am not in the room, so I can't call on.stop of game %s. Try again once I am back.", g.Key)
	}
	cleared := func() {
		resetVariables(ctx, g)
		resetTiles(ctx, g.Key, nil)
		done(feature.Textf("Game %s starts afresh.", g.Key), nil)
	}
	if r := f.runners[g.Key]; r != nil {
		r.reset(cleared)
	} else {
		cleared()
	}
	return nil
}

func resetVariables(ctx feature.Context, g world.Game) {
	for _, v := range g.Variables {
		ctx.Run("var reset "+g.Key+"."+v.Key, nil, nil)
	}
}

// A message is the arguments of "game send".
type message struct {
	Game   world.Game      `arg:"key"`
	Name   string          `arg:"name" help:"The handler under \"on\"."`
	Member bc.MemberNumber `arg:"member,optional" help:"Whom it is about."`
}

// Check keeps a rule from passing for the town, or for a member who has done something.
func (m message) Check(in feature.Definitions) error {
	if _, isTrigger := findTrigger(in, m.Name); isTrigger || slices.Contains([]string{onStart, onStop, onDone}, "on."+m.Name) {
		return feature.Mistakef("Only I call on.%s. Give the handler a name of its own.", m.Name)
	}
	return nil
}

func (f *games) send(ctx feature.Context, _ feature.Caller, m message, done func(feature.Text, error)) error {
	r, handlers := f.runners[m.Game.Key], f.state.of(m.Game.Key).Outline.On
	switch {
	case m.Game.Disabled:
		return errOff(m.Game.Key)
	case r == nil || r.record().Revision == r.revision && !slices.Contains(handlers, m.Name):
		has := feature.Textf("none")
		if len(handlers) > 0 {
			has = feature.Textf("%s", strings.Join(handlers, ", "))
		}
		return feature.Refuse("unknown_handler", "Game %s has no handler on.%.40s. It has: %s.", m.Game.Key, m.Name, has)
	}
	o := occasion{call: "on." + m.Name, member: m.Member, event: map[string]any{"member": nil}, then: func(err error) { done(feature.Textf("Sent."), err) }}
	if m.Member != 0 {
		o.event["member"] = m.Member
	}
	if r.setsItselfOff(m.Member) {
		o.fault = faultf(runaway, "its commands keep setting off %s", o.call)
	}
	r.post(o)
	return nil
}

package games

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

//go:embed prelude.js
var prelude string

// programOf returns a game's code, behind the prelude that gives it "g".
func programOf(g world.Game) *script.Program {
	inputs := map[string]any{}
	for _, input := range g.Inputs {
		value := g.Value(input)
		switch input.Type { // the definition has been checked
		case "number":
			inputs[input.Key], _ = strconv.ParseFloat(value, 64)
		case "time":
			length, _ := typing.Seconds(value)
			inputs[input.Key] = length.Seconds()
		case "text":
			inputs[input.Key] = value
		default:
			inputs[input.Key], _ = g.OwnKey(input.Type, value)
		}
	}
	setup := encode(map[string]any{"inputs": inputs, "texts": g.Texts})
	return &script.Program{Prelude: fmt.Sprintf("%s(%s)", prelude, encode(string(setup))), Files: g.Files}
}

// A turn is one call of a script. It answers the script's questions and collects its effects,
// off the actor. Nothing that a script sends is trusted, since it can tamper with the prelude.
type turn struct {
	occasion
	view
	game     world.Game
	revision int
	outline  Outline
	data     *data
	// lastOrder is the number of the game's last command, and backlog how many have yet to end.
	lastOrder, backlog int
	// drew is set if the script has drawn from seed.
	seed []int
	drew bool
	effects
}

// effects are all that a call has asked for so far.
type effects struct {
	patch      patch
	orders     []*order
	orderBytes int
	moves      []feature.Move
	// paid is how much each member's credits have grown.
	paid  map[bc.MemberNumber]int64
	lines []string
	// breach is set once the script has asked for what it may not. It can't catch that.
	breach *script.Error
}

// forget drops all that the script has asked for.
func (t *turn) forget() {
	t.effects = effects{patch: patch{Members: map[bc.MemberNumber]delta{}, Timers: spentTimers(t.data, t.occasion)}, paid: map[bc.MemberNumber]int64{}}
}

// Begin implements [script.Caller].
func (t *turn) Begin() string {
	t.forget()
	event, members := map[string]any{}, map[string]any{}
	stored := map[bc.MemberNumber]string{} // most handlers want these members' states, and so need not ask
	for name, value := range t.event {
		if n, isMember := value.(bc.MemberNumber); isMember {
			members[name], stored[n] = t.describe(n), t.data.members[n]
		} else {
			event[name] = value
		}
	}
	input := map[string]any{
		"call": t.call, "event": event, "members": members, "now": t.now.UnixMilli(), "seed": t.seed,
		"language": t.language(t.member), "roomLanguage": t.language(0), "state": t.data.state, "stored": stored, "spare": t.spare(),
	}
	if timer, set := t.data.timers[t.timer]; set {
		input["data"] = timer.Data
	}
	return string(encode(input))
}

// Ask implements [script.Caller].
func (t *turn) Ask(text string) string {
	var q question
	err := json.Unmarshal([]byte(text), &q)
	t.sayAll(q.Said) // these are read even if an argument is not
	var value any
	if err != nil {
		err = errors.New("one of the arguments has the wrong type")
	} else if t.call == load && q.Ask != "everyone" && q.Ask != "log" {
		// The commit of a load has no payments and no commands, so a charge would fill the pot for nothing.
		err = faultf(notAllowed, "a game can do nothing while it is being loaded")
	} else if answer := answers[q.Ask]; answer != nil {
		value, err = answer(t, q)
	}
	if err == nil {
		return string(encode(map[string]any{"value": value}))
	}
	fault, breach := errors.AsType[*script.Error](err)
	if breach && t.breach == nil {
		t.breach = fault
	}
	return string(encode(map[string]any{"error": err.Error(), "breach": breach}))
}

// finish takes the script's output: its state, that of the members whom it has looked at,
// its last messages, and after a load its outline.
func (t *turn) finish(text string) error {
	var output struct {
		State   *string
		Members map[bc.MemberNumber]string
		Outline Outline
		Drew    bool
		Said    []question
	}
	if err := json.Unmarshal([]byte(text), &output); err != nil {
		return faultf(script.Threw, "the game's export has a wrong form: a command's help is a text, and its args are a list of texts")
	}
	t.drew = output.Drew
	t.sayAll(output.Said)
	valid := output.State == nil || json.Valid([]byte(*output.State))
	if output.State != nil {
		t.patch.State = diff(t.data.state, *output.State)
	}
	for n, now := range output.Members {
		valid = valid && n > 0 && json.Valid([]byte(now))
		if change := diff(t.data.members[n], now); change != nil {
			t.patch.Members[n] = change
		}
	}
	if size := t.data.bytesAfter(t.patch); size > maxData {
		return faultf(overLimit, "the game's state would take %d KiB, and can take %d", size>>10, maxData>>10)
	} else if !valid {
		return faultf(script.Threw, "the game's state is not JSON")
	}
	if t.call != load {
		return nil
	}
	if err := cmp.Or(output.Outline.check(), output.Outline.checkWords(t.game)); err != nil {
		return &script.Error{Reason: script.Threw, Message: script.Main + ": " + err.Error()}
	}
	t.outline = output.Outline
	for id, timer := range t.data.timers {
		if !slices.Contains(t.outline.Timers, timer.Name) {
			t.patch.Timers[id] = nil // the new version has no handler for it
		}
	}
	return nil
}

// explain returns why the call has failed, or nil. A breach counts even if the script has gone on.
func (t *turn) explain(fault *script.Error) *script.Error {
	if t.breach == nil {
		return fault
	}
	if fault != nil && fault.Reason == script.Threw {
		t.breach.File, t.breach.Line = fault.File, fault.Line
	}
	return t.breach
}

// timersSet returns when each timer that the call has set is due, by name. The ids may hold secrets.
func (t *turn) timersSet() map[string]time.Time {
	due := map[string]time.Time{}
	for _, timer := range t.patch.Timers {
		if timer != nil && (due[timer.Name].IsZero() || timer.Due.Before(due[timer.Name])) {
			due[timer.Name] = timer.Due
		}
	}
	return due
}

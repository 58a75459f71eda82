package games

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
)

// maxTrace is how many lines of a game's trace are kept. They may quote players, so they stay out of the log.
const maxTrace = 200

// A traceLine is something that a script has logged, a call's error, or why one of its commands failed.
type traceLine struct {
	At time.Time `json:"at"`
	// From is the call or the command.
	From string `json:"from"`
	Text string `json:"text"`
}

func (r *runner) keepLines(t *turn) {
	for _, line := range t.lines {
		r.keepLine(script.Logged, t.call, line)
	}
}

func (r *runner) keepLine(kind, from, text string) {
	r.lines = append(r.lines[max(0, len(r.lines)+1-maxTrace):], traceLine{r.ctx.Now().UTC(), from, text})
	if tracer, ok := r.engine.(script.Tracer); ok {
		tracer.Trace(script.Line{Game: r.key, Kind: kind, From: from, Text: text})
	}
}

type trace struct {
	Lines []traceLine `json:"lines"`
	text  feature.Text
}

func (t trace) Text() feature.Text { return t.text }

func (f *games) trace(ctx feature.Context, _ feature.Caller, args struct {
	Game world.Game `arg:"key"`
	feature.Page
}) (t trace, err error) {
	t.Lines = []traceLine{}
	if r := f.runners[args.Game.Key]; r != nil {
		t.Lines = append(t.Lines, r.lines...)
	}
	var lines []feature.Text
	for _, l := range slices.Backward(t.Lines) {
		lines = append(lines, feature.Textf("%s, %s: %.300s", feature.When(l.At, ctx.Now()), l.From, feature.Plain(l.Text)))
	}
	t.text, err = args.Of(feature.Textf("Trace of %s, newest first", args.Game.Key), lines, 10, feature.Textf("It has logged nothing since I started."))
	return t, err
}

package patrols

import (
	"errors"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
)

// Text says how a patrol stands.
func (s standing) Text() feature.Text {
	text := feature.Textf("stopped")
	if s.Paused {
		text = feature.Textf("paused")
	} else if s.Started {
		text = feature.Textf("started")
	}
	if s.Fault != "" {
		text = text.Add(", invalid")
	}
	return text
}

func (p *patrols) describe(_ feature.Context, verb string, d feature.Definition) feature.Text {
	if verb == "list" {
		return feature.Textf("%s; %s", d, p.state.Standings[d.(Patrol).Key])
	}
	return feature.Textf("%s.", d)
}

// A report is the result of a command about how a patrol stands.
type report struct {
	Definition Patrol `json:"definition,omitzero"`
	Revision   int    `json:"revision,omitempty"`
	Started    bool   `json:"started"`
	Paused     bool   `json:"paused"`
	// Fault says why it can't be walked.
	Fault string `json:"fault,omitempty"`
	// Running are the keys of all the room's patrols that are started, and not paused.
	Running []string `json:"running,omitempty"`
	text    feature.Text
}

func (r report) Text() feature.Text { return r.text }

func (p *patrols) report(ctx feature.Context, def Patrol, text feature.Text) report {
	st := p.state.Standings[def.Key]
	_, revision := ctx.Definitions().Find(def.Kind(), def.Key)
	return report{def, revision, st.Started, st.Paused, st.Fault, p.running(ctx), text}
}

func (p *patrols) running(ctx feature.Context) (keys []string) {
	for def := range feature.All[Patrol](ctx.Definitions()) {
		if p.state.Standings[def.Key].running() {
			keys = append(keys, def.Key)
		}
	}
	return keys
}

func (p *patrols) show(ctx feature.Context, _ feature.Caller, args choice) (report, error) {
	def, err := args.patrol(ctx)
	if err != nil {
		return p.overview(ctx)
	}
	p.refresh(ctx)
	lines := []feature.Text{feature.Textf("Patrol %s; %s.", def, p.state.Standings[def.Key])}
	if err := p.check(ctx, def); err != nil && !errors.Is(err, errUnseen) {
		lines = append(lines, feature.Textf("It can't be walked. %v", err))
	}
	if doing := p.doing(ctx, def); !doing.IsZero() {
		lines = append(lines, doing)
	}
	for i, w := range def.Waypoints {
		lines = append(lines, feature.Textf("%d. %s", i+1, w))
	}
	for _, in := range def.Interrupts {
		lines = append(lines, feature.Textf("Interrupt at %s", in))
	}
	return p.report(ctx, def, feature.Lines(lines...)), nil
}

// overview is what "patrol show" says if it can't tell which patrol is meant.
func (p *patrols) overview(ctx feature.Context) (r report, err error) {
	var lines []feature.Text
	for def := range feature.All[Patrol](ctx.Definitions()) {
		lines = append(lines, p.describe(ctx, "list", def))
	}
	r.Running = p.running(ctx)
	r.text, err = feature.Page{}.Of(feature.Textf("Patrols"), lines, maxPatrols, feature.Textf("This room has no patrols. !help patrols shows how to add one."))
	return r, err
}

// doing says what the helper does about a patrol that runs, and what keeps it from more.
func (p *patrols) doing(ctx feature.Context, def Patrol) feature.Text {
	w, s := p.walker(def.Helper), newSurvey(ctx, 0)
	if w == nil || def.Disabled || !p.state.Standings[def.Key].running() {
		return feature.Text{}
	}
	text := w.activity(def.Key)
	for _, r := range ctx.Sites() {
		if c := w.shut[r.Key]; w.isShut(s, r.Key) && c.unseen {
			text = text.Add(" Room %s is missing, until its bot is back.", r.Key)
		} else if w.isShut(s, r.Key) {
			text = text.Add(" Room %s: %s. The next try is in %s.", r.Key, c, feature.Duration(c.until.Sub(ctx.Now()).Round(time.Second)))
		}
	}
	if !w.trouble.IsZero() {
		text = text.Add(" Its last walk failed. %s", w.trouble)
	}
	return text
}

func (w *walker) activity(key string) feature.Text {
	switch r := w.aim.round; {
	case w.Room == "":
		return feature.Textf("Helper %s is in no room just now.", w.Key)
	case len(w.Tasks) > 0:
		return feature.Textf("Helper %s has tasks to do first.", w.Key)
	case r == nil:
		return feature.Textf("Helper %s waits until a waypoint is due.", w.Key)
	case r.def.Key != key:
		return feature.Textf("Helper %s is on patrol %s, which comes first.", w.Key, r.def.Key)
	case w.aim.wander:
		return feature.Textf("Helper %s wanders in %s.", w.Key, w.Room)
	case w.aim.call != nil:
		return feature.Textf("Helper %s answers the interrupt at %s.", w.Key, w.aim.call.Waypoint().Place())
	}
	i, heading := w.aim.round.cursor.Heading()
	if heading || !w.aim.round.cursor.Begun() {
		return feature.Textf("Helper %s is in %s, heading for waypoint %d.", w.Key, w.Room, i+1)
	}
	return feature.Textf("Helper %s is in %s, and has done waypoint %d.", w.Key, w.Room, i+1)
}

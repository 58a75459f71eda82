package patrols

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
)

func (s standing) String() string {
	text := "stopped"
	if s.Paused {
		text = "paused"
	} else if s.Started {
		text = "started"
	}
	if s.Fault != "" {
		text += ", invalid"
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
	text  feature.Text
}

func (r report) Text() feature.Text { return r.text }

func (p *patrols) report(ctx feature.Context, def Patrol, text feature.Text) report {
	st := p.state.Standings[def.Key]
	_, revision := ctx.Definitions().Find(def.Kind(), def.Key)
	return report{def, revision, st.Started, st.Paused, st.Fault, text}
}

func (p *patrols) show(ctx feature.Context, _ feature.Caller, args choice) (report, error) {
	def, err := args.patrol(ctx)
	if err != nil {
		return p.overview(ctx)
	}
	p.refresh(ctx)
	lines := []string{fmt.Sprintf("Patrol %s; %s.", def, p.state.Standings[def.Key])}
	if err := p.check(ctx, def); err != nil && !errors.Is(err, errUnseen) {
		lines = append(lines, fmt.Sprintf("It can't be walked. %v", err))
	}
	if doing := p.doing(ctx, def); doing != "" {
		lines = append(lines, doing)
	}
	for i, w := range def.Waypoints {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, w))
	}
	for _, in := range def.Interrupts {
		lines = append(lines, "Interrupt at "+in.String())
	}
	return p.report(ctx, def, feature.Textf("%s", strings.Join(lines, "\n"))), nil
}

// overview is what "patrol show" says if it can't tell which patrol is meant.
func (p *patrols) overview(ctx feature.Context) (r report, err error) {
	var lines []feature.Text
	for def := range feature.All[Patrol](ctx.Definitions()) {
		lines = append(lines, p.describe(ctx, "list", def))
	}
	r.text, err = feature.Page{}.Of(feature.Textf("Patrols"), lines, maxPatrols, feature.Textf("This room has no patrols. !help patrols shows how to add one."))
	return r, err
}

// doing says what the helper does about a patrol that runs, and what keeps it from more.
func (p *patrols) doing(ctx feature.Context, def Patrol) string {
	w, s := p.walker(def.Helper), newSurvey(ctx, 0)
	if w == nil || def.Disabled || !p.state.Standings[def.Key].running() {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Helper %s %s.", w.Key, w.activity(def.Key))
	for _, r := range ctx.Sites() {
		if c := w.shut[r.Key]; w.isShut(s, r.Key) && c.unseen {
			fmt.Fprintf(&b, " Room %s is missing, until its bot is back.", r.Key)
		} else if w.isShut(s, r.Key) {
			fmt.Fprintf(&b, " Room %s: %s. The next try is in %s.", r.Key, c.reason, feature.Duration(c.until.Sub(ctx.Now()).Round(time.Second)))
		}
	}
	if w.trouble != "" {
		b.WriteString(" Its last walk failed. " + w.trouble)
	}
	return b.String()
}

func (w *walker) activity(key string) string {
	switch r := w.aim.round; {
	case w.Room == "":
		return "is in no room just now"
	case len(w.Tasks) > 0:
		return "has tasks to do first"
	case r == nil:
		return "waits until a waypoint is due"
	case r.def.Key != key:
		return "is on patrol " + r.def.Key + ", which comes first"
	case w.aim.wander:
		return "wanders in " + w.Room
	case w.aim.call != nil:
		return "answers the interrupt at " + w.aim.call.Waypoint().Place()
	}
	i, heading := w.aim.round.cursor.Heading()
	if heading || !w.aim.round.cursor.Begun() {
		return fmt.Sprintf("is in %s, heading for waypoint %d", w.Room, i+1)
	}
	return fmt.Sprintf("is in %s, and has done waypoint %d", w.Room, i+1)
}

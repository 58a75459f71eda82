package patrols

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/patrol"
)

const pageSize = 10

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

func (p *patrols) list(_ feature.Context, call feature.Call) error {
	var lines []string
	for _, def := range p.state.All() {
		lines = append(lines, fmt.Sprintf("%s; %s", def.Line(), p.state.Standings[def.Key]))
	}
	return command.ReplyList(call, "Patrols", lines, pageSize, call.Args, "This room has no patrols. !help patrols shows how to add one.")
}

func (p *patrols) show(ctx feature.Context, call feature.Call) error {
	if len(call.Args) == 0 && len(p.state.Patrols) != 1 {
		return p.list(ctx, call)
	}
	def, err := p.find(call.Args)
	if err != nil {
		return err
	}
	lines := []string{fmt.Sprintf("Patrol %s; %s.", def.Line(), p.state.Standings[def.Key])}
	if err := p.check(def); err != nil && !errors.Is(err, patrol.ErrUnseen) {
		lines = append(lines, fmt.Sprintf("It can't be walked. %v", err))
	}
	if doing := p.doing(ctx, def); doing != "" {
		lines = append(lines, doing)
	}
	for i, w := range def.Waypoints {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, w.Line()))
	}
	for _, in := range def.Interrupts {
		lines = append(lines, "Interrupt at "+in.Line())
	}
	call.Reply(strings.Join(lines, "\n"))
	return nil
}

// doing says what the helper does about a patrol that runs, and what keeps it from more.
func (p *patrols) doing(ctx feature.Context, def patrol.Patrol) string {
	w, err := p.walker(def.Helper)
	if err != nil || !p.state.Standings[def.Key].running() {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Helper %s %s.", w.account.Key, w.activity(def.Key))
	for _, r := range p.Directory.Rooms() {
		if c := w.shut[r.Key]; w.isShut(ctx, r.Key) && c.unseen {
			fmt.Fprintf(&b, " Room %s is missing, until its bot is back.", r.Key)
		} else if w.isShut(ctx, r.Key) {
			fmt.Fprintf(&b, " Room %s: %s. The next try is in %s.", r.Key, c.reason, patrol.Span(c.until.Sub(ctx.Now()).Round(time.Second)))
		}
	}
	if w.trouble != "" {
		b.WriteString(" Its last walk failed. " + w.trouble)
	}
	return b.String()
}

func (w *walker) activity(key string) string {
	switch r := w.aim.round; {
	case w.status.Room == "":
		return "is in no room just now"
	case w.status.Tasks > 0:
		return "has tasks to do first"
	case r == nil:
		return "waits until a waypoint is due"
	case r.def.Key != key:
		return "is on patrol " + r.def.Key + ", which comes first"
	case w.aim.wander:
		return "wanders in " + w.status.Room
	case w.aim.call != nil:
		return "answers the interrupt at " + w.aim.call.Waypoint().Place()
	}
	i, heading := w.aim.round.cursor.Heading()
	if heading || !w.aim.round.cursor.Begun() {
		return fmt.Sprintf("is in %s, heading for waypoint %d", w.status.Room, i+1)
	}
	return fmt.Sprintf("is in %s, and has done waypoint %d", w.status.Room, i+1)
}

package movement

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/room"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/errand"
)

func (m *movement) order(kind errand.Kind) func(feature.Context, feature.Call) error {
	return func(ctx feature.Context, call feature.Call) error {
		mv, err := parse(kind, call.Args, m.generation(ctx.Room()))
		if err != nil {
			return err
		}
		o, err := m.resolve(ctx.Room(), mv, call.From)
		if err != nil {
			return err
		}
		id := host.Shell(ctx).Cause().Correlation
		return m.carryOut(&job{m: m, ctx: ctx, id: id, requester: call.From, refuse: call.Refuse}, mv, o)
	}
}

// replying returns a continuation that answers call with a text, or refuses it.
func replying[T any](call feature.Call, text func(T) string) func(T, error) {
	return func(answer T, err error) {
		if err != nil {
			call.Refuse(err)
		} else {
			call.Reply(text(answer))
		}
	}
}

// preview takes a walk's words, or the name of another order and its words.
func (m *movement) preview(ctx feature.Context, call feature.Call) error {
	kind, args := errand.Walk, call.Args
	if len(args) > 0 && slices.Contains(kinds, errand.Kind(strings.ToLower(args[0]))) {
		kind, args = errand.Kind(strings.ToLower(args[0])), args[1:]
	}
	mv, err := parse(kind, args, m.generation(ctx.Room()))
	if err != nil {
		return err
	}
	m.plan(ctx, mv, call.From, replying(call, func(p errand.Plan) string {
		if len(p.Tiles) == 0 {
			return fmt.Sprintf("Preview: %s would stay at %s, on map:%d. Nothing was sent.", mv.Member, p.From, p.MapGeneration)
		}
		return fmt.Sprintf("Preview: %s would go from %s to %s in %s and about %s, on map:%d. Nothing was sent.",
			mv.Member, p.From, p.Tiles[len(p.Tiles)-1], member.Steps(len(p.Tiles)), p.Time.Round(100*time.Millisecond), p.MapGeneration)
	}))
	return nil
}

func (m *movement) setReplan(ctx feature.Context, call feature.Call) error {
	switch word := strings.ToLower(strings.Join(call.Args, " ")); word {
	case "", onOff(m.book.Replan):
	case onOff(!m.book.Replan):
		ctx.Record(ReplanSet{On: !m.book.Replan})
	default:
		return feature.Mistakef("Say on or off, not %s.", typing.Quote(word))
	}
	if m.book.Replan {
		call.Reply("Replanning is on: a blocked walk waits or finds another way, unless its command says noreplan.")
	} else {
		call.Reply("Replanning is off: a blocked walk stops, unless its command says replan.")
	}
	return nil
}

func (m *movement) cancel(ctx feature.Context, call feature.Call) error {
	n, err := command.OnlyTarget(call.Args)
	if err != nil {
		return err
	}
	m.haltByChat(ctx, call, n, n.String()+" has no route to cancel.")
	return nil
}

// stop takes any words after it: whoever types "!stop now" means it.
func (m *movement) stop(ctx feature.Context, call feature.Call) error {
	m.haltByChat(ctx, call, call.From, "You are not being moved.")
	return nil
}

func (m *movement) haltByChat(ctx feature.Context, call feature.Call, n bc.MemberNumber, idle string) {
	m.halt(ctx, n, call.From, func(moving, told bool, err error) {
		switch {
		case err != nil:
			call.Refuse(err)
		case !moving:
			call.Reply(idle)
		case !told:
			call.Reply(n.String() + " is left out of the gathering.")
		}
	})
}

func (m *movement) status(ctx feature.Context, call feature.Call) error {
	if len(call.Args) == 0 {
		ask(m, ctx, func(r runtime.Reply) any { return room.ListRoutes{Reply: r} }, replying(call, func(routes []member.Progress) string {
			lines := []string{"No routes: nobody is being moved."}
			if len(routes) > 0 {
				lines[0] = fmt.Sprintf("Routes under way: %d.", len(routes))
			}
			for _, p := range routes {
				lines = append(lines, describe(ctx.Room(), p))
			}
			return strings.Join(lines, "\n")
		}))
		return nil
	}
	n, err := command.OnlyTarget(call.Args)
	if err != nil {
		return err
	}
	ask(m, ctx, func(r runtime.Reply) any { return member.Query{Member: n, Reply: r} }, replying(call, func(p member.Progress) string {
		return describe(ctx.Room(), p)
	}))
	return nil
}

func describe(room *bc.Room, p member.Progress) string {
	if r := p.Route; r != nil {
		return fmt.Sprintf("%s is at %s, on a %s to %s: %d of %s confirmed.",
			p.Member, r.At, r.Mode, r.Goal, r.Steps, member.Steps(r.Steps+len(r.Tiles)))
	}
	if room.Member(p.Member) == nil {
		return p.Member.String() + " is not in this room."
	}
	text := p.Member.String() + " has not been seen on the map, and has no route."
	if at, placed := room.Tile(p.Member); placed {
		text = fmt.Sprintf("%s is at %s, and has no route.", p.Member, at)
	}
	if p.Last != nil {
		text += fmt.Sprintf(" The last one, to %s, ended %s after %s.", p.Last.Goal, p.Last.Reason, member.Steps(p.Last.Steps))
	}
	return text
}

// Package movement is the chat commands that move members. The members' own
// actors do the moving.
package movement

import (
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/room"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// answerTime bounds the wait for another actor. An order may first have to wait
// for a step that is queued and then times out.
const answerTime = 2 * time.Minute

type movement struct {
	*host.Services
	gatherings gatherings
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	m := movement{Services: s}
	const to = `@<member> to xy:<x>,<y> | key:<key> | name:"<name>" | here`
	return feature.Feature{
		Name:    "movement",
		Summary: "Move members over the map.",
		Stop:    m.endRoutes,
		Commands: []feature.Command{
			{Name: "map teleport", Usage: to, Summary: "Move a member in one step.", Admin: true, Run: m.order(events.Teleport)},
			{Name: "map walk", Usage: to, Summary: "Move a member tile by tile, simulated with teleports.", Admin: true, Run: m.order(events.Walk)},
			{Name: "map cancel", Usage: "@<member>", Summary: "Stop a member's route.", Admin: true, Urgent: true, Run: m.cancel},
			{Name: "map status", Usage: "[@<member>]", Summary: "Show who is being moved.", Run: m.status},
			{Name: "stop", Summary: "Stop your own route.", Urgent: true, Run: m.stop},
		},
	}
}

// endRoutes halts everyone when the feature is disabled, as !stop goes with it.
// When the town stops, the room does that.
func (m movement) endRoutes(ctx feature.Context) {
	if host.Closing(ctx) || ctx.Room() == nil {
		return
	}
	for _, present := range ctx.Room().Members {
		host.Shell(ctx).Send(m.Room, member.Halt{Member: present.Number})
	}
}

// ask sends the room a message, and hands then its answer. An answer of another
// type is a refusal.
func ask[T any](m movement, ctx feature.Context, call feature.Call, message func(shell.Reply) any, then func(T)) {
	sh := host.Shell(ctx)
	sh.Send(m.Room, message(sh.Expect(answerTime, func(answer any) {
		switch answer := answer.(type) {
		case error:
			call.Refuse(answer)
		case T:
			then(answer)
		default:
			call.Refuse(feature.Refuse(feature.Restarted, "I lost track of that command. !map status shows what is under way."))
		}
	})))
}

func (m movement) order(mode events.RouteMode) func(feature.Context, feature.Call) error {
	return func(ctx feature.Context, call feature.Call) error {
		n, err := command.Target(call.Args)
		if err != nil {
			return err
		}
		rest := call.Args[1:]
		if len(rest) > 0 && strings.EqualFold(rest[0], "to") {
			rest = rest[1:]
		}
		to, err := m.Places.Destination(rest, ctx.Room(), call.From)
		if err != nil {
			return err
		}
		if !m.Qualified.Load() {
			return feature.Refuse("not_qualified", "Movement is off until it has been checked on this server. "+
				"My operator turns it on by running: veratown qualify --targets <member>,<member>")
		}
		ask(m, ctx, call, func(r shell.Reply) any {
			return member.Order{Member: n, Requester: call.From, Mode: mode, Goal: to.Region, Location: to.Key, Reply: r}
		}, func(string) {}) // the member's actor tells the rest
		return nil
	}
}

func (m movement) cancel(ctx feature.Context, call feature.Call) error {
	n, err := command.OnlyTarget(call.Args)
	if err != nil {
		return err
	}
	m.halt(ctx, call, n, n.String()+" has no route to cancel.")
	return nil
}

// stop takes any words after it: whoever types "!stop now" means it.
func (m movement) stop(ctx feature.Context, call feature.Call) error {
	m.halt(ctx, call, call.From, "You are not being moved.")
	return nil
}

func (m movement) halt(ctx feature.Context, call feature.Call, n bc.MemberNumber, idle string) {
	ask(m, ctx, call, func(r shell.Reply) any { return member.Halt{Member: n, By: call.From, Reply: r} }, func(moving bool) {
		if !moving {
			call.Reply(idle)
		}
	})
}

func (m movement) status(ctx feature.Context, call feature.Call) error {
	if len(call.Args) == 0 {
		ask(m, ctx, call, func(r shell.Reply) any { return room.ListRoutes{Reply: r} }, func(routes []member.Progress) {
			lines := []string{"No routes: nobody is being moved."}
			if len(routes) > 0 {
				lines[0] = fmt.Sprintf("Routes under way: %d.", len(routes))
			}
			for _, p := range routes {
				lines = append(lines, describe(ctx.Room(), p))
			}
			call.Reply(strings.Join(lines, "\n"))
		})
		return nil
	}
	n, err := command.OnlyTarget(call.Args)
	if err != nil {
		return err
	}
	ask(m, ctx, call, func(r shell.Reply) any { return member.Query{Member: n, Reply: r} }, func(p member.Progress) {
		call.Reply(describe(ctx.Room(), p))
	})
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

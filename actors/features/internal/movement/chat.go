package movement

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

func (m *movement) chatCommands() []feature.Command {
	const moving = feature.Admin | feature.Scriptable
	orders := []feature.Command{
		feature.DefineLater("map teleport", "Move a member in one step.", order[teleportArgs](m), moving),
		feature.DefineLater("map walk", "Move a member tile by tile, simulated with teleports.", order[walkArgs](m), moving),
		feature.DefineLater("map step", "Move a member by one tile.", order[stepArgs](m), moving),
		feature.DefineLater("map route", "Walk a member over exactly these tiles, their own first.", order[routeArgs](m), moving),
		feature.DefineLater("map back", "Return a member to where they stood before the last order.", order[backArgs](m), moving),
		feature.DefineLater("map follow", "Keep a member beside another, for 5 minutes or up to 60.", order[followArgs](m), moving),
		feature.DefineLater("map gather", "Walk members into a place, each to a tile of their own.", m.gatherByChat, moving),
		m.previewCommand(),
	}
	for i, c := range orders {
		orders[i].Run = func(ctx feature.Context, call feature.Call) error {
			call.Args = replanLast(call.Args)
			return c.Run(ctx, call)
		}
	}
	all := slices.Concat(orders, []feature.Command{
		feature.Define("map replan", "Set whether blocked walks wait or find another way.", setReplan, feature.Admin),
		feature.DefineLater("map cancel", "Stop a member's route.", m.cancel, feature.Admin|feature.Urgent|feature.Scriptable),
		feature.DefineLater("map status", "Show who is being moved.", m.status, feature.ReadOnly),
		feature.DefineLater("stop", "Stop your own route.", m.stop, feature.Urgent|feature.Personal),
	})
	for i := range all {
		all[i].Relevant = func(ctx feature.Context, _ feature.Caller) bool { return ctx.Room().HasMap() }
	}
	return all
}

// An ending is the end of a route, as a program gets it.
type ending struct {
	Route  string            `json:"route"`
	Member bc.MemberNumber   `json:"member"`
	Reason events.StopReason `json:"reason"`
	Steps  int               `json:"steps"`
	At     grid.Point        `json:"at"`
	Goal   grid.Point        `json:"goal"`
	// told is set if the member's actor has told the caller.
	told bool
}

func endingOf(e events.RouteStopped) ending {
	return ending{Route: e.Route, Member: e.Member, Reason: e.Reason, Steps: e.Steps, At: e.At, Goal: e.Goal}
}

func (e ending) Text() feature.Text {
	switch {
	case e.told:
		return feature.Text{}
	case e.Reason == events.Completed:
		return feature.Textf("Completed: %s is at %s, after %s.", e.Member, e.At, steps(e.Steps))
	case e.Reason == events.Unwitnessed:
		return feature.Textf("Sent [unwitnessed]: %s moved itself to %s, and no other account of mine saw it.", e.Member, e.Goal)
	}
	return feature.Textf("Stopped [%s]: %s was last seen at %s, after %s.", e.Reason, e.Member, e.At, steps(e.Steps))
}

// order returns the handler of a command that ends when its route does. A member who gives it
// hears from the actor that does the moving, in order with the steps.
func order[A orderer](m *movement) func(feature.Context, feature.Caller, A, func(ending, error)) error {
	return func(ctx feature.Context, by feature.Caller, args A, done func(ending, error)) error {
		o, err := args.order(m, ctx)
		if err != nil {
			return err
		}
		o.Requester = by.Member
		forget := m.noteGameOrder(ctx, by, o.Member)
		m.send(ctx, o, func(end events.RouteStopped, err error) {
			forget()
			result := endingOf(end)
			result.told = by.Member != 0
			if err == nil && by.Automated() && end.Reason != events.Completed && end.Reason != events.Unwitnessed {
				err = feature.Refuse(string(end.Reason), "%s", result.Text())
			}
			done(result, err)
		})
		return nil
	}
}

func (m *movement) gatherByChat(ctx feature.Context, by feature.Caller, args gatherArgs, done func(gathered, error)) error {
	members, err := args.Members.members()
	if err != nil {
		return err
	}
	return m.gather(&gathering{
		ctx: ctx, requester: by.Member, to: args.To, replan: *cmp.Or(args.Replan, new(true)),
		walked: func(events.RouteStopped) {},
		done: func(result gathered) {
			if by.Automated() && len(result.LeftOut) > 0 {
				done(result, feature.Refuse(string(result.LeftOut[0].Cause), "%s", result.text))
			} else {
				done(result, nil)
			}
		},
	}, members)
}

// A plan is the way that an order would take now.
type plan struct {
	From grid.Point `json:"from"`
	// Tiles are those after From.
	Tiles         []grid.Point `json:"tiles"`
	Steps         int          `json:"steps"`
	Seconds       float64      `json:"seconds"`
	MapGeneration uint64       `json:"map_generation"`
	Warning       string       `json:"warning,omitempty"`
	warning       feature.Text
	member        bc.MemberNumber
	time          time.Duration
}

func (p plan) Text() feature.Text {
	if p.Steps == 0 {
		return feature.Textf("Preview: %s would stay at %s, on map:%d. Nothing was sent.", p.member, p.From, p.MapGeneration)
	}
	return feature.Textf("Preview: %s would go from %s to %s in %s and about %s, on map:%d. Nothing was sent.",
		p.member, p.From, p.Tiles[p.Steps-1], steps(p.Steps), p.time.Round(100*time.Millisecond), p.MapGeneration).Add("%s", p.warning)
}

func preview(ctx feature.Context, o feature.Order, done func(plan, error)) {
	ctx.PreviewMove(o, func(w feature.Way, err error) {
		done(plan{
			From: w.From, Tiles: append([]grid.Point{}, w.Tiles...), Steps: len(w.Tiles), Seconds: w.Time.Round(time.Millisecond).Seconds(),
			MapGeneration: w.MapGeneration, Warning: strings.TrimSpace(w.Warning.String()), warning: w.Warning, member: o.Member, time: w.Time,
		}, err)
	})
}

var errGatherPreview = feature.Mistakef("A gather has no preview. Preview one member's walk instead.")

// previewCommand takes a walk's words, or the name of another order and its words.
func (m *movement) previewCommand() feature.Command {
	previews := map[Kind]feature.Command{
		walk: previewOf[walkArgs](m), teleport: previewOf[teleportArgs](m), step: previewOf[stepArgs](m),
		exact: previewOf[routeArgs](m), back: previewOf[backArgs](m), follow: previewOf[followArgs](m),
		gatherAll: {Run: func(feature.Context, feature.Call) error { return errGatherPreview }},
	}
	c := previews[walk]
	c.Usage = "[<order>] @<member> to <place> [via <place> …]"
	c.Run = func(ctx feature.Context, call feature.Call) error {
		if len(call.Args) > 0 {
			if named, ok := previews[Kind(strings.ToLower(call.Args[0]))]; ok {
				call.Args = call.Args[1:]
				return named.Run(ctx, call)
			}
		}
		return previews[walk].Run(ctx, call)
	}
	return c
}

func previewOf[A orderer](m *movement) feature.Command {
	const summary = "Show a way's length and time, and move nobody."
	return feature.DefineLater("map preview", summary, func(ctx feature.Context, by feature.Caller, args A, done func(plan, error)) error {
		o, err := args.order(m, ctx)
		if err == nil {
			o.Requester = by.Member
			preview(ctx, o, done)
		}
		return err
	}, feature.Admin|feature.ReadOnly)
}

// halted says whether a member was being moved.
type halted struct {
	Moving bool `json:"moving"`
	text   feature.Text
}

func (h halted) Text() feature.Text { return h.text }

func (m *movement) cancel(ctx feature.Context, by feature.Caller, args target, done func(halted, error)) error {
	m.haltFor(ctx, by, args.Member, feature.Textf("%s has no route to cancel.", args.Member), done)
	return nil
}

// stop takes any words after it: whoever types "!stop now" means it.
func (m *movement) stop(ctx feature.Context, by feature.Caller, _ struct {
	Words string `arg:"words,optional,rest" usage:"-"`
}, done func(halted, error)) error {
	m.haltFor(ctx, by, by.Member, feature.Textf("You are not being moved."), done)
	return nil
}

func (m *movement) haltFor(ctx feature.Context, by feature.Caller, n bc.MemberNumber, idle feature.Text, done func(halted, error)) {
	m.halt(ctx, n, by.Member, func(moving, told bool, err error) {
		result := halted{Moving: moving}
		switch {
		case !moving:
			result.text = idle
		case !told:
			result.text = feature.Textf("%s is left out of the gathering.", n)
		case by.Member == 0:
			result.text = feature.Textf("Stopping %s.", n)
		}
		done(result, err)
	})
}

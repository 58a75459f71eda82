package movement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/errand"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// maxCrowd bounds the members that a gather may name. It is far above what a room holds.
const maxCrowd = 100

var (
	kinds = []errand.Kind{errand.Walk, errand.Teleport, errand.Step, errand.Exact, errand.Back, errand.Follow, errand.Gather}

	headings = map[string]grid.Headings{
		"north": grid.North, "east": grid.East, "south": grid.South, "west": grid.West,
		"n": grid.North, "e": grid.East, "s": grid.South, "w": grid.West,
	}

	errNotQualified = feature.Refuse(errand.NotQualified, "Movement is off until it has been checked on this server. "+
		"My operator turns it on by running: veratown qualify --targets <member>,<member>")
	errAway = feature.Refuse(string(events.Disconnected), "I am not in the room.")
	errLost = feature.Refuse(feature.Restarted, "I lost track of that command. !map status shows what is under way.")
)

// check returns a mistake unless mv has what its kind needs, and nothing that
// would be ignored.
func check(mv errand.Move) error {
	if !slices.Contains(kinds, mv.Kind) {
		return feature.Mistakef("%s is no kind of move. There are: %s.", typing.Quote(string(mv.Kind)), strings.Trim(fmt.Sprint(kinds), "[]"))
	}
	is := func(kinds ...errand.Kind) bool { return slices.Contains(kinds, mv.Kind) }
	for _, field := range []struct {
		name                   string
		given, taken, optional bool
	}{
		{"member", mv.Member != 0, !is(errand.Gather), false},
		{"destination", mv.To != "", is(errand.Walk, errand.Teleport, errand.Gather), false},
		{"direction", mv.Direction != "", is(errand.Step), false},
		{"list of tiles", len(mv.Tiles) > 0, is(errand.Exact), false},
		{"leader", mv.Leader != 0, is(errand.Follow), false},
		{"list of members", len(mv.Members) > 0, is(errand.Gather), true},
		{"waypoints", len(mv.Via) > 0, is(errand.Walk), true},
		{"time limit", mv.Limit != 0, is(errand.Follow), true},
	} {
		if field.given && !field.taken {
			return feature.Mistakef("A %s takes no %s.", mv.Kind, field.name)
		} else if !field.given && field.taken && !field.optional {
			return feature.Mistakef("The %s is missing.", field.name)
		}
	}
	switch {
	case mv.Member < 0 || mv.Leader < 0 || slices.ContainsFunc(mv.Members, func(n bc.MemberNumber) bool { return n <= 0 }):
		return feature.Mistakef("A member's number is above 0.")
	case is(errand.Gather) && mv.Members != nil && (len(mv.Members) == 0 || len(mv.Members) > maxCrowd):
		return feature.Mistakef("Name 1 to %d members, or give no list to gather all.", maxCrowd)
	case len(mv.Via) > member.MaxVia:
		return feature.Mistakef("A walk has at most %d waypoints.", member.MaxVia)
	case mv.Limit < 0 || mv.Limit > member.MaxFollow:
		return feature.Mistakef("The time limit must be above 0, and at most %.0f minutes.", member.MaxFollow.Minutes())
	case is(errand.Step) && headings[strings.ToLower(mv.Direction)] == 0:
		return feature.Mistakef("%s is no direction. Say north, east, south or west.", typing.Quote(mv.Direction))
	}
	return nil
}

// resolve checks mv, and returns it as an order with its places looked up. That
// of a gather has no Member.
func (m *movement) resolve(room *bc.Room, mv errand.Move, requester bc.MemberNumber) (member.Order, error) {
	if err := check(mv); err != nil {
		return member.Order{}, err
	}
	o := member.Order{
		Member: mv.Member, Requester: requester, Mode: events.Walk,
		Heading: headings[strings.ToLower(mv.Direction)], Back: mv.Kind == errand.Back, Leader: mv.Leader, Limit: mv.Limit,
		Replan: m.book.Replan || mv.Kind == errand.Gather, Avoid: m.Places.Marked(place.Avoid), Post: mv.Kind != errand.Follow,
	}
	if mv.Replan != nil {
		o.Replan = *mv.Replan
	}
	if mv.Kind == errand.Teleport {
		o.Mode = events.Teleport
	}
	if mv.Kind == errand.Exact {
		o.Exact = &member.Exact{Tiles: slices.Clone(mv.Tiles), MapGeneration: mv.MapGeneration}
	}
	if mv.To != "" {
		to, err := m.locate(room, mv.To, requester)
		if err != nil {
			return member.Order{}, err
		}
		o.Goal, o.Location = to.Region, to.Key
	}
	for _, text := range mv.Via {
		via, err := m.locate(room, text, requester)
		if err != nil {
			return member.Order{}, err
		}
		o.Via = append(o.Via, via.Region)
	}
	return o, nil
}

func (m *movement) locate(room *bc.Room, text string, requester bc.MemberNumber) (place.Location, error) {
	if text = strings.TrimSpace(text); requester == 0 && strings.EqualFold(text, "here") {
		return place.Location{}, feature.Mistakef(`"here" is a place only in chat.`)
	}
	return m.Places.Destination([]string{text}, room, requester)
}

// carryOut is the one way from a command to the members' actors. If it returns
// an error, nothing was sent.
func (m *movement) carryOut(j *job, mv errand.Move, o member.Order) error {
	switch {
	case !m.Qualified.Load():
		return errNotQualified
	case j.ctx.Room() == nil:
		return errAway
	}
	j.replan, j.avoid = o.Replan, o.Avoid
	if mv.Kind != errand.Gather {
		m.send(j, o)
		return nil
	}
	var members []bc.MemberNumber
	for _, n := range mv.Members {
		if !slices.Contains(members, n) {
			members = append(members, n)
		}
	}
	if err := m.gather(j, members, place.Location{Key: o.Location, Region: o.Goal}); err != nil {
		return err
	}
	m.gathers++
	j.advance(Progressed{State: errand.Running})
	return nil
}

// send gives a member's actor an order. That actor does the talking in chat.
func (m *movement) send(j *job, o member.Order) {
	sh, gathers := host.Shell(j.ctx), m.gathers
	o.Reply = sh.Expect(answerTime, func(answer any) {
		switch answer := answer.(type) {
		case string:
			if m.gathers == gathers { // or a newer gather may have taken them since
				m.dismiss(j.ctx, o.Member)
			}
			j.advance(Progressed{State: errand.Running, Route: answer})
			j.supervise()
		case error:
			j.reject(answer)
		default:
			j.lost()
		}
	})
	if j.entry != nil {
		o.Ref = j.id
		o.Queued = j.expect(func(any) {
			j.queued = true
			j.report()
		})
		o.Ended = j.expect(func(answer any) {
			if end, ok := answer.(events.RouteStopped); ok {
				j.ended(end)
				j.finish()
			}
		})
	}
	sh.Send(m.Room, o)
}

// plan hands then the way that mv would take now.
func (m *movement) plan(ctx feature.Context, mv errand.Move, requester bc.MemberNumber, then func(errand.Plan, error)) {
	o, err := m.resolve(ctx.Room(), mv, requester)
	switch {
	case mv.Kind == errand.Gather:
		then(errand.Plan{}, feature.Mistakef("A gather has no preview. Preview one member's walk instead."))
	case err != nil:
		then(errand.Plan{}, err)
	case ctx.Room() == nil:
		then(errand.Plan{}, errAway)
	default:
		ask(m, ctx, func(r runtime.Reply) any { return member.Preview{Order: o, Reply: r} }, then)
	}
}

// halt stops n, and hands then whether they were being moved, and whether their
// actor will tell by of it.
func (m *movement) halt(ctx feature.Context, n, by bc.MemberNumber, then func(moving, told bool, err error)) {
	gathered := m.dismiss(ctx, n)
	ask(m, ctx, func(r runtime.Reply) any { return member.Halt{Member: n, By: by, Reply: r} }, func(moving bool, err error) {
		then(moving || gathered, moving, err)
	})
}

// ask sends the room a message that is answered at once, and hands then the answer.
func ask[T any](m *movement, ctx feature.Context, message func(runtime.Reply) any, then func(T, error)) {
	sh := host.Shell(ctx)
	sh.Send(m.Room, message(sh.Expect(askTime, func(answer any) {
		result, ok := answer.(T)
		err, _ := answer.(error)
		if !ok && err == nil {
			err = errLost
		}
		then(result, err)
	})))
}

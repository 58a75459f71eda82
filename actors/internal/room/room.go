// Package room is the actor at the centre of one room. It passes observations
// on, runs the members' actors, hands out tiles, and logs what it sees.
package room

import (
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// Config is what a room's actor needs.
type Config struct {
	// Key names the room in the log, and Name in the configuration.
	Key, Name   string
	Connection  *runtime.Ref
	Host        *runtime.Ref
	Facts       *grid.Facts
	StepTimeout time.Duration
	Edits       *roomedit.Queue
	Directory   *directory.Town
	// Park takes the room out of service until the next start.
	Park func(error)
}

// Messages for the room, besides observations and those of package member.
type (
	// ListRoutes is answered with the [member.Progress] of all who have a route.
	ListRoutes struct{ Reply runtime.Reply }
	// CatchUp logs what changed while the log was down.
	CatchUp struct{}
	// Adopt records an adoption, and is answered once that is durable.
	Adopt struct {
		coreevent.RoomAdopted
		Reply runtime.Reply
	}
	// Repair restores an admin's change that an update of ours has overwritten.
	Repair struct{}
	// Relay passes a message to the host, behind the observations that came before it.
	Relay struct{ Message any }
)

// gatherTime bounds the wait for the members' answers, which only a panic can lose.
const gatherTime = time.Second

// The residents are what must outlive a panic, since other actors depend on it.
type residents struct {
	room    *bc.Room
	actors  []*resident
	tiles   reservations
	traffic member.Traffic
	closing bool
}

// A resident is a member's actor. It is started by their first message, and
// stopped once they have left.
type resident struct {
	number bc.MemberNumber
	ref    *runtime.Ref
	mailed int
	// ordered is the number of the last mail that had a body. dormant is set if the actor has said
	// since then that it has no use for newer room values.
	ordered int
	dormant bool
}

type core struct {
	Config
	*residents
	sh    *runtime.Scope
	diary diary
	// retry is set while a repair that failed waits to be tried again.
	retry runtime.Timer
}

// New returns the builder of a room's core.
func New(cfg Config) runtime.Builder {
	d := &residents{tiles: reservations{}, traffic: member.Traffic{}}
	return func(sh *runtime.Scope) (runtime.Core, runtime.State) {
		r := &core{Config: cfg, residents: d, sh: sh}
		r.diary = diary{sh: sh, host: cfg.Host, name: cfg.Name, state: &State{}, tiles: d.tiles}
		return r, r.diary.state
	}
}

func (r *core) Receive(msg any) {
	switch msg := msg.(type) {
	case runtime.Started:
		r.share()
		r.diary.write(r.room)
		r.repair()
	case bc.Observation:
		r.room = msg.Room
		if msg.Room != msg.Before {
			r.noteNames(msg)
			r.share()
			r.diary.write(r.room)
		}
		r.diary.expulsion = expulsionIn(msg)
		r.sh.Send(r.Host, msg)
	case Relay:
		r.sh.Send(r.Host, msg.Message)
	case CatchUp:
		r.diary.write(r.room)
	case Adopt:
		r.sh.Record(msg.RoomAdopted)
		r.sh.AnswerDurably(msg.Reply, true)
	case Repair:
		r.repair()
	case member.Message:
		r.mail(r.resident(msg.For()), msg)
	case ListRoutes:
		r.listRoutes(msg.Reply)
	case member.Reserve:
		r.sh.Answer(msg.Reply, r.tiles.reserve(msg.Member, msg.Tile, r.sh.Cause()))
	case member.Release:
		r.tiles.release(msg.Member, msg.Sent && r.room.Member(msg.Member) != nil)
		r.rouse()
	case member.Intent:
		r.intend(msg)
	case member.Dormant:
		if i := r.find(msg.Member); i >= 0 {
			r.actors[i].dormant = msg.Handled >= r.actors[i].ordered
		}
	case member.Idle:
		r.retire(msg)
	case member.Shutdown:
		r.closing = true
		for _, a := range r.actors {
			r.mail(a, msg)
		}
	}
}

// share gives the newest room value to the members' actors that have a use for it.
// The others get it with their next mail.
func (r *core) share() {
	for _, a := range r.actors {
		if !a.dormant || r.room.Member(a.number) == nil {
			r.mail(a, nil)
		}
	}
}

// intend records a walker's intent in a copy of the traffic, since the members' actors may be
// reading the old one.
func (r *core) intend(i member.Intent) {
	r.traffic = maps.Clone(r.traffic)
	r.traffic[i.Member] = i
	if len(i.Ahead) == 0 {
		delete(r.traffic, i.Member)
	}
	r.rouse()
}

// rouse has the walkers who wait look again, so that none has to poll.
func (r *core) rouse() {
	for _, a := range r.actors {
		if r.traffic[a.number].Waiting {
			r.mail(a, nil)
		}
	}
}

func (r *core) mail(a *resident, body any) {
	a.mailed++
	if body != nil {
		a.ordered, a.dormant = a.mailed, false
	}
	r.sh.Send(a.ref, member.Mail{Number: a.mailed, Room: r.room, Traffic: r.traffic, Held: r.tiles.others(a.number), Body: body})
}

func (r *core) find(n bc.MemberNumber) int {
	return slices.IndexFunc(r.actors, func(a *resident) bool { return a.number == n })
}

func (r *core) resident(n bc.MemberNumber) *resident {
	if i := r.find(n); i >= 0 {
		return r.actors[i]
	}
	a := &resident{number: n, ref: r.sh.Env.NewRef()}
	a.ref.Run(coreevent.MemberStream(r.Key, n), r.Connection, runtime.Supervised(r.Park, member.New(member.Config{
		Member: n, Room: r.sh.Self(), Facts: r.Facts, StepTimeout: r.StepTimeout, Edits: r.Edits, Key: r.Key, Directory: r.Directory,
	})))
	r.actors = append(r.actors, a)
	if r.closing {
		r.mail(a, member.Shutdown{})
	}
	return a
}

// retire stops an actor that has said it is idle, unless it has been sent more mail meanwhile.
func (r *core) retire(idle member.Idle) {
	r.actors = slices.DeleteFunc(r.actors, func(a *resident) bool {
		if a.number != idle.Member || a.mailed != idle.Handled {
			return false
		}
		a.ref.Close()
		r.tiles.release(a.number, false)
		return true
	})
}

// listRoutes asks every actor, so that the answer follows all earlier orders.
func (r *core) listRoutes(reply runtime.Reply) {
	routes, missing := []member.Progress{}, len(r.actors)
	if missing == 0 {
		r.sh.Answer(reply, routes)
	}
	for _, a := range r.actors {
		r.mail(a, member.Query{Member: a.number, Reply: r.sh.Expect(gatherTime, func(answer any) {
			if p, ok := answer.(member.Progress); ok && p.Route != nil {
				routes = append(routes, p)
			}
			if missing--; missing == 0 {
				slices.SortFunc(routes, func(a, b member.Progress) int { return int(a.Member - b.Member) })
				r.sh.Answer(reply, routes)
			}
		})})
	}
}

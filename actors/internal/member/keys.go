package member

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

const (
	// stillTime is how long a member who was sent keys has to report by themselves.
	// One who is walking does so well within it.
	stillTime = 1500 * time.Millisecond
	// keyTime is the least time that a change of keys gets to be confirmed.
	keyTime = 5 * time.Second
)

// A KeyChange gives a member some map keys, and takes others.
//
// A client does not answer that, but lists its keys with every report of its tile.
// So a member who stands still is teleported onto their own tile, which prompts
// one. Until it comes, their routes are planned with the new keys.
type KeyChange struct {
	Member      bc.MemberNumber
	Grant, Take grid.Keys
	// Reply, if set, gets the [feature.Outcome].
	Reply runtime.Reply
}

func (k KeyChange) For() bc.MemberNumber { return k.Member }

func (k KeyChange) after(keys grid.Keys) grid.Keys { return keys&^k.Take | k.Grant }

func (k KeyChange) summary() string {
	var aims []string
	if k.Grant != 0 {
		aims = append(aims, fmt.Sprintf("grant key %s to %s", k.Grant, k.Member))
	}
	if k.Take != 0 {
		aims = append(aims, fmt.Sprintf("take key %s from %s", k.Take, k.Member))
	}
	return strings.Join(aims, " and ")
}

// prepare always sends the change, even if it seems needless, since the keys last seen may be
// stale.
func (k KeyChange) prepare(room *bc.Room) (bc.Request, error) {
	if err := mayMove(room, 0, k.Member, false); err != nil {
		return nil, err
	}
	return bc.ChangeKeys(k.Member, k.Grant, k.Take), nil
}

func (k KeyChange) match(o bc.Observation) feature.Verdict {
	who := o.Room.Member(k.Member)
	if who == nil {
		return feature.Verdict{Status: events.TimedOutUnobserved, Reason: feature.TargetLeft, Shows: k.Member.String() + " gone"}
	}
	if report, ok := o.Sync.(bc.ChatRoomSyncMapData); ok && report.MemberNumber == k.Member && k.after(who.Keys) == who.Keys {
		return feature.Verdict{Status: events.Observed, Shows: k.Member.String() + " with the keys changed"}
	}
	return feature.Verdict{}
}

// keyChanges are one member's, oldest first. Steps share the list, so it is never
// changed in place.
type keyChanges []*KeyChange

// assume returns room as it is once the changes have been made.
func (all keyChanges) assume(room *bc.Room) *bc.Room {
	if len(all) == 0 || room.Member(all[0].Member) == nil {
		return room
	}
	next, who := *room, *room.Member(all[0].Member)
	for _, k := range all {
		who.Keys = k.after(who.Keys)
	}
	next.Members = slices.Clone(room.Members)
	next.Members[slices.Index(room.Members, room.Member(who.Number))] = &who
	return &next
}

func (m *core) changeKeys(k KeyChange) {
	if m.closed {
		m.sh.Answer(k.Reply, feature.Outcome{Status: events.Failed, Reason: feature.Cancelled})
		return
	}
	who := m.room.Member(k.Member)
	holds := len(m.rekeying) == 0 && who != nil && who.Placed && k.after(who.Keys) == who.Keys
	m.rekeying = append(slices.Clone(m.rekeying), &k)
	m.room = m.rekeying.assume(m.room)
	written := m.sh.Expect(0, func(answer any) {
		if answer != true {
			return
		}
		m.prompt.Set(m.sh, stillTime, m.promptReport)
		if holds {
			m.sh.Answer(k.Reply, feature.Outcome{Status: events.AlreadySatisfied, Sent: true})
		}
	})
	m.do(nil, feature.Action{
		Kind: "map.key", Target: k.Member, Summary: k.summary(), Class: feature.Step,
		Prepare: k.prepare, Match: k.match, Timeout: max(keyTime, stillTime+m.StepTimeout), Linger: lateWindow,
	}, written, func(o feature.Outcome) {
		m.sh.Answer(k.Reply, o)
		m.sh.Answer(written, nil) // or the runtime would wait for it for ever
		m.rekeying = slices.DeleteFunc(slices.Clone(m.rekeying), func(other *KeyChange) bool { return other == &k })
		m.retire()
	})
}

// promptReport makes the member's client report, unless it has, or a step will.
func (m *core) promptReport() {
	if len(m.rekeying) == 0 || m.closed {
		return
	}
	if m.open != nil {
		m.prompt.Set(m.sh, stillTime, m.promptReport)
		return
	}
	n := m.Member
	stood, placed := m.room.Tile(n)
	if !placed {
		return
	}
	m.sh.Do(feature.Action{
		Kind: "map.key.prompt", Target: n, Summary: fmt.Sprintf("have %s report their keys, with a teleport to their own tile", n), Class: feature.Step,
		Prepare: func(room *bc.Room) (bc.Request, error) {
			if at, _ := room.Tile(n); at != stood {
				return nil, feature.ErrAlreadySatisfied
			}
			return bc.Teleport(n, stood), mayMove(room, 0, n, false)
		},
	}, func(feature.Outcome) { m.retire() })
}

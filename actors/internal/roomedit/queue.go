// Package roomedit builds every action that changes a room's settings or map.
//
// BC's update replaces the whole room, and the last writer wins. So a room's
// edits go one at a time, each is built just before its write, and each holds the
// queue until a sync shows it: the server's answer comes earlier, and an edit
// built in between would undo the one before.
package roomedit

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// The reasons for which an edit fails, besides those of any action.
const (
	NotAdmin    = "not_admin"   // the bot is no admin
	NoMap       = "no_map"      // the room has no complete map
	Held        = "held"        // see [Queue.Hold]
	Overwritten = "overwritten" // BC took the update, and its sync shows something else
)

const (
	exclusive = "ChatRoomUpdateResponse"
	// patience is how long after a time-out the queue still waits for the sync.
	patience = 10 * time.Second
)

// A Queue orders one room's edits. The zero Queue is ready, and safe for concurrent use.
type Queue struct {
	// OnCrossed, if set before the first edit, is called when an update has
	// overwritten an admin's. [Queue.Repair] then has the action that restores it.
	OnCrossed func()

	mu    sync.Mutex
	held  bool
	doubt *write // the last one, until a sync or a refusal settles it
	cells []cellWrite
	steps map[bc.MemberNumber]step
	lost  *crossing
}

// A write is an edit that has been sent.
type write struct {
	epoch      uint64
	seen, sent bc.Settings
	// alone is set if no earlier write was in doubt, so that an answer is to this one.
	alone, answered, order bool
	// crossed is an admin's update that BC took after this was built, and before it arrived.
	crossed *bc.Settings
	// cells are the changes, if they are all that the edit makes.
	cells *cellWrite
}

// An Edit is one change. Its functions run on the connection's goroutine.
type Edit struct {
	feature.RoomEdit
	// Target is as in a [feature.Action].
	Target bc.MemberNumber
	// By, if set, must still be an admin when the edit is written.
	By bc.MemberNumber
	// Order, if set, may name an action on Target, such as "Ban", that has BC make
	// the change itself. That is sent in place of an update.
	Order func(*bc.Room) string

	// cells is set, and filled in by Apply, if the edit changes only cells.
	cells *cellWrite
}

// Hold makes every update fail as [Held], or lets them go again. It is for an
// admin who is building: any update discards the edits that they have not yet sent.
func (q *Queue) Hold(held bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.held = held
}

// Allowed returns a refusal unless the bot can edit room.
func Allowed(room *bc.Room) error {
	if room == nil {
		return feature.Refuse(feature.Disconnected, "I am not connected to the room.")
	} else if !room.IsAdmin(room.Self) {
		return feature.Refuse(NotAdmin, "I am not a room admin. Make %s one first.", room.Self)
	}
	return nil
}

// Action returns the action that makes e. Only a sync confirms it.
func (q *Queue) Action(e Edit) feature.Action {
	var w *write
	return feature.Action{
		Kind: e.Kind, Target: e.Target, Summary: e.Summary, Exclusive: exclusive, Linger: patience, Fence: true,
		Prepare: func(room *bc.Room) (request bc.Request, err error) {
			request, w, err = q.prepare(e, room)
			return request, err
		},
		Match: func(o bc.Observation) feature.Verdict {
			v := w.judge(e, o)
			// The fence lets a ping's answer through only if it is later than the
			// write, which then has had all the effect that it ever will.
			if pong, ok := o.Sync.(bc.AccountQueryResult); v.Status != "" || ok && pong.Query == bc.EmailStatus {
				q.settle(w, v.Status == events.Observed)
			}
			return v
		},
	}
}

func (q *Queue) settle(w *write, shown bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.doubt = nil
	if !shown || w.order {
		return
	}
	q.lost = nil
	if w.crossed != nil {
		q.lost = &crossing{epoch: w.epoch, seen: w.seen, theirs: *w.crossed, ours: w.sent}
		if q.OnCrossed != nil {
			q.OnCrossed()
		}
	}
}

// base returns the settings to build on. Those of a write that timed out stand
// until a sync shows the room changed, since that write may still be on its way.
func (q *Queue) base(room *bc.Room) (s bc.Settings, certain, held bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if d := q.doubt; d != nil && d.epoch == room.Epoch && reflect.DeepEqual(d.seen, room.Settings) {
		return d.sent, false, q.held
	}
	q.doubt = nil
	s, needed := q.lost.restore(room)
	if !needed {
		q.lost = nil // or it would later undo the admin's change of mind
	}
	return s, true, q.held
}

func (q *Queue) prepare(e Edit, room *bc.Room) (bc.Request, *write, error) {
	if err := Allowed(room); err != nil {
		return nil, nil, err
	} else if e.By != 0 && !room.IsAdmin(e.By) {
		return nil, nil, feature.Refuse(string(events.Unauthorized), "%s is no longer a room admin.", e.By)
	}
	s, certain, held := q.base(room)
	s.Admin, s.Ban, s.Whitelist = slices.Clone(s.Admin), slices.Clone(s.Ban), slices.Clone(s.Whitelist)
	if err := e.Apply(room, &s); err != nil {
		return nil, nil, err
	} else if certain && e.Shown(room) {
		return nil, nil, feature.ErrAlreadySatisfied
	}

	request := bc.ChatRoomAdmin{MemberNumber: e.Target}
	if e.Order != nil {
		request.Action = e.Order(room)
	}
	w := &write{epoch: room.Epoch, seen: room.Settings, sent: s, alone: certain, order: request.Action != "", cells: e.cells}
	if !w.order {
		if held {
			return nil, nil, feature.Refuse(Held, "My changes to the room are paused.")
		}
		// Real clients fail on an update that lacks either.
		s.Language = cmp.Or(s.Language, "EN")
		if len(s.MapData) == 0 || string(s.MapData) == "null" {
			s.MapData = []byte(`{"Type":"Never"}`)
		}
		request = bc.ChatRoomAdmin{Action: "Update", Room: &s}
	}
	// What the link would refuse must not become the base of later edits.
	if p, err := bc.Encode(request); err != nil || len(p.Payload)+envelopeBytes > bc.MaxPacketBytes {
		return nil, nil, feature.Refuse(feature.Unsendable, "The room would not fit in one packet.")
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.doubt = w
	return request, w, nil
}

// envelopeBytes is more than a packet adds around its payload.
const envelopeBytes = 64

func (w *write) judge(e Edit, o bc.Observation) feature.Verdict {
	shown := feature.Verdict{Status: events.Observed, Shows: "the room as asked"}
	switch s := o.Sync.(type) {
	case bc.ChatRoomUpdateResponse:
		if w.answered = w.alone && !w.order; w.answered && s != "Updated" {
			return feature.Verdict{Status: events.Failed, Reason: "refused", Shows: "a refusal"}
		}
	case bc.ChatRoomSyncMemberLeave:
		if w.order && o.Room != nil && s.SourceMemberNumber == e.Target && e.Shown(o.Room) {
			return shown
		}
	case bc.ChatRoomSyncRoomProperties, bc.ChatRoomSync:
		if o.Room != nil && e.Shown(o.Room) {
			return shown
		} else if w.answered {
			return feature.Verdict{Status: events.Failed, Reason: Overwritten, Shows: "the room otherwise"}
		} else if o.Room != nil {
			w.crossed = &o.Room.Settings
		}
	}
	return feature.Verdict{}
}

// Trouble returns nil if o confirms an edit, and otherwise says what happened.
func Trouble(o feature.Outcome) error {
	switch {
	case o.Status.Confirmed() || o.Status == events.AlreadySatisfied:
		return nil
	case o.Err != nil:
		return o.Err
	case !o.Sent:
		return feature.Refuse(o.Reason, "Nothing was sent: %s.", o.Reason)
	case o.Reason == Overwritten:
		return feature.Refuse(o.Reason, "BC took the change, but the room does not show it.")
	case o.Status == events.Failed:
		return feature.Refuse(o.Reason, "BC refused the change.")
	}
	return feature.Refuse(o.Reason, "I sent it, but BC has not confirmed it. It may still take effect.")
}

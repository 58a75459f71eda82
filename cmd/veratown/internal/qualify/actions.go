package qualify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// A move is one teleport.
type move struct {
	who bc.MemberNumber
	to  grid.Point
	// blocked lets a report of a tile nearby count, since clients step aside.
	blocked bool
}

// action waits for the member's own report. Unlike a route's step it lets reports
// of other tiles pass: a joiner may still be stepping off the spawn tile.
func (m move) action(timeout time.Duration) feature.Action {
	return feature.Action{
		Kind: "qualify.teleport", Target: m.who, Summary: fmt.Sprintf("teleport %s to %s", m.who, m.to),
		Class: feature.Step, Timeout: timeout,
		Prepare: func(room *bc.Room) (bc.Request, error) {
			if room.Member(m.who) == nil {
				return nil, feature.Refuse(feature.TargetLeft, "%s has left.", m.who)
			}
			return bc.Teleport(m.who, m.to), nil
		},
		Match: func(o bc.Observation) feature.Verdict {
			if o.Room.Member(m.who) == nil {
				return feature.Verdict{Status: events.TimedOutUnobserved, Reason: feature.TargetLeft}
			}
			report, ok := o.Sync.(bc.ChatRoomSyncMapData)
			at, placed := report.MapData.Tile()
			if ok && placed && report.MemberNumber == m.who && (at == m.to || m.blocked && near(m.to, at)) {
				return feature.Verdict{Status: events.Observed}
			}
			return feature.Verdict{}
		},
	}
}

// both returns the moves that take each target to its tile of p.
func (t *trial) both(p pair, blocked bool) []move {
	return []move{{t.targets[0], p[0], blocked}, {t.targets[1], p[1], blocked}}
}

// teleport makes the moves side by side, and fails unless each is reported in time.
func (t *trial) teleport(moves ...move) (err error) {
	var actions []feature.Action
	for _, m := range moves {
		actions = append(actions, m.action(t.timeout))
	}
	for i, o := range t.do(actions...) {
		switch m := moves[i]; {
		case o.Status == events.Observed:
			t.latencies = append(t.latencies, o.Waited)
		case o.Reason == feature.TimedOut:
			t.unreported++
			err = cmp.Or(err, fmt.Errorf("%s did not report %s within %s, and is %s; "+
				"they may have had another screen open, or be ignoring the bot", m.who, m.to, t.timeout, t.whereabouts(m.who)))
		default:
			err = cmp.Or(err, unconfirmed(actions[i], o))
		}
	}
	return err
}

// probe makes a move for which no report is due, and says whether one came.
func (t *trial) probe(m move) (reported bool, err error) {
	a := m.action(t.quiet())
	o := t.do(a)[0]
	if o.Status != events.Observed && o.Reason != feature.TimedOut {
		return false, unconfirmed(a, o)
	}
	return o.Status == events.Observed, nil
}

// quiet is how long a silence must last to mean that no report is coming.
func (t *trial) quiet() time.Duration { return min(2*slowest(t.latencies), t.timeout) }

func (t *trial) whereabouts(n bc.MemberNumber) string {
	if at, ok := t.ctx.Room().Tile(n); ok {
		return "at " + at.String()
	}
	return "on no tile"
}

// update changes the room's settings, and waits until the server shows the change.
func (t *trial) update(summary string, change func(*bc.Settings) error, shown func(*bc.Room) bool) error {
	a := feature.Action{
		Kind: "qualify.update", Summary: summary,
		Prepare: func(room *bc.Room) (bc.Request, error) {
			if shown(room) {
				return nil, feature.ErrAlreadySatisfied
			}
			s := room.Settings
			err := change(&s)
			return bc.ChatRoomAdmin{Action: "Update", Room: &s}, err
		},
		Match: func(o bc.Observation) feature.Verdict {
			if o.Room != nil && shown(o.Room) {
				return feature.Verdict{Status: events.Observed}
			}
			return feature.Verdict{}
		},
	}
	if o := t.do(a)[0]; o.Status != events.Observed && o.Status != events.AlreadySatisfied {
		return unconfirmed(a, o)
	}
	return nil
}

func (t *trial) setMode(mode grid.Mode) error {
	return t.update("set the map to "+string(mode), func(s *bc.Settings) error {
		var fields map[string]json.RawMessage
		err := json.Unmarshal(course().MapData(), &fields)
		if err == nil {
			fields["Type"] = fmt.Appendf(nil, "%q", mode)
			s.MapData, err = json.Marshal(fields)
		}
		return err
	}, func(room *bc.Room) bool { return room != nil && room.Map.Mode() == mode })
}

// resign goes through an update, because the server lets no admin demote themselves.
func (t *trial) resign() error {
	return t.update("give up the bot's admin rights", func(s *bc.Settings) error {
		s.Admin = []bc.MemberNumber{}
		return nil
	}, func(room *bc.Room) bool { return room != nil && !room.IsAdmin(room.Self) })
}

func unconfirmed(a feature.Action, o feature.Outcome) error {
	return fmt.Errorf("could not %s: %s", a.Summary, phrase.Words(o.Reason))
}

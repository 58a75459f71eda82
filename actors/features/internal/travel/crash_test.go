package travel_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/crashtest"
)

func TestACrashAtEveryPointOfATrip(t *testing.T) {
	for name, prepaid := range map[string]bool{"paid": false, "owed": true} {
		t.Run(name, func(t *testing.T) {
			seen := map[string]bool{}
			crashtest.Run(t, crashtest.Scenario{
				Setup: func(tn *actortest.Town) {
					setUp(tn)
					if prepaid {
						leaveInMidCast(tn)
						tn.Join(2, 2, 2)
					}
					tn.Obey(100 * time.Millisecond)
				},
				Play: func(tn *actortest.Town) {
					tn.Command(2, "travel dock")
					tn.Wait(3 * time.Second)
				},
				Check: func(t *testing.T, tn *actortest.Town, _ bool) {
					s := scene{t, tn}
					got := s.outcome()
					seen[got] = true
					requested := slices.ContainsFunc(actortest.Recorded[coreevent.ActionRequested](tn), func(a coreevent.ActionRequested) bool {
						return a.Kind == "map.teleport"
					})
					var want []string
					switch {
					case s.dispatched():
						want = []string{"spent"}
					case s.teleports() != nil:
						want = []string{"spent", "owed"}
					case requested || prepaid:
						want = []string{"owed"}
					default:
						want = []string{"refunded"}
					}
					if !slices.Contains(want, got) {
						t.Errorf("the fare is %s, want %s", got, want)
					}
				},
			})
			if !seen["spent"] || !seen["owed"] || seen["refunded"] == prepaid {
				t.Errorf("the crashes gave only %v", seen)
			}
		})
	}
}

func TestACrashAtEveryPointOfAFailedWrite(t *testing.T) {
	crashtest.Run(t, crashtest.Scenario{
		Options: actortest.Options{Configure: func(cfg *actors.Config) { cfg.Dialer = noTeleports{Dialer: cfg.Dialer} }},
		Setup:   setUp,
		Play: func(tn *actortest.Town) {
			tn.Command(2, "travel dock")
			tn.Wait(3 * time.Second)
		},
		Check: func(t *testing.T, tn *actortest.Town, crashed bool) {
			if got := (scene{t, tn}).outcome(); got != "refunded" && (got != "owed" || !crashed) {
				t.Errorf("the fare is %s", got)
			}
		},
	})
}

// noTeleports is a dialer, and each of its links, which refuse to write a teleport.
type noTeleports struct {
	socket.Dialer
	socket.Conn
}

func (n noTeleports) Dial(h socket.Handler) socket.Conn { return noTeleports{Conn: n.Dialer.Dial(h)} }

func (n noTeleports) Send(p bc.Packet) error {
	if _, teleport := (actortest.Sent{Packet: p}).Teleport(); teleport {
		return socket.ErrOffline
	}
	return n.Conn.Send(p)
}

func TestACrashAtEveryPointOfLeaving(t *testing.T) {
	crashtest.Run(t, crashtest.Scenario{
		Setup: setUp,
		Play:  leaveInMidCast,
		Check: func(t *testing.T, tn *actortest.Town, crashed bool) {
			tn.Leave(2)
			tn.Join(2, 2, 2)
			if got := (scene{t, tn}).outcome(); got != "owed" && (got != "refunded" || !crashed) {
				t.Errorf("the fare is %s", got)
			}
		},
	})
}

func leaveInMidCast(tn *actortest.Town) {
	tn.Command(2, "travel dock")
	tn.Leave(2)
}

// dispatched reports whether the log shows that the teleport was written.
func (s scene) dispatched() bool {
	var id string
	for _, e := range s.Events() {
		if e.Type == (coreevent.ActionRequested{}).EventType() && strings.Contains(string(e.Data), "map.teleport") {
			id = e.ID
		}
	}
	return slices.ContainsFunc(actortest.Recorded[coreevent.ActionDispatched](s.Town), func(d coreevent.ActionDispatched) bool { return d.Action == id })
}

// outcome names what became of one fare, by the traveller's credits and list.
func (s scene) outcome() string {
	s.Replies(2)
	s.Command(2, "travel")
	list := strings.Join(s.Replies(2), "\n")
	switch credits := s.balance().Available; {
	case credits == 50 && strings.Contains(list, "10 credits, cooldown"):
		return "refunded"
	case credits == 40 && strings.Contains(list, "already paid, cooldown"):
		return "owed"
	case credits == 40 && strings.Contains(list, "10 credits, again in"):
		return "spent"
	}
	return list
}

package locations

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Vacated records that a member is no longer in the locations where the bot lost sight of them.
type Vacated struct {
	Member    bc.MemberNumber `json:"member"`
	Locations []string        `json:"locations"`
}

func (Vacated) EventType() string { return "location.vacated" }

func (e Vacated) Describe() string {
	return fmt.Sprintf("%s is no longer seen in location %s.", e.Member, strings.Join(e.Locations, ", "))
}

type state struct {
	// Inside holds the entries that the log has no exit for yet. Those only keep
	// entries and exits paired: where a member is comes from syncs alone.
	Inside map[bc.MemberNumber][]string `json:"inside,omitempty"`
	// Visits holds since when each member has been in each location. A visit outlasts a
	// loss of sight: it goes on if the member is still there when the bot can see again.
	Visits map[bc.MemberNumber]map[string]time.Time `json:"visits,omitempty"`
}

func (s *state) Evolve(d events.Data) {
	switch d := d.(type) {
	case world.Entered:
		if s.Inside == nil {
			s.Inside = map[bc.MemberNumber][]string{}
		}
		s.Inside[d.Member] = append(s.Inside[d.Member], d.Location)
		slices.Sort(s.Inside[d.Member])
		s.beginVisit(d)
	case world.Left:
		s.Inside[d.Member] = slices.DeleteFunc(s.Inside[d.Member], func(key string) bool { return key == d.Location })
		if len(s.Inside[d.Member]) == 0 {
			delete(s.Inside, d.Member)
		}
		if d.Cause != world.LostSight {
			s.endVisits(d.Member, d.Location)
		}
	case Vacated:
		s.endVisits(d.Member, d.Locations...)
	}
}

// beginVisit ignores an entry that was stored without its time, since the log has no end for such a visit.
func (s *state) beginVisit(e world.Entered) {
	if _, goesOn := s.Visits[e.Member][e.Location]; goesOn || e.At.IsZero() {
		return
	}
	if s.Visits == nil {
		s.Visits = map[bc.MemberNumber]map[string]time.Time{}
	}
	if s.Visits[e.Member] == nil {
		s.Visits[e.Member] = map[string]time.Time{}
	}
	s.Visits[e.Member][e.Location] = e.At
}

func (s *state) endVisits(n bc.MemberNumber, keys ...string) {
	for _, key := range keys {
		delete(s.Visits[n], key)
	}
	if len(s.Visits[n]) == 0 {
		delete(s.Visits, n)
	}
}

// visitsBut returns the keys of the locations that n is visiting, in order, without those in except.
func (s *state) visitsBut(n bc.MemberNumber, except []string) (keys []string) {
	for key := range s.Visits[n] {
		if !slices.Contains(except, key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

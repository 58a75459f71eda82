package rules

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// maxStays is how many members' last stays a rule remembers. A room holds far fewer.
const maxStays = 64

type state struct {
	// Cooldowns are by the key of their rule. One that is running is measured by its
	// rule's present cooldown, so it outlasts an edit.
	Cooldowns feature.Cooldowns `json:"cooldowns,omitempty"`

	// Current holds the rules that have steps, and Versions the revisions that runs still use.
	Current  map[string]rule `json:"current,omitempty"`
	Versions map[string]rule `json:"versions,omitempty"`
	Runs     map[int]*record `json:"runs,omitempty"`
	LastRun  int             `json:"last_run,omitempty"`

	// Stays holds, for each rule and member, the start of the stay for which it last fired.
	Stays     map[string]map[bc.MemberNumber]time.Time `json:"stays,omitempty"`
	Due       map[string]Scheduled                     `json:"due,omitempty"`
	Suspended map[string][]string                      `json:"suspended,omitempty"`
}

// A record is what the log has of an open run. One that is queued has no revision yet.
type record struct {
	Fired
	Position
	Cause feature.Cause `json:"cause,omitzero"`
}

func (e Fired) version() string { return e.Rule + "@" + strconv.Itoa(e.Revision) }

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func (s *state) Evolve(d events.Data) {
	switch d := d.(type) {
	case feature.Saved:
		s.save(d.Definition.(rule))
	case feature.Removed:
		s.save(rule{Key: d.Key})
		delete(s.Stays, d.Key)
	case Queued:
		s.open(Fired{Rule: d.Rule, Member: d.Member, Origin: d.Origin})
	case Fired:
		s.fire(d)
	case Stepped:
		if u := s.Runs[d.Run]; u != nil {
			u.Position, u.Cause = d.Position, cmp.Or(u.Cause, d.Cause)
		}
	case Ended:
		s.end(d.Run)
	case Scheduled:
		put(&s.Due, d.Rule, d)
	case Suspended:
		for _, key := range d.Rules {
			put(&s.Suspended, key, d.Rules)
		}
	}
}

func (s *state) save(def rule) {
	s.Cooldowns.Set(def.Key, def.Cooldown)
	delete(s.Current, def.Key)
	if def.hasSteps() {
		put(&s.Current, def.Key, def)
	}
	if def.Disabled || def.On != s.Due[def.Key].On {
		delete(s.Due, def.Key)
	}
	if !def.Disabled {
		delete(s.Suspended, def.Key)
	}
}

func (s *state) open(e Fired) {
	put(&s.Runs, e.Run, &record{Fired: e})
	s.LastRun = max(s.LastRun, e.Run)
}

func (s *state) fire(e Fired) {
	if !e.Else {
		s.Cooldowns.Start(e.Rule, e.Member, e.At)
	}
	if e.Run != 0 {
		s.open(e)
		put(&s.Versions, e.version(), s.Current[e.Rule])
	}
	if e.Since.IsZero() {
		return
	}
	stays := s.Stays[e.Rule]
	if len(stays) >= maxStays {
		delete(stays, slices.MinFunc(slices.Sorted(maps.Keys(stays)), func(a, b bc.MemberNumber) int { return stays[a].Compare(stays[b]) }))
	}
	put(&stays, e.Member, e.Since)
	put(&s.Stays, e.Rule, stays)
}

func (s *state) end(run int) {
	ended := s.Runs[run]
	delete(s.Runs, run)
	if ended == nil {
		return
	}
	for _, other := range s.Runs {
		if other.Rule == ended.Rule && other.Revision == ended.Revision {
			return
		}
	}
	delete(s.Versions, ended.version())
}

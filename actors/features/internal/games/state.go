package games

import (
	"encoding/json"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/events"
)

// maxRemoved is how many removed games keep their data, for an undo. One change can remove that many.
const maxRemoved = maxGames

// maxErrors is how many of its failed calls a game remembers.
const maxErrors = 10

type state struct {
	Games map[string]*record `json:"games,omitempty"`
	// Removed has the keys of the games that are gone, oldest first.
	Removed []string `json:"removed,omitempty"`
}

// A record is what the log says of one game. A fold has no key, so the data stay sealed in it.
type record struct {
	// Revision is that of the definition whose script has this Outline.
	Revision int     `json:"revision,omitempty"`
	Outline  Outline `json:"outline,omitzero"`
	// On is set from its "on.start" to its "on.stop".
	On bool `json:"on,omitempty"`
	// Halted is set once it has been disabled or removed since that start. It then stops, even if it is back by then.
	Halted bool `json:"halted,omitempty"`

	// Patches add up to its data. Staged are the first parts of the next.
	Patches []events.Sealed `json:"patches,omitempty"`
	Bytes   int             `json:"bytes,omitempty"` // of the patches
	Staged  [][]byte        `json:"staged,omitempty"`

	// Outbox holds the commands for which something is left to do.
	Outbox    []entry `json:"outbox,omitempty"`
	LastOrder int     `json:"last_order,omitempty"`

	// Failures counts those in a row, and Failed holds the last of all, newest first.
	Failures int      `json:"failures,omitempty"`
	Failed   []Failed `json:"failed,omitempty"`
	// Suspended is set from the failure that disables it until it is enabled or removed.
	Suspended bool `json:"suspended,omitempty"`
}

// An entry is a command in an outbox. Once it has Ended, it waits for "on.done".
type entry struct {
	Order
	Ended  bool   `json:"ended,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// of returns a copy of a game's record, which is empty if there is none.
func (s *state) of(key string) record {
	if r := s.Games[key]; r != nil {
		return *r
	}
	return record{}
}

func (s *state) edit(key string) *record {
	if s.Games == nil {
		s.Games = map[string]*record{}
	}
	if s.Games[key] == nil {
		s.Games[key] = &record{}
	}
	return s.Games[key]
}

func (s *state) Evolve(d events.Data) {
	switch e := d.(type) {
	case Loaded:
		r := s.edit(e.Game)
		r.Revision, r.Outline, r.Failures = e.Revision, e.Outline, 0
		r.patch(e.Change)
	case Called:
		r := s.edit(e.Game)
		r.end(e.Subject, e.Change)
		r.On, r.Failures = e.Call != onStop, 0
		r.Suspended = r.Suspended && !r.On
		for _, o := range e.Orders {
			r.LastOrder = o.ID
			if o.Waits || o.Repeatable || o.Watched {
				r.Outbox = append(r.Outbox, entry{Order: o})
			}
		}
	case Failed:
		r := s.edit(e.Game)
		r.end(e.Subject, e.Change)
		e.Change = Change{}
		r.Failed, r.Failures = append([]Failed{e}, r.Failed[:min(len(r.Failed), maxErrors-1)]...), r.Failures+1
		r.Suspended = r.Suspended || e.Suspends
	case Gave:
		s.edit(e.Game).update(e.Order, func(o *entry) bool {
			o.Waits = false
			return o.Repeatable || o.Watched
		})
	case Finished:
		s.edit(e.Game).update(e.Order, func(o *entry) bool {
			o.Ended, o.Reason = true, e.Reason
			return o.Watched
		})
	case Staged:
		r := s.edit(e.Game)
		r.Staged = append(r.Staged[:e.Index], e.Part)
	case Compacted:
		r := s.edit(e.Game)
		r.Patches, r.Bytes = nil, 0
		r.patch(e.Change)
	case Cleared:
		// The numbers of commands go on, since an earlier one may still be under way.
		old := s.of(e.Game)
		fresh := record{LastOrder: old.LastOrder, Suspended: old.Suspended}
		if !old.On {
			fresh.Outbox = old.Outbox // those of its "on.stop"
		}
		*s.edit(e.Game) = fresh
	case feature.Saved:
		g := e.Definition.(world.Game)
		s.Removed = slices.DeleteFunc(s.Removed, func(key string) bool { return key == g.Key })
		if !isWanted(g) {
			s.halt(g.Key)
		}
		if !g.Disabled {
			s.pardon(g.Key)
		}
	case feature.Removed:
		s.halt(e.Key)
		s.pardon(e.Key)
		s.Removed = append(s.Removed, e.Key)
		if len(s.Removed) > maxRemoved {
			delete(s.Games, s.Removed[0])
			s.Removed = s.Removed[1:]
		}
	}
}

func (s *state) halt(key string) {
	if r := s.Games[key]; r != nil {
		r.Halted = r.On
	}
}

func (s *state) pardon(key string) {
	if r := s.Games[key]; r != nil {
		r.Suspended = false
	}
}

// end does what follows a call, whether or not it has failed.
func (r *record) end(s Subject, c Change) {
	r.patch(c)
	r.update(s.Done, func(*entry) bool { return false })
	if s.Call == onStop {
		r.On, r.Halted, r.Outbox = false, false, nil
	}
}

func (r *record) patch(c Change) {
	if c.Patch.Box != nil {
		c.Patch.Box = append(slices.Concat(r.Staged[:c.Parts]...), c.Patch.Box...)
		r.Patches, r.Bytes = append(r.Patches, c.Patch), r.Bytes+len(c.Patch.Box)
	}
	r.Staged = nil
}

// update changes a command in the outbox, and drops it unless keep returns true.
func (r *record) update(id int, keep func(*entry) bool) {
	if i := r.find(id); i >= 0 && !keep(&r.Outbox[i]) {
		r.Outbox = slices.Delete(r.Outbox, i, i+1)
	}
}

func (r record) find(id int) int {
	return slices.IndexFunc(r.Outbox, func(o entry) bool { return o.ID == id })
}

// OpenGame returns a game's data as JSON. It is for the command line, which folds the log by itself.
func (s *state) OpenGame(key *events.Key, game string) (json.RawMessage, error) {
	if s.Games[game] == nil {
		return nil, feature.Refuse("unknown_game", "No game with the key %s has stored anything.", feature.Quote(game))
	}
	d, err := openData(s.of(game).Patches, key.Open)
	if err != nil {
		return nil, err
	}
	return json.Marshal(d.shown())
}

// Package person is the one actor of a town that keeps what holds for a member
// in every room: their language, whether the bot may change their outfit, and
// what it has put on them in place of what.
package person

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Stream is the name of the state into which all members' person streams fold.
const Stream = "person"

// maxMarks bounds one member's marks. The game has about a hundred groups.
const maxMarks = 256

// A Mark says how to know something that the bot has put on a member.
type Mark struct {
	Group string `json:"group"`
	Asset string `json:"asset"`
	// Look is a digest of the item's colours and options. It is empty if the item
	// is not the bot's, and only its lock is.
	Look string `json:"look,omitempty"`
	// Lock is set if the bot locked the item, and Locker is the account that did.
	Lock   string          `json:"lock,omitempty"`
	Locker bc.MemberNumber `json:"locker,omitempty"`
}

// The events of a person's stream.
type (
	// Allowed records that the bot may change a member's outfit.
	Allowed struct {
		Member bc.MemberNumber `json:"member"`
	}
	// Denied records that the bot may no longer change a member's outfit.
	Denied Allowed
	// Marked records that the bot is about to put an item or a lock on. It comes before the change is
	// sent, so that no crash loses the mark.
	Marked struct {
		Member bc.MemberNumber `json:"member"`
		Mark
	}
	// Unmarked records that what the bot put on is not worn.
	Unmarked Marked
	// LanguageChosen records the language in which a member reads. Without one, it is each room's.
	LanguageChosen struct {
		Member   bc.MemberNumber `json:"member"`
		Language string          `json:"language,omitempty"`
	}
)

// EventTypes returns a value of each event type of a person's stream.
func EventTypes() []events.Data {
	return []events.Data{Allowed{}, Denied{}, Marked{}, Unmarked{}, Swapped{}, Unswapped{}, LanguageChosen{}}
}

func (LanguageChosen) EventType() string { return "language.chosen" }

func (e LanguageChosen) Describe() string {
	return e.Member.String() + " chose the language " + cmp.Or(e.Language, "of each room") + "."
}

func (Allowed) EventType() string  { return "outfit.allowed" }
func (Denied) EventType() string   { return "outfit.denied" }
func (Marked) EventType() string   { return "outfit.marked" }
func (Unmarked) EventType() string { return "outfit.unmarked" }

func (e Allowed) Describe() string { return e.Member.String() + " allowed outfit changes." }
func (e Denied) Describe() string  { return e.Member.String() + " denied outfit changes." }

func (e Marked) Describe() string {
	return "Noted " + e.name() + " on " + e.Member.String() + " as the bot's."
}

func (e Unmarked) Describe() string {
	return "Dropped the note of " + e.name() + " on " + e.Member.String() + "."
}

func (m Mark) name() string {
	name := m.Group + " " + m.Asset
	switch {
	case m.Lock == "":
		return name
	case m.Look == "":
		return "the " + m.Lock + " of " + name
	}
	return name + " with its " + m.Lock
}

// A Person is what the town knows of one member. Its lists are never changed in place.
type Person struct {
	Allows   bool   `json:"allows,omitempty"`
	Marks    []Mark `json:"marks,omitempty"`
	Swaps    []Swap `json:"swaps,omitempty"`
	Language string `json:"language,omitempty"`
}

// after returns p with d applied.
func (p Person) after(d events.Data) Person {
	switch d := d.(type) {
	case Allowed:
		p.Allows = true
	case Denied:
		p.Allows = false
	case LanguageChosen:
		p.Language = d.Language
	case Marked:
		if !slices.Contains(p.Marks, d.Mark) {
			p.Marks = slices.Concat(p.Marks[max(0, len(p.Marks)+1-maxMarks):], []Mark{d.Mark})
		}
	case Unmarked:
		p.Marks = slices.DeleteFunc(slices.Clone(p.Marks), func(m Mark) bool { return m == d.Mark })
	case Swapped:
		swaps := append(without(p.Swaps, d.Trace), d.Swap)
		p.Swaps = swaps[max(0, len(swaps)-maxSwaps):]
	case Unswapped:
		p.Swaps = without(p.Swaps, d.Trace)
	}
	return p
}

func subject(d events.Data) bc.MemberNumber {
	switch d := d.(type) {
	case Allowed:
		return d.Member
	case Denied:
		return d.Member
	case Marked:
		return d.Member
	case Unmarked:
		return d.Member
	case Swapped:
		return d.Member
	case Unswapped:
		return d.Member
	case LanguageChosen:
		return d.Member
	}
	return 0
}

// State is all person streams, folded.
type State struct {
	People map[bc.MemberNumber]Person `json:"people,omitempty"`
}

// Evolve implements [runtime.State].
func (s *State) Evolve(_ events.Event, d events.Data) {
	n := subject(d)
	p := s.People[n].after(d)
	if !p.Allows && len(p.Marks)+len(p.Swaps) == 0 && p.Language == "" {
		delete(s.People, n)
		return
	}
	if s.People == nil {
		s.People = map[bc.MemberNumber]Person{}
	}
	s.People[n] = p
}

// A note is the actor's one message. Its answer says whether the event was news,
// or for a denial is its [Storage].
type note struct {
	data  events.Data
	reply runtime.Reply
}

type core struct {
	*Registry
	sh    *runtime.Scope
	state *State
	// unlogged counts each member's denials that are not yet durable in the log.
	unlogged map[bc.MemberNumber]int
	retry    runtime.Timer
}

// Builder returns the builder of the core that is to run at r's address.
func (r *Registry) Builder() runtime.Builder {
	var last *note // outlives a panic, since a denial must not be lost to one
	retried := false
	return func(sh *runtime.Scope) (runtime.Core, runtime.State) {
		c := &core{Registry: r, sh: sh, state: &State{}, unlogged: map[bc.MemberNumber]int{}}
		return receiver(func(msg any) {
			switch msg := msg.(type) {
			case runtime.Started:
				c.publishAll(c.state)
				c.resumeDenials()
				if last != nil && !retried {
					retried = true
					c.note(*last)
				}
			case note:
				last, retried = &msg, false
				c.note(msg)
			}
		}), c.state
	}
}

type receiver func(any)

func (f receiver) Receive(msg any) { f(msg) }

func (c *core) note(m note) {
	n := subject(m.data)
	was := c.state.People[n]
	now := was.after(m.data)
	news := now.Allows != was.Allows || now.Language != was.Language || !slices.Equal(now.Marks, was.Marks) || !slices.Equal(now.Swaps, was.Swaps)
	if news {
		c.sh.RecordShared(Stream+"/"+strconv.Itoa(int(n)), m.data)
		c.publish(n, now)
	}
	if _, denial := m.data.(Denied); denial {
		c.secure(n, m.reply)
	} else {
		c.sh.Answer(m.reply, news)
	}
}

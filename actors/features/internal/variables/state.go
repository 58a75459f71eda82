package variables

import (
	"fmt"
	"iter"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A room's values can take maxBytes. Each counts valueBytes, and a text its own length too.
const maxBytes, valueBytes = 16 << 20, 64

// Set records a variable's new value.
type Set struct {
	Key string `json:"key"`
	// Member is absent for a variable of the room.
	Member bc.MemberNumber `json:"member,omitempty"`
	Stored
}

// Stored is a value as the log has it.
type Stored struct {
	// Value is a number, "yes" or "no". A text may be a member's words, so it is sealed.
	Value string         `json:"value,omitempty"`
	Text  *events.Sealed `json:"text,omitempty"`
}

// Reset records that a variable is back at its start.
type Reset struct {
	Key string `json:"key"`
	// Member is absent if all of its values are.
	Member bc.MemberNumber `json:"member,omitempty"`
}

func (Set) EventType() string   { return "variable.set" }
func (Reset) EventType() string { return "variable.reset" }

func (e Set) Describe() string {
	if e.Text != nil {
		return fmt.Sprintf("Set %s to a text.", nameOf(e.Key, e.Member))
	}
	return fmt.Sprintf("Set %s to %s.", nameOf(e.Key, e.Member), e.Value)
}

func (e Reset) Describe() string { return fmt.Sprintf("Reset %s.", nameOf(e.Key, e.Member)) }

// nameOf names one value, as in "finds of Alice #12".
func nameOf(key string, n bc.MemberNumber) feature.Text {
	if n == 0 {
		return feature.Textf("%s", key)
	}
	return feature.Textf("%s of %s", key, n)
}

// bytes is 0 for a value that is not set.
func (s Stored) bytes() int {
	switch {
	case s.Text != nil:
		return valueBytes + len(s.Text.Box)
	case s.Value != "":
		return valueBytes
	}
	return 0
}

// A table holds one variable's values. That of the room is under member 0.
type table struct {
	Variable world.Variable             `json:"variable"`
	Values   map[bc.MemberNumber]Stored `json:"values"`
	Bytes    int                        `json:"bytes"`
}

// suits reports whether v can have the table's values.
func (t *table) suits(v world.Variable) bool {
	return t.Variable.Key == v.Key && t.Variable.Per == v.Per && t.Variable.Type == v.Type
}

type state struct {
	Tables map[string]*table `json:"tables,omitempty"`
	// Shelved holds the tables of variables that were removed, or given another type or scope,
	// oldest first. An undo brings them back. They have the same limits as those in use.
	Shelved []*table `json:"shelved,omitempty"`
}

func (s *state) Evolve(d events.Data) {
	switch e := d.(type) {
	case feature.Saved:
		s.define(e.Definition.(world.Variable))
	case feature.Removed:
		s.shelve(e.Key)
	case Set:
		if t := s.Tables[e.Key]; t != nil {
			t.Bytes += e.bytes() - t.Values[e.Member].bytes()
			t.Values[e.Member] = e.Stored
		}
	case Reset:
		if t := s.Tables[e.Key]; t != nil && e.Member == 0 {
			t.Bytes, t.Values = 0, map[bc.MemberNumber]Stored{}
		} else if t != nil {
			t.Bytes -= t.Values[e.Member].bytes()
			delete(t.Values, e.Member)
		}
	}
}

func (s *state) define(v world.Variable) {
	t := s.Tables[v.Key]
	if t == nil || !t.suits(v) {
		t = s.unshelve(v)
		s.shelve(v.Key)
	}
	if s.Tables == nil {
		s.Tables = map[string]*table{}
	}
	t.Variable, s.Tables[v.Key] = v, t
}

// unshelve returns the table that v last had, or an empty one.
func (s *state) unshelve(v world.Variable) *table {
	i := slices.IndexFunc(s.Shelved, func(t *table) bool { return t.suits(v) })
	if i < 0 {
		return &table{Values: map[bc.MemberNumber]Stored{}}
	}
	t := s.Shelved[i]
	s.Shelved = slices.Delete(s.Shelved, i, i+1)
	return t
}

func (s *state) shelve(key string) {
	if t := s.Tables[key]; t != nil && len(t.Values) > 0 {
		s.Shelved = append(s.Shelved, t)
	}
	delete(s.Tables, key)
	for len(s.Shelved) > maxVariables || bytesOf(slices.Values(s.Shelved)) > maxBytes {
		s.Shelved = slices.Delete(s.Shelved, 0, 1)
	}
}

func bytesOf(tables iter.Seq[*table]) (sum int) {
	for t := range tables {
		sum += t.Bytes
	}
	return sum
}

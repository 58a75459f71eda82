// Package itemset is a room's item sets: their definition, their events and
// their fold. A set has no place for a lock's secret, and its events hold text and
// crafted details only sealed.
package itemset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/internal/keyed"
)

// The most sets in a room, and pieces in a set.
const (
	MaxSets   = 200
	MaxPieces = 40
)

const maxValues = 64 // of one piece's colours, or of its options

var (
	validName   = regexp.MustCompile(`^[\pL\pN_][\pL\pN_ .&'-]*$`)
	validOption = regexp.MustCompile(`^[^\pC]+$`)
	validColor  = regexp.MustCompile(`^(#([0-9a-fA-F]{3}){1,2}|[A-Za-z]{1,20})$`)
)

// A Set is a list of pieces that are applied in order, as far as the game allows.
type Set struct {
	Key string `json:"key"`
	// Revision counts the saves of this key. [Book.Save] sets it.
	Revision int     `json:"revision,omitempty"`
	Pieces   []Piece `json:"pieces"`
}

// A Piece is what a set does to one group.
type Piece struct {
	Group string `json:"group"`
	// Asset is put on. A piece has either that or Remove, which empties the group.
	Asset  string `json:"asset,omitempty"`
	Remove bool   `json:"remove,omitempty"`
	// Colors holds one colour for the whole item, or one for each of its layers.
	Colors []string `json:"colors,omitempty"`
	// Options maps each of the asset's option keys to an option's name or index.
	Options map[string]string `json:"options,omitempty"`
	// Lock names a lock that needs no secret, and Timer its time, such as "5m".
	Lock           string `json:"lock,omitempty"`
	Timer          string `json:"timer,omitempty"`
	RemoveOnExpiry bool   `json:"remove_on_expiry,omitempty"`
	// Priority is the game's OverridePriority, which says what is drawn over what.
	Priority any `json:"priority,omitempty"`
	Details
	// Sealed holds the text, craft and properties as the log has them.
	Sealed *events.Sealed `json:"sealed,omitempty"`
}

// Validate checks the form of s. Whether the game has its assets is checked on use.
func (s Set) Validate() error {
	if !typing.IsKey(s.Key) {
		return fmt.Errorf("%s is no key: a key is one word of up to 40 letters, digits, dots, dashes and underscores", typing.Quote(s.Key))
	}
	if n := len(s.Pieces); n == 0 || n > MaxPieces {
		return fmt.Errorf("an item set has 1 to %d pieces, not %d", MaxPieces, n)
	}
	for i, p := range s.Pieces {
		if err := p.Validate(); err != nil {
			return fmt.Errorf("piece %d: %w", i+1, err)
		}
		if slices.ContainsFunc(s.Pieces[:i], func(q Piece) bool { return strings.EqualFold(q.Group, p.Group) }) {
			return fmt.Errorf("piece %d: group %s has a piece already", i+1, p.Group)
		}
	}
	return nil
}

// Validate checks the form of p.
func (p Piece) Validate() error {
	switch {
	case !fits(validName, p.Group):
		return fmt.Errorf("%s is no group, such as Hat", typing.Quote(p.Group))
	case p.Remove && (p.Asset != "" || p.Lock != "" || len(p.Colors)+len(p.Options) > 0 || p.Priority != nil || !p.isEmpty()):
		return errors.New("a piece with remove has only a group")
	case !p.Remove && !fits(validName, p.Asset):
		return fmt.Errorf("%s is no asset, such as Beret1", typing.Quote(p.Asset))
	case p.Lock != "" && !fits(validName, p.Lock):
		return fmt.Errorf("%s is no lock, such as TimerPadlock", typing.Quote(p.Lock))
	case p.Lock == "" && (p.Timer != "" || p.RemoveOnExpiry):
		return errors.New("timer and remove_on_expiry need a lock")
	case p.Timer != "" && p.Duration() <= 0:
		return fmt.Errorf("%s is no timer, such as 90s or 5m", typing.Quote(p.Timer))
	case len(p.Colors) > maxValues || len(p.Options) > maxValues:
		return fmt.Errorf("a piece has at most %d colours and %[1]d options", maxValues)
	}
	for _, c := range p.Colors {
		if !validColor.MatchString(c) {
			return fmt.Errorf("%s is no colour, such as #336699 or Default", typing.Quote(c))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.Options)) {
		if !fits(validName, key) || !fits(validOption, p.Options[key]) {
			return fmt.Errorf("option %s needs a plain key, and a name or an index", typing.Quote(key))
		}
	}
	return p.validateDetails()
}

// Duration returns the timer, or 0 if p has none that can be read.
func (p Piece) Duration() time.Duration {
	d, _ := typing.Duration(p.Timer) // Validate reports it
	return d
}

// Same reports whether s and t differ in nothing but their revision. Both
// must be open.
func (s Set) Same(t Set) bool {
	return s.Key == t.Key && bytes.Equal(encode(s.Pieces), encode(t.Pieces))
}

// Line describes s in one line.
func (s Set) Line() string {
	noun := "pieces"
	if len(s.Pieces) == 1 {
		noun = "piece"
	}
	return fmt.Sprintf("%s, revision %d, %d %s", s.Key, s.Revision, len(s.Pieces), noun)
}

// Line describes p in one line.
func (p Piece) Line() string {
	if p.Remove {
		return p.Group + " empty"
	}
	words := []string{p.Group, p.Asset}
	if len(p.Colors) > 0 {
		words = append(words, "color:"+strings.Join(p.Colors, ","))
	}
	for _, key := range slices.Sorted(maps.Keys(p.Options)) {
		words = append(words, key+"="+p.Options[key])
	}
	if p.Lock != "" {
		words = append(words, "lock:"+p.Lock)
	}
	if p.Timer != "" {
		words = append(words, "time:"+p.Timer)
	}
	if p.RemoveOnExpiry {
		words = append(words, "remove-on-expiry")
	}
	if p.Priority != nil {
		words = append(words, "priority:"+string(encode(p.Priority)))
	}
	if p.Sealed != nil {
		words = append(words, "with sealed details")
	}
	return strings.Join(append(words, p.words()...), " ")
}

// Saved records a set that is new or changed, whole. [Book.Save] makes one.
type Saved struct{ Set }

// Removed records that a set is gone.
type Removed struct {
	Key string `json:"key"`
}

func (Saved) EventType() string   { return "itemset.saved" }
func (Removed) EventType() string { return "itemset.removed" }

func (e Saved) Describe() string   { return "Saved item set " + e.Line() + "." }
func (e Removed) Describe() string { return "Removed item set " + e.Key + "." }

// A Book is a room's item sets. A nil Book has none.
type Book struct {
	Sets map[string]Set `json:"sets,omitempty"`
	// Retired holds the last revision of each removed key, so that a key and a
	// revision in the journal never stand for two definitions.
	Retired map[string]int `json:"retired,omitempty"`
}

// Save returns the event that saves s as the next revision of its key, with its
// details sealed.
func (b *Book) Save(s Set, sealer Sealer) Saved {
	s.Revision = b.nextRevision(s.Key)
	return Saved{s.sealed(sealer)}
}

func (b *Book) nextRevision(key string) int {
	if b == nil {
		return 1
	}
	return 1 + max(b.Sets[key].Revision, b.Retired[key])
}

// Evolve implements [feature.State]. A set's revision always rises, whatever the event says.
func (b *Book) Evolve(d events.Data) {
	switch d := d.(type) {
	case Saved:
		if b.Sets == nil {
			b.Sets = map[string]Set{}
		}
		d.Revision = max(d.Revision, b.nextRevision(d.Key))
		b.Sets[d.Key] = d.Set
		delete(b.Retired, d.Key)
	case Removed:
		if s, ok := b.Sets[d.Key]; ok {
			if b.Retired == nil {
				b.Retired = map[string]int{}
			}
			b.Retired[d.Key] = s.Revision
			delete(b.Sets, d.Key)
		}
	}
}

// All returns the sets, ordered by key.
func (b *Book) All() []Set { return keyed.Sorted(cmp.Or(b, &Book{}).Sets) }

// ByKey returns the set with exactly that key.
func (b *Book) ByKey(key string) (Set, error) {
	return keyed.Exact(cmp.Or(b, &Book{}).Sets, key, "unknown_itemset", "item set")
}

// fits reports whether s has that form, and at most 64 characters.
func fits(form *regexp.Regexp, s string) bool {
	return utf8.RuneCountInString(s) <= 64 && form.MatchString(s)
}

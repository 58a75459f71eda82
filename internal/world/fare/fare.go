// Package fare is a room's travel destinations: their definition, their events
// and their fold.
package fare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/internal/keyed"
	"github.com/veratown-bot/veratown/internal/world/place"
	"github.com/veratown-bot/veratown/internal/world/rule"
)

// MaxDestinations is how many destinations a room can have.
const MaxDestinations = 100

// verbs are the words that may follow !travel, and so can't be keys.
var verbs = []string{"add", "edit", "remove", "enable", "disable", "show", "list", "to", "yes", "no"}

// A Destination is a location to which members may teleport themselves.
type Destination struct {
	Key string `json:"key"`
	// Location is a location's key. While there is none such, the destination is closed.
	Location string `json:"location"`
	// Fare is in credits, and may be 0.
	Fare int64         `json:"fare,omitempty"`
	If   condition.All `json:"if,omitempty"`
	// Cast is nil for the default.
	Cast     *Cast         `json:"cast,omitempty"`
	Cooldown rule.Cooldown `json:"cooldown,omitempty"`
	Disabled bool          `json:"disabled,omitempty"`
}

// CastTime returns the time from the command to the teleport.
func (d Destination) CastTime() time.Duration { return time.Duration(*d.WithDefaults().Cast) }

// WithDefaults returns d with nothing left to a default.
func (d Destination) WithDefaults() Destination {
	d.Cast = cmp.Or(d.Cast, new(defaultCast))
	return d
}

// Validate returns a mistake unless d can be saved. It does not look up the
// location and groups that d names.
func (d Destination) Validate() error {
	if err := place.CheckKey(d.Key); err != nil {
		return err
	}
	switch {
	case slices.Contains(verbs, strings.ToLower(d.Key)):
		return feature.Mistakef("!travel %s is a command, so a destination needs another key.", d.Key)
	case d.Location == "":
		return feature.Mistakef("The location is missing.")
	case d.Fare < 0 || d.Fare > events.MaxCredits:
		return feature.Mistakef("A fare is from 0 to %d credits.", int64(events.MaxCredits))
	}
	return cmp.Or(place.CheckKey(d.Location), d.If.Validate())
}

// Price returns a fare in words.
func Price(fare int64) string {
	if fare == 0 {
		return "free"
	}
	return command.Credits(fare)
}

// Line describes d in one line.
func (d Destination) Line() string {
	line := fmt.Sprintf("%s at %s: %s, cast %s", d.Key, d.Location, Price(d.Fare), d.CastTime())
	if len(d.If) > 0 {
		line += ", if " + d.If.String()
	}
	if d.Cooldown > 0 {
		line += ", cooldown " + d.Cooldown.String()
	}
	if d.Disabled {
		line += ", disabled"
	}
	return line
}

// Saved records a destination that is new or changed, whole.
type Saved struct{ Destination }

// Removed records that a destination is gone.
type Removed struct {
	Key string `json:"key"`
}

func (Saved) EventType() string   { return "destination.saved" }
func (Removed) EventType() string { return "destination.removed" }

func (e Saved) Describe() string   { return "Saved destination " + e.Line() + "." }
func (e Removed) Describe() string { return "Removed destination " + e.Key + "." }

// A Book is a room's destinations. A nil Book has none.
type Book struct {
	Destinations map[string]Destination `json:"destinations,omitempty"`
}

// Evolve implements [feature.State].
func (b *Book) Evolve(d events.Data) {
	switch d := d.(type) {
	case Saved:
		if b.Destinations == nil {
			b.Destinations = map[string]Destination{}
		}
		b.Destinations[d.Key] = d.Destination
	case Removed:
		delete(b.Destinations, d.Key)
	}
}

// All returns the destinations, ordered by key.
func (b *Book) All() []Destination { return keyed.Sorted(cmp.Or(b, &Book{}).Destinations) }

// ByKey returns the destination with that key, in any case.
func (b *Book) ByKey(key string) (Destination, error) {
	for _, same := range []func(a, b string) bool{strings.EqualFold, typing.Alike} {
		for _, d := range b.All() {
			if same(d.Key, key) {
				return d, nil
			}
		}
	}
	return Destination{}, feature.Refuse("unknown_destination", "Not found: there is no destination %s. !travel lists them.", typing.Quote(key))
}

// Fits returns a refusal if another destination's key differs from d's in case
// alone: members could not tell the two apart.
func (b *Book) Fits(d Destination) error {
	for _, other := range b.All() {
		if other.Key != d.Key && strings.EqualFold(other.Key, d.Key) {
			return feature.Refuse("exists", "Destination %s exists already, and case makes no difference.", other.Key)
		}
	}
	return nil
}

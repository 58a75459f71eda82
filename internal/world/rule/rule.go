// Package rule is a room's entry rules: their definition, their events and their fold.
package rule

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/internal/keyed"
	"github.com/veratown-bot/veratown/internal/world/place"
)

// MaxRules is how many rules a room can have.
const MaxRules = 200

const maxWhisper = 500

// A Rule says what happens to a member who moves into a location.
type Rule struct {
	Key string `json:"key"`
	// Location is a location's key. While there is none such, the rule does nothing.
	Location string `json:"location"`

	Whisper string `json:"whisper,omitempty"`
	// ItemSet is the key of an item set to apply.
	ItemSet string    `json:"itemset,omitempty"`
	Grant   grid.Keys `json:"grant,omitempty"`
	Take    grid.Keys `json:"take,omitempty"`

	If       condition.All `json:"if,omitempty"`
	Cooldown Cooldown      `json:"cooldown,omitempty"`
	Disabled bool          `json:"disabled,omitempty"`
}

// Validate returns a mistake unless r can be saved. It does not look up the
// location, item set and groups that r names.
func (r Rule) Validate() error {
	if err := place.CheckKey(r.Key); err != nil {
		return err
	}
	switch {
	case r.Location == "":
		return feature.Mistakef("The location is missing.")
	case strings.TrimSpace(r.Whisper) == "" && r.ItemSet == "" && r.Grant|r.Take == 0:
		return feature.Mistakef("The rule does nothing. Give it a whisper, an itemset, or a key to grant or take.")
	case utf8.RuneCountInString(r.Whisper) > maxWhisper:
		return feature.Mistakef("A whisper has at most %d characters.", maxWhisper)
	case r.Grant&r.Take != 0:
		return feature.Mistakef("A rule can't both grant and take %s.", r.Grant&r.Take)
	case r.Cooldown < 0 || r.Cooldown > maxCooldown:
		return errCooldown
	}
	if err := place.CheckKey(r.Location); err != nil {
		return err
	}
	if r.ItemSet != "" {
		if err := place.CheckKey(r.ItemSet); err != nil {
			return err
		}
	}
	return r.If.Validate()
}

// Line describes r in one line, with a long whisper cut short.
func (r Rule) Line() string {
	var parts []string
	add := func(present bool, text string) {
		if present {
			parts = append(parts, text)
		}
	}
	add(r.Whisper != "", "whisper "+typing.Quote(r.Whisper))
	add(r.ItemSet != "", "apply item set "+r.ItemSet)
	add(r.Grant != 0, "grant key "+r.Grant.String())
	add(r.Take != 0, "take key "+r.Take.String())
	add(len(r.If) > 0, "if "+r.If.String())
	add(r.Cooldown > 0, "cooldown "+r.Cooldown.String())
	add(r.Disabled, "disabled")
	return r.Key + " at " + r.Location + ": " + strings.Join(parts, ", ")
}

// Saved records a rule that is new or changed, whole.
type Saved struct{ Rule }

// Removed records that a rule is gone.
type Removed struct {
	Key string `json:"key"`
}

func (Saved) EventType() string   { return "rule.saved" }
func (Removed) EventType() string { return "rule.removed" }

func (e Saved) Describe() string   { return "Saved rule " + e.Line() + "." }
func (e Removed) Describe() string { return "Removed rule " + e.Key + "." }

// A Book is a room's rules. A nil Book has none.
type Book struct {
	Rules map[string]Rule `json:"rules,omitempty"`
}

// Evolve implements [feature.State].
func (b *Book) Evolve(d events.Data) {
	switch d := d.(type) {
	case Saved:
		if b.Rules == nil {
			b.Rules = map[string]Rule{}
		}
		b.Rules[d.Key] = d.Rule
	case Removed:
		delete(b.Rules, d.Key)
	}
}

// All returns the rules, ordered by key.
func (b *Book) All() []Rule { return keyed.Sorted(cmp.Or(b, &Book{}).Rules) }

// ByKey returns the rule with exactly that key.
func (b *Book) ByKey(key string) (Rule, error) {
	return keyed.Exact(cmp.Or(b, &Book{}).Rules, key, "unknown_rule", "rule")
}

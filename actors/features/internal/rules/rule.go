package rules

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	maxWhisper  = 500
	maxCooldown = feature.Duration(365 * 24 * time.Hour)
)

// A rule says what happens to a member who moves into a location.
type rule struct {
	Key      string `json:"key" arg:"key"`
	Location string `json:"location" arg:"at,option" also:"location in" usage:"<location>" help:"The default is the location with the rule's own key."`

	Whisper whisper   `json:"whisper,omitempty" arg:"whisper,option" also:"say" usage:"\"<text>\""`
	ItemSet string    `json:"itemset,omitempty" arg:"itemset,option" usage:"<key>"`
	Grant   grid.Keys `json:"grant,omitempty" arg:"grant,option" also:"give" usage:"<map key>"`
	Take    grid.Keys `json:"take,omitempty" arg:"take,option" usage:"<map key>"`

	If       world.Conditions `json:"if,omitempty" arg:"if,option" usage:"<condition> | unless:<condition> …"`
	Cooldown feature.Duration `json:"cooldown,omitempty" arg:"cooldown,option"`
	Disabled bool             `json:"disabled,omitempty"`
}

// A whisper is a rule's text. One from a command is put on one line; one from a file is kept as it is.
type whisper string

func (w *whisper) Read(_ feature.Context, _ feature.Caller, text string) error {
	*w = whisper(feature.Plain(text))
	return nil
}

func (rule) Kind() string { return "rule" }

// Tidy puts a rule at the location with its own key, unless it names one.
func (r rule) Tidy() feature.Definition {
	r.Location = cmp.Or(r.Location, r.Key)
	return r
}

func (r rule) Validate() error {
	switch {
	case strings.TrimSpace(string(r.Whisper)) == "" && r.ItemSet == "" && r.Grant|r.Take == 0:
		return feature.Mistakef("The rule does nothing. Give it a whisper, an itemset, or a key to grant or take.")
	case utf8.RuneCountInString(string(r.Whisper)) > maxWhisper:
		return feature.Mistakef("A whisper has at most %d characters.", maxWhisper)
	case r.Grant&r.Take != 0:
		return feature.Mistakef("A rule can't both grant and take %s.", r.Grant&r.Take)
	case r.Cooldown < 0 || r.Cooldown > maxCooldown || r.Cooldown%feature.Duration(time.Second) != 0:
		return feature.Mistakef("A cooldown is a time such as 30s, 10m, 2h or 1d12h, up to 365d.")
	case !typing.IsKey(r.Location):
		return feature.Mistakef("%s can't be the key of a location.", feature.Quote(r.Location))
	case r.ItemSet != "" && !typing.IsKey(r.ItemSet):
		return feature.Mistakef("%s can't be the key of an item set.", feature.Quote(r.ItemSet))
	}
	return r.If.Validate()
}

func (r rule) Check(in feature.Definitions) error { return r.If.Check(in) }

func (r rule) References() []feature.Reference {
	all := []feature.Reference{{Kind: "location", Key: r.Location}}
	if r.ItemSet != "" {
		all = append(all, feature.Reference{Kind: "itemset", Key: r.ItemSet, Need: feature.Wanted})
	}
	return append(all, r.If.References()...)
}

// String cuts a long whisper short.
func (r rule) String() string {
	var parts []string
	add := func(present bool, text string) {
		if present {
			parts = append(parts, text)
		}
	}
	add(r.Whisper != "", "whisper "+feature.Quote(string(r.Whisper)))
	add(r.ItemSet != "", "apply item set "+r.ItemSet)
	add(r.Grant != 0, "grant key "+r.Grant.String())
	add(r.Take != 0, "take key "+r.Take.String())
	add(len(r.If) > 0, "if "+r.If.String())
	add(r.Cooldown > 0, "cooldown "+r.Cooldown.String())
	add(r.Disabled, "disabled")
	return r.Key + " at " + r.Location + ": " + strings.Join(parts, ", ")
}

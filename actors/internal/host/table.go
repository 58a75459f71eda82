package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/events"
)

// FeatureEnabled records that a feature has started, and is on from now on.
type FeatureEnabled struct {
	Feature string `json:"feature"`
}

// FeatureDisabled records that a feature is off from now on.
type FeatureDisabled struct {
	Feature string `json:"feature"`
}

// AliasAdded records a word that stands for the start of a command line.
type AliasAdded struct {
	Alias string `json:"alias"`
	For   string `json:"for"`
}

// AliasRemoved records that an alias is gone.
type AliasRemoved struct {
	Alias string `json:"alias"`
}

func (FeatureEnabled) EventType() string  { return "feature.enabled" }
func (FeatureDisabled) EventType() string { return "feature.disabled" }
func (AliasAdded) EventType() string      { return "alias.added" }
func (AliasRemoved) EventType() string    { return "alias.removed" }

func (e FeatureEnabled) Describe() string  { return "Enabled the feature " + e.Feature + "." }
func (e FeatureDisabled) Describe() string { return "Disabled the feature " + e.Feature + "." }
func (e AliasAdded) Describe() string      { return "Made !" + e.Alias + " stand for !" + e.For + "." }
func (e AliasRemoved) Describe() string    { return "Removed the alias !" + e.Alias + "." }

// EventTypes returns a value of each type that the host adds to the core's.
func EventTypes() []events.Data {
	return []events.Data{FeatureEnabled{}, FeatureDisabled{}, AliasAdded{}, AliasRemoved{}}
}

// A table is the host's stream, folded: what a room's admins have chosen.
type table struct {
	// Switched holds the features that an admin has turned on or off.
	Switched map[string]bool   `json:"switched"`
	Aliases  map[string]string `json:"aliases"`
}

func newTable() *table { return &table{Switched: map[string]bool{}, Aliases: map[string]string{}} }

// NewState returns the empty state of a host's stream.
func NewState() shell.State { return newTable() }

func (t *table) Evolve(_ events.Event, d events.Data) {
	switch d := d.(type) {
	case FeatureEnabled:
		t.Switched[d.Feature] = true
	case FeatureDisabled:
		t.Switched[d.Feature] = false
	case AliasAdded:
		t.Aliases[d.Alias] = d.For
	case AliasRemoved:
		delete(t.Aliases, d.Alias)
	}
}

func (t *table) isOn(f feature.Feature) bool {
	on, chosen := t.Switched[f.Name]
	return f.AlwaysOn || on || !chosen && !f.OffByDefault
}

// ownName is the name of the feature that the host itself is.
const ownName = "commands"

// own returns the commands that edit the table. They run in the host's own
// shell, so that a change and its event stand or fall together.
func (h *core) own() feature.Feature {
	return feature.Feature{
		Name: ownName, Summary: "Feature switches and aliases.", AlwaysOn: true,
		Commands: []feature.Command{
			{Name: "feature list", Summary: "Show which features are on.", Admin: true, Run: h.listFeatures},
			{Name: "feature enable", Usage: "<feature>", Summary: "Turn one on in this room.", Admin: true, Run: h.enable},
			{Name: "feature disable", Usage: "<feature>", Summary: "Turn one off. Its data is kept.", Admin: true, Run: h.disable},
			{Name: "alias add", Usage: "<word> <command> [<arguments>]", Summary: "Make a word stand for a command.", Admin: true, Run: h.addAlias},
			{Name: "alias remove", Usage: "<word>", Summary: "Remove an alias.", Admin: true, Run: h.removeAlias},
			{Name: "alias list", Usage: "[<page>]", Summary: "List the aliases.", Run: h.listAliases},
		},
	}
}

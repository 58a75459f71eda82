package feature_test

import (
	"testing"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// A Sign is a text that admins put up at a location.
type Sign struct {
	Key      string `json:"key" arg:"key"`
	Location string `json:"location" arg:"location"`
	Text     string `json:"text" arg:"text,rest"`
	Disabled bool   `json:"disabled,omitempty"`
}

func (Sign) Kind() string     { return "x-sign" }
func (s Sign) String() string { return s.Key + " at " + s.Location + ": " + feature.Quote(s.Text) }

// References makes the town refuse a sign whose location does not exist.
func (s Sign) References() []feature.Reference {
	return []feature.Reference{{Kind: "location", Key: s.Location}}
}

func NewSigns() feature.Feature {
	kind := feature.Kind{Of: Sign{}, Section: "x-signs", Word: "sign", Noun: "sign", Limit: 100}
	return feature.Feature{
		Name: "x-signs", Summary: "Signs that members read as they arrive.",
		Kinds: []feature.Kind{kind}, Commands: kind.Commands(),
		Start: func(ctx feature.Context) error {
			feature.On(ctx, func(e world.Entered) {
				for sign := range feature.All[Sign](ctx.Definitions()) {
					if sign.Location == e.Location && !sign.Disabled {
						ctx.Tell(e.Member, "A sign says: %s", sign.Text)
					}
				}
			})
			return nil
		},
	}
}

func TestASignComesBackWithUndo(t *testing.T) {
	town := actortest.New(t, actortest.Options{Features: []func() feature.Feature{NewSigns}})
	town.Join(1, 0, 0) // an admin
	town.Join(2, 4, 5)
	town.Expect(1, "sign add rules porch Be kind.", "no location has the key")
	town.Expect(1, "location add porch xy:5,5", "Added")
	town.Expect(1, "sign add rules porch Be kind.", "Added sign rules")
	town.Expect(1, "sign remove rules", "Removed")
	town.Expect(1, "undo", "added sign rules")
	town.Position(2, 5, 5)
	town.Hears(2, "A sign says: Be kind.")
}

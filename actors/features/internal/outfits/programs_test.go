package outfits_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/appearance"
)

type object = map[string]any

// request gives a command from outside the game, and waits for its end.
func (s *scene) request(command string, args object) (actors.Result, error) {
	return s.Actors().Do(s.t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, Wait: 30 * time.Second})
}

func reasonOf(err error) string {
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		return refusal.Reason
	}
	return ""
}

func TestAProgramDressesOnlyThoseWhoConsent(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.saveUniform()
	sign := object{"member": "Bo", "item": "WoodenSign", "group": "ItemMisc", "text": "Mind the", "text2": "step"}
	if _, err := s.request("outfit allow", nil); err == nil {
		t.Error("a program allowed changes")
	}
	if _, err := s.request("outfit add", sign); reasonOf(err) != feature.NoConsent {
		t.Errorf("without consent: %v", err)
	}
	s.allow()
	if r, err := s.request("outfit add", sign); err != nil || gjson.GetBytes(r.Value, "fate").Str != "changed" || !strings.HasPrefix(r.Text, "Bo #") {
		t.Errorf("got %s %s, %v", r.Text, r.Value, err)
	}
	s.hears(s.guest, "The operator had me change your outfit")
	s.say(s.admin, `outfit configure @bo ItemMisc text2:"" text:"Slow down"`, "Done")
	if worn, _ := s.guest.Wearing("ItemMisc"); gjson.GetBytes(worn.Property, "Text").Str != "Slow down" || gjson.GetBytes(worn.Property, "Text2").Str != "" {
		t.Errorf("the sign has %s", worn.Property)
	}
	s.do(s.guest.BlockItem("Shoes", "Sneakers1"))
	r, err := s.request("itemset apply @Bo uniform", nil)
	if got := gjson.GetBytes(r.Value, "pieces.#.fate").Raw; err != nil || got != `["changed","changed","refused"]` {
		t.Errorf("got %s, %v", r.Value, err)
	}
}

func TestASetThatCanNeverWorkIsRefused(t *testing.T) {
	s := newScene(t, actortest.Options{})
	for want, piece := range map[string]object{
		"needs a password": {"group": "ItemNeck", "asset": "LeatherCollar", "lock": "Password"},
		"5 minutes":        {"group": "ItemNeck", "asset": "LeatherCollar", "lock": "Timer", "timer": "1h"},
		"Sombrero9":        {"group": "Hat", "asset": "Sombrero9"},
		"can't be empty":   {"group": "Eyes", "remove": true},
		"has only a group": {"group": "Hat", "remove": true, "text": object{"Text": "Hello"}},
	} {
		_, err := s.request("world save", object{"kind": "itemset", "definition": object{"key": "bad", "pieces": []object{piece}}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", piece, err, want)
		}
	}
	s.say(s.admin, "itemset list", "no item sets")
}

func TestASetCanBeDisabledAndItsRemovalUndone(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.allow()
	s.do(s.admin.Wear(craftedSign()))
	s.say(s.admin, "itemset save sign", "1 piece")
	s.say(s.admin, "itemset disable sign", "now disabled")
	s.say(s.admin, "itemset apply @guest sign", "is disabled")
	s.say(s.admin, "itemset enable sign", "now enabled")
	s.say(s.admin, "itemset remove sign", "Removed")
	s.say(s.admin, "undo", "added item set sign")
	s.say(s.admin, "itemset apply @guest sign", "1 of 1 done")
	if sign, _ := s.guest.Wearing("ItemMisc"); !strings.Contains(string(sign.Property), "Marmot") || strings.Contains(s.log(), "Marmot") {
		t.Errorf("the sign has %s, and the log:\n%s", sign.Property, s.log())
	}
}

func TestAGameNeedsConsentWhateverItClaims(t *testing.T) {
	prize := func(ctx feature.Context, by feature.Caller, _ struct{}, done func(feature.Fittings, error)) error {
		hat := appearance.Change{Op: appearance.OpAdd, Asset: "Beret1"}
		d := feature.Dressing{Member: by.Member, Changes: []appearance.Change{hat}, Loan: "prize", Claimed: true}
		_, err := ctx.Dress(d, func(pieces feature.Fittings) { done(pieces, nil) })
		return err
	}
	s := newScene(t, actortest.Options{Features: []func() feature.Feature{func() feature.Feature {
		return feature.Feature{Name: "x-fair", Commands: []feature.Command{feature.DefineLater("prize", "Win a hat.", prize, feature.Personal)}}
	}}})
	s.say(s.guest, "prize", "does not allow")
	s.wears()
	s.allow()
	s.say(s.guest, "prize", "1 of 1 done")
	s.wears("Beret1")
}

package outfits_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
)

func TestASetGoesOnInAnOrderThatTheGameAllows(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.allow()
	s.do(s.admin.Wear(item("ItemNeck", "LeatherCollar", ""), item("ItemNeckAccessories", "CollarBell", "")))
	s.say(s.admin, "itemset save bell", "2 pieces")
	s.say(s.admin, "itemset apply @guest bell", "2 of 2 done")
	s.wears("LeatherCollar", "CollarBell")
	s.say(s.guest, "outfit release", "2 of 2 done")

	// The hood covers the neck, and the locker covers everything.
	s.do(s.admin.Wear(item("ItemHood", "LeatherHoodSealed", ""), item("ItemDevices", "Locker", "")))
	s.say(s.admin, "itemset save all ItemDevices ItemHood ItemNeckAccessories ItemNeck", "4 pieces")
	s.say(s.admin, "itemset apply @guest all", "4 of 4 done")
	s.wears("LeatherCollar", "CollarBell", "LeatherHoodSealed", "Locker")

	s.do(s.admin.TakeOff("ItemNeck", "ItemHood", "ItemDevices"))
	s.say(s.admin, "itemset save none ItemNeck ItemHood ItemDevices", "3 pieces")
	s.say(s.admin, "itemset apply @guest none", "3 of 3 done")
	s.wears()
}

// Unlocking makes the collar the newest of the bot's items, although the hood covers it.
func TestAReleaseThatWasCutShortTakesTheOuterItemOffFirst(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.allow()
	s.say(s.admin, "outfit add @guest LeatherCollar", "Done")
	s.say(s.admin, "outfit lock @guest ItemNeck Metal", "Done")
	s.say(s.admin, "outfit add @guest LeatherHoodSealed", "Done")
	s.send(s.guest, "outfit release")
	s.awaitFirstPiece()
	s.do(s.guest.SetPermission(5))
	s.hears(s.guest, "Release:")
	s.do(s.guest.SetPermission(0))
	s.say(s.guest, "outfit release", "2 of 2 done")
	s.wears()
}

func craftedSign() bc.Item {
	return bc.Item{
		Group: "ItemMisc", Name: "WoodenSign",
		Property: json.RawMessage(`{"Text":"Marmot","Text2":"Crossing","OverridePriority":{"Sign":7},"Opacity":[0.5,1]}`),
		Craft:    json.RawMessage(`{"Name":"Marmot sign","Description":"From a marmot","MemberNumber":9,"ItemProperty":{"Password":"TULIP"}}`),
	}
}

func TestASetKeepsPriorityTextAndCraftedDetails(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.guest.Behave(bcsim.Behaviour{Minimises: true})
	s.allow()
	s.do(s.admin.Wear(craftedSign(), bc.Item{Group: "Hat", Name: "Beret1", Property: json.RawMessage(`{"OverridePriority":12}`)}))
	s.do(s.guest.Wear(item("Hat", "Beret1", "")))
	s.say(s.admin, "itemset save sign", "revision 1, 2 pieces")
	s.Crash()
	s.Start()
	s.Wait(5 * time.Second)
	s.say(s.admin, "itemset save sign", "like that already")
	s.say(s.admin, "itemset show sign", "priority:12", `Text:"Marmot"`, `crafted:"Marmot sign"`)
	s.say(s.admin, "itemset apply @guest sign", "2 of 2 done")

	sign, _ := s.guest.Wearing("ItemMisc")
	hat, _ := s.guest.Wearing("Hat")
	got := gjson.GetBytes(sign.Property, "[Text,Text2,OverridePriority,Opacity]").Raw +
		gjson.GetBytes(sign.Craft, "[Name,Description,MemberNumber,ItemProperty.Password]").Raw + string(hat.Property)
	if want := `["Marmot","Crossing",{"Sign":7},[0.5,1]]["Marmot sign","From a marmot",9]{"OverridePriority":12}`; got != want {
		t.Errorf("the guest got %s, want %s", got, want)
	}
	writes := s.writes()
	s.say(s.admin, "itemset apply @guest sign", "2 of 2 done")
	if s.writes() != writes {
		t.Error("what the guest wears already was sent again")
	}
	if strings.Contains(strings.ToLower(s.log()), "marmot") {
		t.Errorf("the log holds private text:\n%s", s.log())
	}
	s.say(s.guest, "outfit release", "1 of 1 done")
	s.wears("Beret1")
}

func TestAPieceIsRefusedWhileItsDetailsCannotBeOpened(t *testing.T) {
	keyLost := false
	s := newScene(t, actortest.Options{Configure: func(c *actors.Config) {
		if keyLost {
			c.Key = nil
		}
	}})
	s.allow()
	s.do(s.admin.Wear(craftedSign(), item("Hat", "Beret1", "")))
	s.say(s.admin, "itemset save sign", "2 pieces")
	keyLost = true
	s.Stop()
	s.Start()
	s.Wait(5 * time.Second)
	s.say(s.admin, "itemset apply @guest sign", "1 of 2 done", "Refused [unreadable]: add ItemMisc WoodenSign")
	s.wears("Beret1")
}

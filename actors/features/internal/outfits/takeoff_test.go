package outfits_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc/bcsim"
)

// newUniformScene has a guest who allows changes, in a hat and shoes that the uniform replaces.
func newUniformScene(t *testing.T) *scene {
	s := newScene(t, actortest.Options{})
	s.saveUniform()
	s.allow()
	hat := item("Hat", "Band1", "#aa5500")
	hat.Craft = []byte(`{"Name":"Marmot band","Description":"From a marmot"}`)
	s.do(s.guest.Wear(hat, item("Shoes", "Shoes1", "")))
	return s
}

func (s *scene) wearsTheirOwn() {
	s.t.Helper()
	s.wears("Band1", "Shoes1")
	if hat, _ := s.guest.Wearing("Hat"); !strings.Contains(string(hat.Color), "#aa5500") || gjson.GetBytes(hat.Craft, "Name").Str != "Marmot band" {
		s.t.Errorf("the hat came back as %s %s", hat.Color, hat.Craft)
	}
}

func TestTakingASetOffGivesBackWhatItReplaced(t *testing.T) {
	for _, minimises := range []bool{false, true} {
		s := newUniformScene(t)
		s.guest.Behave(bcsim.Behaviour{Minimises: minimises})
		s.say(s.admin, "itemset takeoff @guest uniform", "wears nothing that I put on")
		s.say(s.admin, "itemset apply @guest uniform", "3 of 3 done")
		s.say(s.admin, "itemset apply @guest uniform", "3 of 3 done")
		s.wears("Beret1", "LabCoat", "Sneakers1")
		s.Crash()
		s.Start()
		s.Wait(5 * time.Second)
		s.say(s.admin, "itemset takeoff uniform @guest", "3 of 3 done")
		s.wearsTheirOwn()
		s.say(s.admin, "itemset takeoff @guest uniform", "wears nothing that I put on")
		s.say(s.guest, "outfit release")
		s.wearsTheirOwn()
		if strings.Contains(strings.ToLower(s.log()), "marmot") {
			t.Errorf("the log holds private text:\n%s", s.log())
		}
	}
}

func TestNoCrashLosesWhatASetReplaced(t *testing.T) {
	for _, verb := range []string{"apply", "takeoff"} {
		for n, crashed := 1, true; crashed; n++ {
			s := newUniformScene(t)
			if verb == "takeoff" {
				s.say(s.admin, "itemset apply @guest uniform", "3 of 3 done")
			}
			s.CrashAfter(n)
			s.send(s.admin, "itemset "+verb+" @guest uniform")
			s.Wait(10 * time.Second)
			s.CrashAfter(0)
			if crashed = !s.Running(); crashed {
				s.Start()
				s.Wait(5 * time.Second)
			}
			s.say(s.admin, "itemset takeoff @guest uniform")
			s.wearsTheirOwn()
			if t.Failed() {
				t.Fatalf("after a crash at commit %d of %s", n, verb)
			}
		}
	}
}

func TestTakingASetOffLeavesAloneWhatHasChanged(t *testing.T) {
	s := newUniformScene(t)
	s.say(s.admin, "itemset apply @guest uniform", "3 of 3 done")
	s.do(s.guest.Wear(item("Shoes", "Shoes2", "")))
	s.say(s.guest, "outfit deny")
	s.say(s.admin, "itemset takeoff @guest uniform", "does not allow")
	s.allow()
	s.say(s.admin, "itemset takeoff @guest uniform", "2 of 3 done", "Refused [changed_since]: restore Shoes")
	s.wears("Band1", "Shoes2")
}

func TestSetsComeOffLayerByLayer(t *testing.T) {
	s := newUniformScene(t)
	s.do(s.admin.Wear(item("Hat", "NurseCap", "")))
	s.do(s.admin.TakeOff("Shoes"))
	s.say(s.admin, "itemset save nurse Hat Shoes", "2 pieces")
	s.say(s.admin, "itemset apply @guest uniform", "3 of 3 done")
	s.say(s.admin, "itemset apply @guest nurse", "2 of 2 done")
	s.wears("NurseCap", "LabCoat")
	s.say(s.admin, "itemset takeoff @guest nurse", "2 of 2 done")
	s.wears("Beret1", "LabCoat", "Sneakers1")
	s.say(s.admin, "itemset takeoff @guest uniform", "3 of 3 done")
	s.wearsTheirOwn()
}

func TestWhatASetReplacedComesBackAfterARelease(t *testing.T) {
	s := newUniformScene(t)
	s.say(s.admin, "itemset apply @guest uniform", "3 of 3 done")
	s.say(s.guest, "outfit release", "3 of 3 done")
	s.wears()
	s.say(s.admin, "itemset takeoff @guest uniform", "2 of 2 done")
	s.wearsTheirOwn()
}

func TestTakingASetOffEndsItsPuttingOn(t *testing.T) {
	s := newTenScene(t)
	s.do(s.guest.Wear(item("Hat", "Band1", "")))
	s.send(s.admin, "itemset apply @guest ten")
	s.awaitWrite()
	s.say(s.admin, "itemset takeoff @guest ten", "off ")
	s.wears("Band1")
}

func TestRemoveWithAMemberDeletesNothing(t *testing.T) {
	s := newUniformScene(t)
	for _, line := range []string{"itemset remove @guest uniform", "itemset remove uniform Bo"} {
		s.say(s.admin, line, "Nothing was deleted", "itemset takeoff")
	}
	s.say(s.admin, "itemset show uniform", "3 pieces")
}

func TestTakingASetOffLeavesWhatTheyHaveHungOnIt(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.allow()
	s.do(s.admin.Wear(item("ItemNeck", "LeatherCollar", ""), item("ItemNeckAccessories", "CollarBell", "")))
	s.say(s.admin, "itemset save both itemneck itemneckaccessories", "2 pieces")
	s.say(s.admin, "itemset apply @guest both", "2 of 2 done")
	s.say(s.admin, "itemset takeoff @guest both", "2 of 2 done")
	s.wears()

	s.say(s.admin, "itemset save plain itemneck", "1 piece")
	s.say(s.admin, "itemset apply @guest plain")
	s.Wait(5 * time.Second)
	s.do(s.guest.Wear(item("ItemNeckAccessories", "CollarBell", "#aa5500")))
	s.say(s.admin, "itemset takeoff @guest plain", "CollarBell would come off too")
	s.wears("LeatherCollar", "CollarBell")
}

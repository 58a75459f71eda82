package outfits_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc/bcsim"
)

var (
	tenGroups = strings.Fields("Hat Cloth ClothLower Socks Shoes Gloves Glasses Necklace ClothOuter Bracelet")
	tenAssets = strings.Fields("Beret1 CustomTShirt Jeans1 Socks1 Sneakers1 Gloves1 Glasses1 Necklace1 LabCoat Wristband")
)

// newTenScene has a guest who allows changes, and the set "ten".
func newTenScene(t *testing.T) *scene {
	s := newScene(t, actortest.Options{})
	s.allow()
	for i, group := range tenGroups {
		s.do(s.admin.Wear(item(group, tenAssets[i], "")))
	}
	s.say(s.admin, "itemset save ten "+strings.Join(tenGroups, " "), "10 pieces")
	return s
}

func TestTenPiecesAreOnInThreeSecondsAndReportedInFive(t *testing.T) {
	s := newTenScene(t)
	s.send(s.admin, "itemset apply @guest ten")
	s.Wait(3 * time.Second)
	s.wears(tenAssets...)
	s.Wait(2 * time.Second)
	s.Hears(s.admin.Number(), "10 of 10 done")
	for i := range 10 {
		if piece := fmt.Sprintf("piece %d of 10", i+1); !strings.Contains(s.log(), piece) {
			t.Errorf("%s is no action of its own", piece)
		}
	}
	if s.writes() != 10 {
		t.Errorf("%d writes, want 10", s.writes())
	}
}

// However late a client objects, and to whichever piece, the report is what the guest wears.
func TestEachPieceIsReportedAsItEnds(t *testing.T) {
	for _, delay := range []int{25, 240, 260, 700, 1500} {
		for _, nth := range []int{0, 4, 9} {
			t.Run(fmt.Sprintf("piece %d after %d ms", nth+1, delay), func(t *testing.T) {
				s := newTenScene(t)
				s.send(s.admin, "itemset apply @guest ten")
				if nth > 0 {
					s.Until(time.Minute, func() bool { _, on := s.guest.Wearing(tenGroups[nth-1]); return on })
				}
				s.guest.Behave(bcsim.Behaviour{Reverts: true, CorrectionDelay: time.Duration(delay) * time.Millisecond})
				s.Until(time.Minute, func() bool { return s.writes() > nth })
				s.Wait(time.Duration(delay+5) * time.Millisecond)
				s.guest.Behave(bcsim.Behaviour{})
				s.Wait(20 * time.Second)

				report := s.Hears(s.admin.Number(), "Taken back: add "+tenGroups[nth]+" ")
				for _, group := range tenGroups {
					if _, on := s.guest.Wearing(group); on != strings.Contains(report, "Done: add "+group+" ") {
						t.Errorf("%s is worn: %v, but the report is\n%s", group, on, report)
					}
				}
				if s.writes() != 10 {
					t.Errorf("%d writes, want 10", s.writes())
				}
			})
		}
	}
}

func TestWhatAMemberTakesOffDuringASetIsNotSentAgain(t *testing.T) {
	s := newTenScene(t)
	s.send(s.admin, "itemset apply @guest ten")
	s.Until(time.Minute, func() bool { _, on := s.guest.Wearing("Socks"); return on })
	s.guest.TakeOff("Hat")
	s.Wait(100 * time.Millisecond)
	before := len(s.Sent())
	s.hears(s.admin, "9 of 10 done", "1. Taken back: add Hat Beret1")
	s.wears(tenAssets[1:]...)
	for _, p := range s.Sent()[before:] {
		if gjson.GetBytes(p.Payload, `Appearance.#(Group=="Hat")`).Exists() {
			t.Errorf("the hat was sent again: %s", p)
		}
	}
}

func TestFiveChangesAreOneNotice(t *testing.T) {
	s := newTenScene(t)
	notices := func() int {
		return len(slices.DeleteFunc(s.Replies(s.guest.Number()), func(r string) bool { return !strings.Contains(r, "had me change your outfit") }))
	}
	for i, group := range tenGroups[:5] {
		s.send(s.admin, "outfit add @guest "+group+" "+tenAssets[i])
	}
	s.Wait(2 * time.Minute)
	s.wears(tenAssets[:5]...)
	if n := notices(); n != 1 {
		t.Errorf("%d notices of five changes", n)
	}
	s.say(s.admin, "outfit remove @guest Hat", "Done")
	if n := notices(); n != 1 {
		t.Errorf("%d notices of a later change", n)
	}
}

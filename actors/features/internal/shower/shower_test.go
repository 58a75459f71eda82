package shower_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/shower"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

var (
	inside, outside = grid.Point{X: 30, Y: 30}, grid.Point{X: 29, Y: 30}

	beret = bc.Item{
		Group: "Hat", Name: "Beret1", Color: json.RawMessage(`["#112233","Default"]`), Difficulty: 2,
		Property: json.RawMessage(`{"OverridePriority":7,"ModKey":{"a":[1]}}`),
		Craft:    json.RawMessage(`{"Name":"Sunday best","Description":"Knitted by moonlight","MemberNumber":77,"Private":true}`),
		Raw:      json.RawMessage(`{"Extra":"kept"}`),
	}
	clothes = []string{"Cloth", "ClothLower", "Socks", "Shoes", "Hat"}
)

// A bath is a simulated room with a shower, a far-off admin, and a dressed guest beside it.
type bath struct {
	*testing.T
	tn           *actortest.Town
	key          *events.Key
	server       *bcsim.Server
	admin, guest *bcsim.Player
	dressed      map[string]string
}

func newKey(t *testing.T) *events.Key {
	key, err := events.ParseKey(events.NewKeyText())
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func newBath(t *testing.T) *bath {
	b := &bath{T: t, key: newKey(t)}
	var player func(name string) *bcsim.Player
	b.tn = actortest.New(t, actortest.Options{
		Admins:    []bc.MemberNumber{2},
		Configure: func(cfg *actors.Config) { cfg.Key = b.key },
		Dialer: func(c socket.Clock) socket.Dialer {
			server := bcsim.NewServer(bcsim.Options{Clock: c})
			if _, err := server.AddAccount(actortest.Account, actortest.Password); err != nil {
				t.Fatal(err)
			}
			b.server = server
			player = func(name string) *bcsim.Player {
				p := bcsim.NewPlayer(server.Dialer("http://localhost"), bcsim.PlayerConfig{Name: name, Clock: c})
				p.Register()
				b.must(p.Join(actortest.Room))
				return p
			}
			return server.Dialer("http://localhost")
		},
	})
	b.tn.Wait(2 * time.Second)
	b.admin, b.guest = player("Admin"), player("Guest")
	b.admin.Place(grid.Point{X: 1, Y: 1})
	b.guest.Wear(append(bcsim.Everyday(), beret)...)
	b.must(b.guest.Place(outside))
	b.say(b.admin, "location add stall xy:30,30", "Added")
	b.say(b.admin, "shower add stall", "now a shower")
	b.say(b.guest, "outfit allow", "")
	b.dressed = b.outfit()
	return b
}

func (b *bath) must(c *bcsim.Call) {
	b.Helper()
	b.tn.Wait(time.Second)
	if c.Err() != nil {
		b.Fatal(c.Err())
	}
}

// say types a command, and wants a reply that contains want.
func (b *bath) say(p *bcsim.Player, line, want string) {
	b.Helper()
	b.tn.Replies(p.Number())
	b.must(p.Type("/bot " + line))
	b.tn.Hears(p.Number(), want)
}

// outfit returns what the guest really wears, with each item's keys sorted.
func (b *bath) outfit() map[string]string {
	worn := map[string]string{}
	for _, item := range b.guest.Outfit() {
		var v any
		if err := json.Unmarshal(item.Raw, &v); err != nil {
			b.Fatal(err)
		}
		worn[item.Group] = fmt.Sprint(v)
	}
	return worn
}

func (b *bath) wears(group string) bool { _, ok := b.guest.Wearing(group); return ok }

// enterUntilOff steps in, and waits until group is empty.
func (b *bath) enterUntilOff(group string) {
	b.Helper()
	b.guest.Place(inside)
	if !b.tn.Until(time.Minute, func() bool { return !b.wears(group) }) {
		b.Fatalf("%s never came off; the guest saw %v", group, b.guest.Seen())
	}
}

func (b *bath) owed() int {
	return len(actortest.Recorded[shower.Kept](b.tn)) - len(actortest.Recorded[shower.Settled](b.tn))
}

// wantDressed lets a minute pass, and wants the outfit exact and so many garments owed.
func (b *bath) wantDressed(owed int) {
	b.Helper()
	b.tn.Wait(time.Minute)
	if !maps.Equal(b.outfit(), b.dressed) || b.owed() != owed {
		b.Fatalf("%d owed, want %d; wearing\n%v\nwant\n%v\nseen: %v", b.owed(), owed, b.outfit(), b.dressed, b.guest.Seen())
	}
}

func (b *bath) wantSeen(p *bcsim.Player, text string, times int) {
	b.Helper()
	if all := fmt.Sprint(p.Seen()); strings.Count(all, text) != times {
		b.Errorf("want %q %d times in %s", text, times, all)
	}
}

func (b *bath) writes() (n int) {
	for _, s := range b.tn.Sent() {
		if s.Event == "ChatRoomCharacterUpdate" {
			n++
		}
	}
	return n
}

func TestShowerPutsEverythingBackExactly(t *testing.T) {
	for _, minimises := range []bool{false, true} {
		b := newBath(t)
		b.guest.Behave(bcsim.Behaviour{Minimises: minimises})
		b.say(b.admin, "shower song remove all", "Removed")
		b.say(b.admin, "shower song add “Rain on a tin roof”", "song 1")
		b.guest.Wear()
		b.must(b.guest.SetPose("Kneel"))
		b.enterUntilOff("Hat")
		if slices.ContainsFunc(clothes, b.wears) || !b.wears("Eyes") {
			t.Errorf("in the shower, wearing %v", b.outfit())
		}
		b.wantDressed(0)
		for _, text := range []string{"steam rises around Guest", "Guest sings: ♪ Rain on a tin roof ♪", "towel"} {
			b.wantSeen(b.admin, text, 1)
		}
		b.wantSeen(b.guest, "You have your clothes back", 1)
		if pose := b.guest.Pose(); !slices.Equal(pose, []string{"Kneel"}) {
			t.Errorf("the pose is %v", pose)
		}
	}
}

func TestLogKeepsGarmentsSealed(t *testing.T) {
	b := newBath(t)
	b.enterUntilOff("Hat")
	b.wantDressed(0)
	for _, e := range b.tn.Events() {
		data, _ := json.Marshal(e)
		for _, secret := range []string{"Sunday", "moonlight", "#112233", "ModKey", "Beret1"} {
			if strings.Contains(string(data), secret) && (secret != "Beret1" || !strings.HasPrefix(e.Type, "action.")) {
				t.Errorf("%s is readable in %s", secret, data)
			}
		}
	}
}

func TestWhatCannotGoBackStaysOn(t *testing.T) {
	b := newBath(t)
	b.guest.BlockItem("Socks", "Socks1")
	b.must(b.guest.Wear(bc.Item{Group: "Necklace", Name: "ModBeads"}, bc.Item{Group: "TailStraps", Name: "TailStrap"}))
	b.dressed = b.outfit()
	b.enterUntilOff("Hat")
	if !b.wears("Socks") || !b.wears("Necklace") || !b.wears("TailStraps") {
		t.Errorf("in the shower, wearing %v", b.outfit())
	}
	b.wantDressed(0)
}

func TestPermissionIsTheServersToGive(t *testing.T) {
	b := newBath(t)
	b.must(b.guest.SetPermission(3))
	b.must(b.guest.Place(inside))
	b.wantDressed(0)
	b.wantSeen(b.guest, "keeps me out", 1)
	if b.writes() != 0 {
		t.Error("the outfit was changed")
	}
	b.guest.Place(outside)
	b.tn.Stop()
	b.must(b.guest.Send("AccountUpdate", map[string]any{"WhiteList": []int{1}}))
	b.tn.Start()
	b.tn.Wait(5 * time.Second)
	b.enterUntilOff("Hat")
	b.wantDressed(0)
}

func TestNoConsentGetsOneHint(t *testing.T) {
	b := newBath(t)
	b.say(b.guest, "outfit deny", "")
	for range 2 {
		b.must(b.guest.Place(inside))
		b.must(b.guest.Place(outside))
		b.tn.Crash()
		b.tn.Start()
		b.tn.Wait(5 * time.Second)
	}
	b.wantSeen(b.guest, "This is a shower", 1)
	if b.writes() != 0 {
		t.Error("the outfit was changed")
	}
}

func TestOnlyAnArrivalStartsAShower(t *testing.T) {
	b := newBath(t)
	b.say(b.admin, "location edit stall xy:29,30", "Changed")
	b.server.Cut(1)
	b.tn.Wait(10 * time.Second)
	b.tn.Crash()
	b.tn.Start()
	b.wantDressed(0)
	if b.writes() != 0 {
		t.Error("the outfit was changed")
	}
}

func TestClothesComeBackAfterInterruptions(t *testing.T) {
	for name, interrupt := range map[string]func(*bath){
		"stepping out":  func(b *bath) { b.guest.Place(outside) },
		"out and in":    func(b *bath) { b.must(b.guest.Place(outside)); b.guest.Place(inside) },
		"leaving":       func(b *bath) { b.guest.Leave(); b.tn.Wait(time.Hour); b.guest.Join(actortest.Room) },
		"new login":     func(b *bath) { b.guest.Reconnect() },
		"kill":          func(b *bath) { b.tn.Crash(); b.tn.Start() },
		"stop":          func(b *bath) { b.tn.Stop(); b.tn.Start() },
		"disconnect":    func(b *bath) { b.server.Cut(1) },
		"panic":         func(b *bath) { b.tn.Panic("feature/plaza/shower") },
		"member panic":  func(b *bath) { b.tn.Panic("member/plaza/3"); b.tn.Wait(2 * time.Minute) },
		"asking":        func(b *bath) { b.guest.Type("/bot shower clothes") },
		"unmarking":     func(b *bath) { b.admin.Type("/bot shower remove stall") },
		"disabling one": func(b *bath) { b.admin.Type("/bot shower disable stall") },
		"disabling":     func(b *bath) { b.admin.Type("/bot feature disable shower") },
		"off and on":    func(b *bath) { b.admin.Type("/bot feature disable shower"); b.admin.Type("/bot feature enable shower") },
		"off, away, and killed": func(b *bath) {
			b.guest.Leave()
			b.say(b.admin, "feature disable shower", "is off")
			b.tn.Crash()
			b.tn.Start()
			b.tn.Wait(time.Minute)
			b.guest.Join(actortest.Room)
		},
	} {
		for _, group := range []string{"ClothLower", "Hat"} {
			t.Run(name+" at "+group, func(t *testing.T) {
				b := newBath(t)
				b.enterUntilOff(group)
				interrupt(b)
				b.wantDressed(0)
				if began, ended := actortest.Recorded[shower.Began](b.tn), actortest.Recorded[shower.Ended](b.tn); len(began) != len(ended) {
					t.Errorf("began %v, ended %v", began, ended)
				}
			})
		}
	}
}

func TestCrashAfterEveryCommitLosesNothing(t *testing.T) {
	stride := testsize.Pick(3, 1) // the garments repeat one pattern of commits
	for n := 1; ; n += stride {
		b := newBath(t)
		b.tn.CrashAfter(n)
		b.guest.Place(inside)
		b.tn.Wait(45 * time.Second)
		if b.tn.Running() {
			b.tn.CrashAfter(0)
			b.wantDressed(0)
			if n < 4*len(clothes) {
				t.Errorf("a shower took only %d commits", n)
			}
			t.Logf("crashed after %d commits, %d apart", (n-1)/stride, stride)
			return
		}
		b.tn.Start()
		b.wantDressed(0)
	}
}

func TestOwnChangesAreLeftAlone(t *testing.T) {
	b := newBath(t)
	b.enterUntilOff("ClothLower")
	b.guest.TakeOff("Socks")
	b.must(b.guest.Wear(bc.Item{Group: "Cloth", Name: "StudentOutfit1"}, bc.Item{Group: "Shoes", Name: "Shoes1"}))
	original := b.dressed["Cloth"]
	for _, group := range []string{"Cloth", "Shoes"} {
		b.dressed[group] = b.outfit()[group]
	}
	delete(b.dressed, "Socks")
	b.wantDressed(1)
	b.wantSeen(b.guest, "Cloth: you put on something else", 1)

	b.must(b.guest.TakeOff("Cloth"))
	delete(b.dressed, "Cloth")
	b.wantDressed(1)
	b.say(b.guest, "shower clothes", "putting")
	b.dressed["Cloth"] = original
	b.wantDressed(0)
}

func TestDenyStopsAtOnceAndLosesNothing(t *testing.T) {
	for _, way := range []string{"shower clothes", "outfit allow"} {
		b := newBath(t)
		b.enterUntilOff("ClothLower")
		b.say(b.guest, "outfit deny", "Type /bot shower clothes")
		b.tn.Wait(time.Minute)
		if b.writes() != 2 || b.owed() != 2 {
			t.Errorf("%d writes and %d owed, want 2 of each", b.writes(), b.owed())
		}
		b.wantSeen(b.admin, "steam", 0)
		b.say(b.guest, way, "")
		b.wantDressed(0)
	}
}

func TestWhatIsRefusedIsKeptAndNotRetried(t *testing.T) {
	for name, c := range map[string]struct {
		spoil, mend func(*bath)
		owed        int
		report      string
	}{
		"blocked": {
			func(b *bath) { b.guest.BlockItem("Hat", "Beret1") },
			func(b *bath) { b.guest.UnblockItem("Hat", "Beret1") }, 1, "Hat: I could not put it on",
		},
		"shut out": {
			func(b *bath) { b.guest.SetPermission(5) },
			func(b *bath) { b.guest.SetPermission(2) }, 5, "Hat: I could not put it on",
		},
		"taken back": {
			func(b *bath) { b.guest.Behave(bcsim.Behaviour{Reverts: true}) },
			func(b *bath) { b.guest.Behave(bcsim.Behaviour{}) }, 5, "Hat: your client took it off again",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBath(t)
			b.enterUntilOff("Hat")
			c.spoil(b)
			b.tn.Wait(time.Minute)
			writes := b.writes()
			b.tn.Crash()
			b.tn.Start()
			b.tn.Wait(time.Minute)
			if b.writes() != writes || b.owed() != c.owed {
				t.Errorf("%d more writes, and %d owed", b.writes()-writes, b.owed())
			}
			b.wantSeen(b.guest, c.report, 1)
			b.say(b.admin, "shower owed", fmt.Sprintf("Guest #3: %d since", c.owed))
			c.mend(b)
			b.say(b.guest, "shower clothes", "putting")
			b.wantDressed(0)
		})
	}
}

func TestAnotherKeyKeepsTheCopies(t *testing.T) {
	b := newBath(t)
	b.enterUntilOff("Hat")
	for _, key := range []*events.Key{newKey(t), b.key} {
		b.tn.Crash()
		b.key = key
		b.tn.Start()
		b.tn.Wait(10 * time.Second)
	}
	b.wantSeen(b.guest, "Hat: I can't open my copy", 1)
	b.say(b.guest, "shower clothes", "putting")
	b.wantDressed(0)
}

func TestOwedClothesAreBounded(t *testing.T) {
	b := newBath(t)
	for range 14 {
		b.guest.Place(inside)
		b.tn.Wait(13 * time.Second)
		b.guest.SetPermission(5)
		b.must(b.guest.Place(outside))
		b.guest.SetPermission(2)
		b.must(b.guest.Wear(append(bcsim.Everyday(), beret)...))
	}
	b.wantDressed(64)
	b.wantSeen(b.guest, "no space", 2)
	b.say(b.guest, "shower forget @2", "Only a room admin")
	b.say(b.guest, "shower forget", "forgotten: 64")
	b.wantDressed(0)
}

func TestSettings(t *testing.T) {
	b := newBath(t)
	for _, c := range [][2]string{
		{"shower add nowhere", "Not found"},
		{"shower add key:stall", "already"},
		{"shower remove nowhere", "no shower has the key"},
		{"shower set", "The setting is missing"},
		{"shower set time 1h", "2 to 120"},
		{"shower set TIME:4", "Set"},
		{"shower set water", "The value is missing"},
		{`shower set water ""`, "1 to 200"},
		{"shower set soap bubbly", "time, water, sing, towel"},
		{"shower set water {nmae} drips", "placeholders"},
		{"shower set sing la la", "needs {song}"},
		{"shower set water It's raining on {name}.", "Set"},
		{"shower set towel Dry.", "Set"},
		{"shower set towel Default", "Set"},
		{"shower song add " + strings.Repeat("a", 201), "1 to 200"},
		{"shower song remove 9", "Give the number"},
		{"shower song remove 1", "kettle"},
		{"shower song reset", "built-in"},
		{"shower song list", "1. Oh, the kettle"},
		{"shower song remove all", "Removed"},
	} {
		b.tn.Wait(3 * time.Second)
		b.say(b.admin, c[0], c[1])
	}
	b.say(b.guest, "shower set time 5", "Only a room admin")
	b.tn.Crash()
	b.tn.Start()
	b.tn.Wait(5 * time.Second)
	b.say(b.admin, "shower show", "time: 4s")
	b.enterUntilOff("Hat")
	b.wantDressed(0)
	for text, times := range map[string]int{"It's raining on Guest.": 1, "sings": 0, "for a towel": 1} {
		b.wantSeen(b.guest, text, times)
	}
}

func TestReleaseDuringAShowerStillKnowsOurGarment(t *testing.T) {
	b := newBath(t)
	b.say(b.admin, fmt.Sprintf("outfit add @%d Hat Band1", int(b.guest.Number())), "")
	b.tn.Wait(5 * time.Second)
	b.enterUntilOff("Hat")
	b.say(b.guest, "outfit release", "")
	b.tn.Wait(time.Minute)
	if !b.wears("Hat") {
		t.Fatal("the shower did not return the hat")
	}
	b.say(b.guest, "outfit release", "")
	b.tn.Wait(time.Minute)
	if b.wears("Hat") {
		t.Error("a release left on the hat that the bot had put on")
	}
}

func TestADisabledShowerDoesNothing(t *testing.T) {
	b := newBath(t)
	b.say(b.admin, "shower disable stall", "now disabled")
	b.tn.Crash()
	b.tn.Start()
	b.tn.Wait(5 * time.Second)
	b.must(b.guest.Place(outside))
	b.must(b.guest.Place(inside))
	b.wantDressed(0)
	if b.writes() != 0 {
		t.Error("the outfit was changed")
	}
	b.say(b.admin, "shower enable stall", "now enabled")
	b.must(b.guest.Place(outside))
	b.enterUntilOff("Hat")
}

func TestChangesCanBeUndone(t *testing.T) {
	b := newBath(t)
	for _, c := range [][2]string{
		{"shower set time 20s", "Set"},
		{"shower song remove all", "Removed"},
		{"shower remove stall", "Removed"},
		{"undo", "added shower stall"},
		{"shower show", "Showers: stall.\ntime: 20s"},
		{"shower song list", "no songs"},
		{"undo", "removed shower songs"},
		{"undo", "removed shower settings"},
		{"shower show", "time: 10s"},
		{"shower song list", "1. Oh, the kettle"},
	} {
		b.tn.Wait(3 * time.Second)
		b.say(b.admin, c[0], c[1])
	}
}

func TestAWorldFileSetsShowersUp(t *testing.T) {
	b := newBath(t)
	apply := func(file string) error {
		_, err := b.tn.Actors().Do(t.Context(), actors.Request{
			Room: actortest.Room, Command: "world apply", Args: map[string]any{"world": json.RawMessage(file)}, Wait: time.Minute,
		})
		return err
	}
	for file, want := range map[string]string{
		`{"showers":[{"key":"nowhere"}]}`:          "no location has the key",
		`{"shower_settings":{"seconds":500}}`:      "2 to 120",
		`{"shower_settings":{"towel":"{song}"}}`:   "placeholders",
		`{"shower_songs":{"songs":["La"," La "]}}`: "on the list already",
	} {
		if err := apply(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
	if err := apply(`{"shower_settings":{"water":"Rain on {name}."},"shower_songs":{"songs":["Tra la"]}}`); err != nil {
		t.Fatal(err)
	}
	b.enterUntilOff("Hat")
	b.wantDressed(0)
	b.wantSeen(b.admin, "Rain on Guest.", 1)
	b.wantSeen(b.admin, "♪ Tra la ♪", 1)
}

func TestAShowerInChinese(t *testing.T) {
	b := newBath(t)
	b.must(b.admin.Update(map[string]any{"Language": "CN"}))
	b.enterUntilOff("Hat")
	b.wantDressed(0)
	for _, text := range []string{"温水流下，Guest", "Guest 唱道", "毛巾", "你的衣服已经穿回去了"} {
		b.wantSeen(b.guest, text, 1)
	}
	b.say(b.guest, "取回衣服", "我没有保管你的衣服")
}

package bcsim_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A fitting is a stage whose guest is dressed, and whose host changes that.
type fitting struct {
	*stage
	id string
}

func newFitting(t *testing.T) *fitting {
	f := &fitting{stage: newStage(t, field(grid.Hybrid))}
	f.must(f.guest.Wear(bcsim.Everyday()...))
	var sync struct{ Character struct{ ID string } }
	if err := json.Unmarshal(f.heard[len(f.heard)-1].Payload, &sync); err != nil {
		t.Fatal(err)
	}
	f.id = sync.Character.ID
	return f
}

// put sends a full update with one group replaced, or emptied if item is "".
func (f *fitting) put(group, item string) {
	list := []json.RawMessage{}
	for _, worn := range f.server.Outfit(f.guest.Number()) {
		if worn.Group != group {
			list = append(list, worn.Raw)
		}
	}
	if item != "" {
		list = append(list, json.RawMessage(fmt.Sprintf(`{"Group":%q,%s}`, group, item)))
	}
	f.heard = nil
	f.must(f.host.Send("ChatRoomCharacterUpdate", map[string]any{"ID": f.id, "Appearance": list}))
}

// sources names who caused each full update since the last put.
func (f *fitting) sources() string {
	var names []string
	for _, p := range f.heard {
		var sync struct{ SourceMemberNumber bc.MemberNumber }
		if p.Event == "ChatRoomSyncSingle" && json.Unmarshal(p.Payload, &sync) == nil {
			names = append(names, map[bool]string{true: "guest", false: "host"}[sync.SourceMemberNumber == f.guest.Number()])
		}
	}
	return strings.Join(names, " ")
}

func (f *fitting) real(group string) string {
	item, _ := f.guest.Wearing(group)
	return string(item.Raw)
}

func TestClientJudgesFullUpdates(t *testing.T) {
	const cuffs = `"Name":"LeatherCuffs","Property":{"TypeRecord":{"typed":0},`
	block := func(p *bcsim.Player) { p.BlockItem("Hat", "Beret1") }
	for _, c := range []struct {
		name        string
		before      func(*bcsim.Player)
		group, item string
		sources     string
		shows       string // part of the real item; "" for none
	}{
		{"accepted", nil, "Hat", `"Name":"Beret1"`, "host", "Beret1"},
		{"no permission", func(p *bcsim.Player) { p.SetPermission(3) }, "Hat", `"Name":"Beret1"`, "", ""},
		{"blocked", block, "Hat", `"Name":"Beret1"`, "host guest", ""},
		{"limited", func(p *bcsim.Player) { p.LimitItem("Hat", "Beret1") }, "Hat", `"Name":"Beret1"`, "host guest", ""},
		{"blocked comes off", func(p *bcsim.Player) { block(p); p.Wear(bc.Item{Group: "Hat", Name: "Beret1"}) }, "Hat", "", "host", ""},
		{"blocked option", func(p *bcsim.Player) { p.BlockItem("ItemArms", "LeatherCuffs", "typed0") }, "ItemArms", cuffs + `"x":1}`, "host guest", ""},
		{"body", nil, "Eyes", `"Name":"Eyes2"`, "host guest", "Eyes1"},
		{"shared body", func(p *bcsim.Player) { p.ShareBody(true, false) }, "Eyes", `"Name":"Eyes2"`, "host", "Eyes2"},
		{"required", func(p *bcsim.Player) { p.ShareBody(true, false) }, "Eyes", "", "host guest", "Eyes1"},
		{"cosplay", func(p *bcsim.Player) { p.ShareBody(false, true) }, "TailStraps", `"Name":"TailStrap"`, "host guest", ""},
		{"unknown empties silently", nil, "Shoes", `"Name":"Invented"`, "host", ""},
		{"mod item stays", func(p *bcsim.Player) { p.Wear(bc.Item{Group: "Hat", Name: "ModHat"}) }, "Hat", `"Name":"ModHat","Color":"#111111"`, "host", "#111111"},
		{"bad option", nil, "ItemArms", `"Name":"LeatherCuffs","Property":{"TypeRecord":{"typed":99}}`, "host", `"typed":0`},
		{"bad craft", nil, "Hat", `"Name":"Beret1","Craft":{"Name":"Mine","Description":7}`, "host guest", `"Description":""`},
		{"lock without effect", nil, "ItemArms", cuffs + `"LockedBy":"MetalPadlock"}`, "host guest", `"Property":{"TypeRecord"`},
		{"owner lock", nil, "ItemArms", cuffs + `"LockedBy":"OwnerPadlock","Effect":["Lock"]}`, "host guest", ""},
		{"bad password", nil, "ItemArms", cuffs + `"LockedBy":"PasswordPadlock","Password":"a","Effect":["Lock"]}`, "host guest", "UNLOCK"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFitting(t)
			if c.before != nil {
				c.before(f.guest)
				f.clock.Advance(time.Second)
			}
			f.put(c.group, c.item)
			f.clock.Advance(time.Second)
			if got := f.real(c.group); f.sources() != c.sources || !strings.Contains(got, c.shows) || c.shows == "" && got != "" {
				t.Errorf("updates from %q, wearing %s; want %q and %q", f.sources(), got, c.sources, c.shows)
			}
		})
	}
}

func TestHungClientCorrectsLate(t *testing.T) {
	f := newFitting(t)
	f.must(f.guest.BlockItem("Hat", "Beret1"))
	f.guest.Behave(bcsim.Behaviour{Hung: true})
	f.put("Hat", `"Name":"Beret1"`)
	f.clock.Advance(time.Minute)
	if stored := f.server.Outfit(f.guest.Number()); f.sources() != "host" || len(stored) != len(f.guest.Outfit())+1 {
		t.Fatalf("while hung: updates from %q, and %d items stored", f.sources(), len(stored))
	}
	f.guest.Behave(bcsim.Behaviour{CorrectionDelay: time.Second})
	f.clock.Advance(999 * ms)
	early := f.sources()
	f.clock.Advance(ms)
	if early != "host" || f.sources() != "host guest" {
		t.Errorf("updates from %q, then %q", early, f.sources())
	}
}

func TestFullUpdateResetsPose(t *testing.T) {
	f := newFitting(t)
	f.must(f.guest.SetPose("Kneel"))
	held := f.guest.Pose()
	f.put("Shoes", "")
	if len(held) != 1 || len(f.guest.Pose()) != 0 {
		t.Errorf("the pose was %v, then %v", held, f.guest.Pose())
	}
}

func TestItemUpdateIsRelativeAndSavedLater(t *testing.T) {
	f := newFitting(t)
	update := func(group string, fields map[string]any) {
		fields["Target"], fields["Group"] = f.guest.Number(), group
		f.must(f.host.Send("ChatRoomCharacterItemUpdate", fields))
	}
	stored := func() int { return len(f.server.Outfit(f.guest.Number())) - len(bcsim.Everyday()) }
	update("ItemArms", map[string]any{"Name": "LeatherCuffs", "Difficulty": 5})
	if item, _ := f.guest.Wearing("ItemArms"); item.Difficulty != 8 || stored() != 0 {
		t.Errorf("difficulty %d, and %d more items stored", item.Difficulty, stored())
	}
	f.clock.Advance(3 * time.Second)
	if stored() != 1 {
		t.Error("the item was never saved")
	}
	update("ItemAddon", map[string]any{"Name": "CeilingRope"})
	had := f.real("ItemAddon")
	update("ItemArms", map[string]any{})
	if had == "" || f.real("ItemAddon") != "" {
		t.Errorf("the dependent item was %s, then %s", had, f.real("ItemAddon"))
	}
}

func TestTimerIsClampedThenExpires(t *testing.T) {
	f := newFitting(t)
	f.guest.Behave(bcsim.Behaviour{Minimises: true})
	f.put("ItemArms", fmt.Sprintf(`"Name":"LeatherCuffs","Property":{"LockedBy":"TimerPadlock","Effect":["Lock"],"RemoveItem":true,"RemoveTimer":%d}`,
		f.clock.Now().Add(time.Hour).UnixMilli()))
	f.clock.Advance(299 * time.Second)
	stored := f.server.Outfit(f.guest.Number())
	if short := string(stored[len(stored)-1].Property); !strings.Contains(short, "LockedBy") || strings.Contains(short, "Effect") {
		t.Errorf("the correction has %s, want a lock in the short form", short)
	}
	f.clock.Advance(3 * time.Second)
	told := slices.ContainsFunc(f.heard, func(p bc.Packet) bool { return strings.Contains(string(p.Payload), "TimerRelease") })
	if f.real("ItemArms") != "" || !told || f.sources() != "host guest guest" {
		t.Errorf("wearing %s, told %v, updates from %q", f.real("ItemArms"), told, f.sources())
	}
}

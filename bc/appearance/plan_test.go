package appearance_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/bc/internal/wire"
)

const (
	bot, ada = 1, 2

	beret   = `{"Group":"Hat","Name":"Beret1"}`
	coat    = `{"Group":"ClothOuter","Name":"JacketHoodie","Color":["#112233","Default"],"Property":{"TypeRecord":{"h":1,"s":0},"Mod":7},"Craft":{"Name":"Mine","MemberNumber":2,"Private":true},"Extra":1}`
	cuffs   = `{"Group":"ItemArms","Name":"LeatherCuffs"}`
	collar  = `{"Group":"ItemNeck","Name":"LeatherCollar"}`
	leash   = `{"Group":"ItemNeckRestraints","Name":"CollarLeash"}`
	modItem = `{"Group":"Halo","Name":"Glow","Odd":[1]}`
)

var now = time.UnixMilli(1_000_000)

func lockedBy(item string, member int) string {
	return fmt.Sprintf(`%s,"Property":{"LockedBy":"PasswordPadlock","LockMemberNumber":%d,"Password":"TULIP"}}`, item[:len(item)-1], member)
}

// roomWith seats the bot and Ada, whose character has the extra JSON members.
func roomWith(t *testing.T, extra string, items ...string) *bc.Room {
	t.Helper()
	if !strings.Contains(extra, "ItemPermission") {
		extra = strings.TrimSuffix(`"ItemPermission":0,`+extra, ",")
	}
	var c bc.Character
	text := fmt.Sprintf(`{"MemberNumber":2,"ID":"a","ActivePose":["Kneel"],"Appearance":[%s],%s}`, strings.Join(items, ","), extra)
	if err := wire.Decode([]byte(text), &c); err != nil {
		t.Fatal(err)
	}
	return &bc.Room{Self: bot, Settings: bc.Settings{BlockCategory: []string{"SciFi"}}, Members: []*bc.Member{
		{Number: bot, Character: &bc.Character{MemberNumber: bot, ID: "b"}}, {Number: ada, Character: &c},
	}}
}

func add(group, asset string) appearance.Change {
	return appearance.Change{Op: appearance.OpAdd, Group: group, Asset: asset}
}
func remove(group string) appearance.Change {
	return appearance.Change{Op: appearance.OpRemove, Group: group}
}
func lock(l appearance.Lock) appearance.Change {
	return appearance.Change{Op: appearance.OpLock, Group: "ItemArms", Lock: &l}
}

func TestChecks(t *testing.T) {
	hat, metal := add(" hat", "BERET 1"), lock(appearance.Lock{Type: "metal"})
	hood := appearance.Change{Op: appearance.OpAdd, Asset: "JacketHoodie", Group: "ClothOuter", Options: map[string]string{"hood": "1"}}
	for _, c := range []struct {
		name, extra string
		wears       []string
		change      appearance.Change
		want        string
	}{
		{"loose spelling", "", nil, hat, "satisfied"},
		{"typo", "", nil, add("Hat", "Berret1"), "unsupported unknown_asset there is no Hat item \"Berret1\"; did you mean Beret1?"},
		{"blacklist", `"ItemPermission":1,"BlackList":[1]`, nil, hat, "unsatisfied no_permission"},
		{"near in reputation", `"ItemPermission":2,"Reputation":[{"Type":"Dominant","Value":25}]`, nil, hat, "satisfied"},
		{"far in reputation", `"ItemPermission":2,"WhiteList":[],"Reputation":[{"Type":"Dominant","Value":26}]`, nil, hat, "unsatisfied no_permission"},
		{"whitelist", `"ItemPermission":3,"WhiteList":[1]`, nil, hat, "satisfied"},
		{"whitelist unsent", `"ItemPermission":3`, nil, hat, "unknown no_permission"},
		{"lovers only", `"ItemPermission":4,"WhiteList":[1]`, nil, hat, "unsatisfied no_permission"},
		{"lover", `"ItemPermission":4,"Lovership":[{"MemberNumber":1}]`, nil, hat, "satisfied"},
		{"owner", `"ItemPermission":5,"Ownership":{"MemberNumber":1}`, nil, hat, "satisfied"},
		{"blocked", `"BlockItems":{"Hat":{"Beret1":[""]}}`, nil, hat, "unsatisfied item_blocked"},
		{"blocked, old form", `"BlockItems":[{"Group":"Hat","Name":"Beret1"}]`, nil, hat, "unsatisfied item_blocked"},
		{"unreadable list", `"BlockItems":"N4Ig"`, nil, hat, "unknown item_blocked"},
		{"blocked option", `"BlockItems":{"ClothOuter":{"JacketHoodie":["h1"]}}`, nil, hood, "unsatisfied item_blocked"},
		{"other option blocked", `"BlockItems":{"ClothOuter":{"JacketHoodie":["s1"]}}`, nil, hood, "satisfied"},
		{"blocked lock", `"BlockItems":{"ItemMisc":{"MetalPadlock":[""]}}`, []string{cuffs}, metal, "unsatisfied item_blocked"},
		{"limited", `"LimitedItems":{"Hat":{"Beret1":[""]}}`, nil, hat, "unsatisfied item_limited"},
		{"limited to us", `"LimitedItems":{"Hat":{"Beret1":[""]}},"WhiteList":[1]`, nil, hat, "satisfied"},
		{"body", "", nil, add("HairFront", "HairFront1"), "unsatisfied body_protected"},
		{"required", `"OnlineSharedSettings":{"AllowFullWardrobeAccess":true}`, []string{`{"Group":"Eyes","Name":"Eyes1"}`}, remove("Eyes"), "unsatisfied group_required"},
		{"cosplay", `"OnlineSharedSettings":{"BlockBodyCosplay":true}`, nil, add("Wings", "AngelWings"), "unsatisfied cosplay_protected"},
		{"scripted", "", nil, add("ItemNeck", "FuturisticCollar"), "unsupported scripted_asset"},
		{"category", "", nil, add("ItemArms", "FuturisticCuffs"), "unsatisfied category_blocked"},
		{"covered", "", []string{`{"Group":"ItemHands","Name":"PaddedMittens","Property":{"Block":["ItemArms"]}}`}, add("ItemArms", "LeatherCuffs"), "unsatisfied slot_covered"},
		{"prerequisite", "", nil, add("", "CollarLeash"), "unsatisfied prerequisite"},
		{"prerequisite met", "", []string{collar}, add("", "CollarLeash"), "satisfied"},
		{"pose in doubt", "", []string{modItem}, add("ClothOuter", "GhostCloak"), "unknown prerequisite"},
		{"pose ruled out", "", []string{`{"Group":"ItemArms","Name":"LeatherCuffs","Property":{"AllowActivePose":["OverTheHead"]}}`}, add("ClothOuter", "GhostCloak"), "unsatisfied prerequisite"},
		{"their lock", "", []string{lockedBy(cuffs, 9)}, remove("ItemArms"), "unsatisfied item_locked"},
		{"our lock", "", []string{lockedBy(cuffs, bot)}, remove("ItemArms"), "satisfied"},
		{"locked dependent", "", []string{collar, lockedBy(leash, 9)}, remove("ItemNeck"), "unsatisfied item_locked"},
		{"nothing to lock", "", nil, metal, "unsatisfied not_worn"},
		{"lock on a hat", "", []string{beret}, appearance.Change{Op: appearance.OpLock, Group: "Hat", Lock: metal.Lock}, "unsatisfied not_lockable"},
		{"owner's lock", "", []string{cuffs}, lock(appearance.Lock{Type: "OwnerPadlock"}), "unsatisfied relationship_required"},
		{"long timer", "", []string{cuffs}, lock(appearance.Lock{Type: "timer", Seconds: 301}), "unsatisfied invalid_change"},
		{"bad combination", "", []string{cuffs}, lock(appearance.Lock{Type: "combination", Secret: appearance.NewSecret("12")}), "unsatisfied invalid_change"},
		{"bad colour", "", []string{beret}, appearance.Change{Op: appearance.OpRecolor, Group: "Hat", Colors: []string{"teal"}}, "unsatisfied invalid_change"},
		{"bad option", "", []string{coat}, appearance.Change{Op: appearance.OpConfigure, Group: "ClothOuter", Options: map[string]string{"h": "2"}}, "unsatisfied invalid_change"},
		{"restore over another", "", []string{beret}, appearance.Restore(bc.Item{Group: "Hat", Name: "Beret1", Color: []byte(`"#000000"`)}), "unsatisfied slot_occupied"},
	} {
		_, check := appearance.Builtin().Plan(roomWith(t, c.extra, c.wears...), ada, c.change, now)
		if got := fmt.Sprint(check.Status, " ", check.Reason, " ", check.Detail); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestUpdates(t *testing.T) {
	for _, c := range []struct {
		name   string
		wears  []string
		change appearance.Change
		want   string // follows the mod item, which no change touches
	}{
		{"add", nil, appearance.Change{Op: appearance.OpAdd, Asset: "beret1", Colors: []string{"#f00"}}, `,{"Group":"Hat","Name":"Beret1","Color":"#ff0000"}`},
		{"dependents", []string{collar, beret, leash}, remove("itemneck"), "," + beret},
		{
			"one module", []string{`{"Group":"ClothOuter","Name":"JacketHoodie","Property":{"Mod":7,"TypeRecord":{"h":1}}}`},
			appearance.Change{Op: appearance.OpConfigure, Group: "ClothOuter", Options: map[string]string{"Sleeve": "s1"}},
			`,{"Group":"ClothOuter","Name":"JacketHoodie","Property":{"Mod":7,"TypeRecord":{"h":1,"s":1}}}`,
		},
		{
			"a new lock leaves nothing of the old", []string{lockedBy(collar, bot)},
			appearance.Change{Op: appearance.OpLock, Group: "ItemNeck", Lock: &appearance.Lock{Type: "Timer", Seconds: 60, RemoveItem: true}},
			`,{"Group":"ItemNeck","Name":"LeatherCollar","Property":{"Effect":["Lock"],"LockMemberNumber":1,"LockedBy":"TimerPadlock","RemoveItem":true,"RemoveTimer":1060000}}`,
		},
	} {
		room := roomWith(t, "", append([]string{modItem}, c.wears...)...)
		p, check := appearance.Builtin().Plan(room, ada, c.change, now)
		got, _ := wire.Encode(p.Update)
		if want := `{"ID":"a","Appearance":[` + modItem + c.want + `],"ActivePose":["Kneel"]}`; string(got) != want {
			t.Errorf("%s (%v):\n got %s\nwant %s", c.name, check, got, want)
		}
		wearer := room.Member(ada).Character
		if p.Already || p.Shows(wearer) {
			t.Errorf("%s shows before it is made", c.name)
		}
		wearer.Appearance = p.Update.Appearance
		if again, _ := appearance.Builtin().Plan(room, ada, c.change, now); !p.Shows(wearer) || !again.Already {
			t.Errorf("%s doesn't show once it is made", c.name)
		}
	}
}

func TestShowsReadsTheMinimisedForm(t *testing.T) {
	c := add("ItemArms", "LeatherCuffs")
	c.Options, c.Colors, c.Lock = map[string]string{"": "0"}, []string{"default"}, &appearance.Lock{Type: "Metal"}
	p, check := appearance.Builtin().Plan(roomWith(t, ""), ada, c, now)
	for property, want := range map[string]bool{
		`{"LockedBy":"MetalPadlock","LockMemberNumber":1}`:                          true,
		`{"LockedBy":"MetalPadlock","LockMemberNumber":1,"TypeRecord":{"typed":1}}`: false,
		`{"Effect":["Lock"]}`: false,
	} {
		room := roomWith(t, "", `{"Group":"ItemArms","Name":"LeatherCuffs","Property":`+property+`}`)
		if got := p.Shows(room.Member(ada).Character); got != want {
			t.Errorf("%s: got %v (%v)", property, got, check)
		}
	}
}

func TestOrder(t *testing.T) {
	bell, neck, hood := add("ItemNeckAccessories", "CollarBell"), add("ItemNeck", "LeatherCollar"), add("ItemHood", "LeatherHoodSealed")
	for name, c := range map[string]struct {
		worn    []string
		changes []appearance.Change
		want    string
	}{
		"unrelated":            {nil, []appearance.Change{add("Hat", "Beret1"), neck, add("Shoes", "Sneakers1")}, "[0 1 2]"},
		"needed and covered":   {nil, []appearance.Change{hood, bell, neck}, "[2 0 1]"},
		"worn already":         {[]string{collar}, []appearance.Change{bell, neck}, "[0 1]"},
		"never possible":       {nil, []appearance.Change{bell, add("Hat", "NoSuchHat"), add("Shoes", "Sneakers1")}, "[1 2 0]"},
		"uncovered by another": {[]string{`{"Group":"ItemHood","Name":"LeatherHoodSealed"}`}, []appearance.Change{neck, remove("ItemHood")}, "[1 0]"},
		"comes off with another": {
			[]string{cuffs, `{"Group":"ItemTorso","Name":"LeatherHarness"}`}, []appearance.Change{add("ItemAddon", "CeilingRope"), remove("ItemArms")}, "[1 0]",
		},
	} {
		if got := fmt.Sprint(appearance.Builtin().Order(roomWith(t, "", c.worn...), ada, c.changes)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAPropertyCannotCarryALock(t *testing.T) {
	c := add("ItemArms", "LeatherCuffs")
	c.Property = map[string]any{"LockedBy": "OwnerPadlock"}
	if _, check := appearance.Builtin().Plan(roomWith(t, ""), ada, c, now); check.Reason != appearance.ReasonInvalid {
		t.Errorf("got %v", check)
	}
}

func TestClothesComeBackExactly(t *testing.T) {
	room := roomWith(t, `"BlockItems":{"Hat":{"Beret1":[""]}}`, coat, beret, cuffs, modItem, `{"Group":"Wings","Name":"AngelWings"}`)
	clothes := appearance.Builtin().Removable(room, ada)
	if len(clothes) != 1 {
		t.Fatalf("%d garments are removable, want only the coat", len(clothes))
	}
	stored, _ := json.Marshal(appearance.Restore(clothes[0]))
	var c appearance.Change
	if err := json.Unmarshal(stored, &c); err != nil {
		t.Fatal(err)
	}
	p, check := appearance.Builtin().Plan(roomWith(t, ""), ada, c, now)
	if got, _ := wire.Encode(p.Update.Appearance); string(got) != "["+coat+"]" {
		t.Errorf("got %s (%v)", got, check)
	}
}

func TestSecretsStayOut(t *testing.T) {
	room := roomWith(t, "", lockedBy(cuffs, bot))
	item, _ := room.Member(ada).Character.Item("ItemArms")
	captured, check := appearance.Builtin().Capture(item)
	c := lock(appearance.Lock{Type: "password", Secret: appearance.NewSecret("tulip")})
	p, planned := appearance.Builtin().Plan(room, ada, c, now)
	if !check.OK() || !p.Already {
		t.Fatalf("capture: %v; plan: %v", check, planned)
	}
	for _, v := range []any{c, *c.Lock, c.Lock.Secret, captured, appearance.Restore(item)} {
		data, _ := json.Marshal(v)
		if text := fmt.Sprintf("%s %v %+v %#v %+v", data, v, v, v, p); strings.Contains(strings.ToUpper(text), "TULIP") {
			t.Errorf("the password shows in %s", text)
		}
	}
}

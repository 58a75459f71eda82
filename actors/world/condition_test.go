package world_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

func parse(text string) (c world.Condition, err error) {
	err = c.UnmarshalText([]byte(text))
	return c, err
}

func option(text string) (all world.Conditions, err error) {
	err = all.Read(nil, feature.Caller{}, text)
	return all, err
}

// newHall has the admin 1, and the members 2 and 3, of whom 2 is in the location "vault" and the group "vip".
func newHall(t *testing.T) *actortest.Town {
	t.Helper()
	m, err := grid.ParseSketch("@.....\n......\n...L..\n")
	if err != nil {
		t.Fatal(err)
	}
	tn := actortest.New(t, actortest.Options{Admins: []bc.MemberNumber{1}, Map: m})
	tn.Join(1, 1, 1)
	tn.Join(2, 5, 0)
	tn.Join(3, 5, 1)
	for _, line := range []string{"location add vault xy:5,0", "location add attic xy:4,0", "door add gate xy:3,2", "door group vip add @2", "door group staff add @3"} {
		tn.Expect(1, line)
	}
	return tn
}

func TestTextForm(t *testing.T) {
	for typed, want := range map[string]string{
		" ADMIN ":                     "admin",
		"!admin":                      "not admin",
		"Not:group: vip":              "not group:vip",
		"reputation : Dominant ≥ -50": "reputation:Dominant>=-50",
		"credits:>= 010":              "credits>=10",
		"arousal==0":                  "arousal=0",
		"not  wears:Hat / Beret1\r\n": "not wears:Hat/Beret1",
		"expression:Eyes/Closed":      "expression:Eyes/Closed",
		"timer:ItemArms":              "timer:ItemArms",
		"Time: 22.30 – 6":             "time:22:30-06:00",
		"Empty vault":                 "not occupied:vault",
		"!empty:vault":                "occupied:vault",
		"In: vault":                   "in:vault",
		"chance:030%":                 "chance:30",
		"KEY:Gold":                    "key:gold",
		"count:vault ≠ 3":             "count:vault!=3",
		"score >= −2":                 "score>=-2",
		"!time-left<1,000":            `not time-left<"1,000"`,
		"motto != “be  kind”":         `motto!="be kind"`,
		`motto=""`:                    `motto=""`,
		"Lit":                         "Lit",
		"open: gate":                  "open:gate",
	} {
		c, err := parse(typed)
		if again, _ := parse(c.String()); err != nil || c.String() != want || again != c {
			t.Errorf("Parse(%q) = %q, %v; want %q", typed, c, err, want)
		}
	}
	for _, bad := range []string{
		"", "not", "not not admin", "admins:yes", "admin:yes", "admin or owner", "group", "group:", "group:a,b", "pose:Kneel or Hogtied",
		"credits", "credits:10", "credits>1.5", "credits>-1", "credits>99999999999999999999", "arousal>101",
		"in", "chance", "chance:101", "chance:0.5", "key:iron", "key:gold,silver", "count:vault", "count>1",
		"finds<", "finds=>3", "phase=day,night", "phase=day or night", "phase={other}", "member=2",
		"occupied", "open:a,b", "time:0-24", "time:25-3", "reputation>5", "expression:Eyes", "lock:Hat/Beret1", "title:" + strings.Repeat("x", 200),
	} {
		if c, err := parse(bad); err == nil {
			t.Errorf("Parse(%q) = %q", bad, c)
		}
	}
}

func TestDecide(t *testing.T) {
	in := newHall(t).Actors().Definitions(actortest.Room)
	subject := func(c bc.Character) world.Subject {
		return world.Subject{Member: 2, Definitions: in, Room: &bc.Room{Members: []*bc.Member{{Number: 2, Character: &c}}}}
	}
	full := subject(bc.Character{
		Title: "Mistress", ActivePose: []string{"Kneel"}, Reputation: []bc.Reputation{{Type: "Dominant", Value: 50}},
		Ownership: &bc.Bond{MemberNumber: 7}, Lovership: []bc.Bond{{Name: "an offer"}}, ArousalSettings: bc.ArousalSettings{Progress: 30},
		Appearance: []bc.Item{
			{Group: "Hat", Name: "Beret1"},
			{Group: "Eyes", Name: "Eyes1", Property: json.RawMessage(`{"Expression":"Closed"}`)},
			{Group: "ItemArms", Name: "Cuffs", Property: json.RawMessage(`{"LockedBy":"TimerPadlock","RemoveTimer":1800000000000}`)},
			{Group: "ItemFeet", Name: "Cuffs", Property: json.RawMessage(`{"LockedBy":"MetalPadlock"}`)},
		},
	})
	full.Room.Settings.Admin, full.Credits = []bc.MemberNumber{2}, new(int64(10))

	opposite := map[world.Answer]world.Answer{world.Yes: world.No, world.No: world.Yes}
	for _, tc := range []struct {
		subject world.Subject
		want    world.Answer
		texts   string
	}{
		{full, world.Yes, "admin owner group:vip title:mistress pose:kneel reputation:Dominant>=50 reputation:Maid=0 arousal<=30 " +
			"credits>9 expression:eyes/closed wears:Hat wears:hat/beret1 lock lock:ItemFeet timer timer:ItemArms"},
		{full, world.No, "lover group:staff title:Maid pose:Yoked reputation:Dominant>50 arousal<30 credits=11 " +
			"expression:Mouth/Closed wears:Shoes wears:Hat/Band1 lock:Hat timer:ItemFeet"},
		{full, world.Unknown, "wears:Hatt wears:Hat/Berett lock:Arms"},
		{full, world.Unknown, "group:gone occupied:gone open:gone time:1-2"},
		{subject(bc.Character{}), world.No, "admin owner title:Maid pose:Kneel"},
		{subject(bc.Character{}), world.Unknown, "credits>=0 arousal>=0 wears:Hat lock timer expression:Eyes/Closed"},
		{subject(bc.Character{ArousalSettings: bc.ArousalSettings{Raw: []byte(`{"Active":"Inactive"}`)}}), world.Unknown, "arousal=0"},
		{world.Subject{Member: 2}, world.Unknown, "admin owner title:Maid"},
	} {
		for text := range strings.FieldsSeq(tc.texts) {
			c, err := option("if:" + text)
			negated, _ := option("unless:" + text)
			if got, not := c.Decide(tc.subject), negated.Decide(tc.subject); err != nil || got != tc.want || not != opposite[tc.want] {
				t.Errorf("%s is %s, and negated %s; want %s; error %v", text, got, not, tc.want, err)
			}
		}
	}

	for list, want := range map[string]world.Answer{
		`[]`: world.Yes, `["admin","not lover"]`: world.Yes, `["group:gone","lover"]`: world.No,
		`["not group:gone","admin"]`: world.Unknown, `[null]`: world.Unknown,
	} {
		var all world.Conditions
		if err := json.Unmarshal([]byte(list), &all); err != nil || all.Decide(full) != want {
			t.Errorf("%s is %s, %v; want %s", list, all.Decide(full), err, want)
		}
	}
}

func TestHoursWrapAroundMidnight(t *testing.T) {
	night, _ := parse("time:22:30-6")
	day, _ := parse("time:6-22:30")
	for hour := range 24 {
		s := world.Subject{Room: &bc.Room{}, Now: time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC)}
		want := slices.Contains([]int{23, 0, 1, 2, 3, 4, 5}, hour)
		if (night.Decide(s) == world.Yes) != want || (day.Decide(s) == world.Yes) == want {
			t.Errorf("at %d:00 night should be %v", hour, want)
		}
	}
}

func TestHoldForAnyone(t *testing.T) {
	town := newHall(t).Actors()
	s := world.Subject{Room: town.Room(actortest.Room), Definitions: town.Definitions(actortest.Room)}
	balances := map[bc.MemberNumber]events.Balance{3: {Available: 5}}
	for list, want := range map[string]bool{
		`[]`: true, `["occupied:vault"]`: true, `["empty:vault"]`: false, `["empty:attic"]`: true, `["empty:gone"]`: false,
		`["open:gate"]`: false, `["not open:gate"]`: true,
		`["admin"]`: true, `["occupied:vault","admin"]`: false, `["occupied:vault","not admin"]`: true,
		`["group:vip","group:staff"]`: false, `["group:staff","credits>=5"]`: true, `["group:vip","credits>=5"]`: false,
	} {
		var all world.Conditions
		if err := json.Unmarshal([]byte(list), &all); err != nil || all.HoldForAnyone(s, balances) != want {
			t.Errorf("%s should be %v; error %v", list, want, err)
		}
	}
	s.Ours = func(n bc.MemberNumber) bool { return n == 2 }
	if all, _ := option("occupied:vault"); all.HoldForAnyone(s, nil) {
		t.Error("one of the town's own accounts occupies the vault")
	}
}

func TestAConditionThatCanNeverHoldIsRefusedWhenSaved(t *testing.T) {
	tn := newHall(t)
	for typo, want := range map[string]string{"pose:Kneeel": "nothing of the name", "occupied:cellar": "no location has the key"} {
		tn.Expect(1, `rule add hello at:vault whisper:"Hello" if:`+typo, want)
	}
	tn.Expect(1, `rule add hello at:vault whisper:"Hello" if:pose:Kneel if:empty:attic`, "Added")
}

func TestEachFormsExampleIsACondition(t *testing.T) {
	for _, form := range world.ConditionForms() {
		example := strings.TrimSuffix(strings.Fields(form.Usage)[0], ",")
		if _, err := parse(example); err != nil || form.Summary == "" {
			t.Errorf("the form %+v: %v", form, err)
		}
	}
}

func TestAChanceHoldsThatOftenHoweverManyAreThere(t *testing.T) {
	town := newHall(t).Actors()
	draws, held := 0, 0
	s := world.Subject{Room: town.Room(actortest.Room), Definitions: town.Definitions(actortest.Room), Random: func(n int) int {
		draws++
		return draws % n
	}}
	var all world.Conditions
	if err := json.Unmarshal([]byte(`["not admin","chance:30"]`), &all); err != nil {
		t.Fatal(err)
	}
	for range 100 {
		if all.HoldForAnyone(s, nil) {
			held++
		}
	}
	if held != 30 || draws != 100 {
		t.Errorf("it held %d times in 100, with %d draws", held, draws)
	}
}

package condition_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/world/condition"
)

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
	} {
		c, err := condition.Parse(typed)
		if again, _ := condition.Parse(c.String()); err != nil || c.String() != want || again != c {
			t.Errorf("Parse(%q) = %q, %v; want %q", typed, c, err, want)
		}
	}
	for _, bad := range []string{
		"", "not", "not not admin", "admins", "admin:yes", "admin or owner", "group", "group:", "group:a,b", "pose:Kneel or Hogtied",
		"credits", "credits:10", "credits>1.5", "credits>-1", "credits>99999999999999999999", "arousal>101",
		"reputation>5", "expression:Eyes", "lock:Hat/Beret1", "title:" + strings.Repeat("x", 200),
	} {
		if c, err := condition.Parse(bad); err == nil {
			t.Errorf("Parse(%q) = %q", bad, c)
		}
	}
}

func TestDecide(t *testing.T) {
	subject := func(c bc.Character) condition.Subject {
		return condition.Subject{Member: 2, Room: &bc.Room{Members: []*bc.Member{{Number: 2, Character: &c}}}}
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
	full.InGroup = func(key string) (in, exists bool) { return key == "vip", key != "gone" }

	opposite := map[condition.Result]condition.Result{condition.Yes: condition.No, condition.No: condition.Yes}
	for _, tc := range []struct {
		subject condition.Subject
		want    condition.Result
		texts   string
	}{
		{full, condition.Yes, "admin owner group:vip title:mistress pose:kneel reputation:Dominant>=50 reputation:Maid=0 arousal<=30 " +
			"credits>9 expression:eyes/closed wears:Hat wears:hat/beret1 lock lock:ItemFeet timer timer:ItemArms"},
		{full, condition.No, "lover group:staff title:Maid pose:Yoked reputation:Dominant>50 arousal<30 credits=11 " +
			"expression:Mouth/Closed wears:Shoes wears:Hat/Band1 lock:Hat timer:ItemFeet"},
		{full, condition.Unknown, "wears:Hatt wears:Hat/Berett lock:Arms"},
		{full, condition.Unknown, "group:gone"},
		{subject(bc.Character{}), condition.No, "admin owner title:Maid pose:Kneel"},
		{subject(bc.Character{}), condition.Unknown, "group:vip credits>=0 arousal>=0 wears:Hat lock timer expression:Eyes/Closed"},
		{subject(bc.Character{ArousalSettings: bc.ArousalSettings{Raw: []byte(`{"Active":"Inactive"}`)}}), condition.Unknown, "arousal=0"},
		{condition.Subject{Member: 2}, condition.Unknown, "admin owner title:Maid"},
	} {
		for text := range strings.FieldsSeq(tc.texts) {
			c, err := condition.Option("if:" + text)
			negated, _ := condition.Option("unless:" + text)
			if got, not := c.Decide(tc.subject), negated.Decide(tc.subject); err != nil || got != tc.want || not != opposite[tc.want] {
				t.Errorf("%s is %s, and negated %s; want %s; error %v", text, got, not, tc.want, err)
			}
		}
	}

	for list, want := range map[string]condition.Result{
		`[]`: condition.Yes, `["admin","not lover"]`: condition.Yes, `["group:gone","lover"]`: condition.No,
		`["not group:gone","admin"]`: condition.Unknown, `[null]`: condition.Unknown,
	} {
		var all condition.All
		if err := json.Unmarshal([]byte(list), &all); err != nil || all.Decide(full) != want {
			t.Errorf("%s is %s, %v; want %s", list, all.Decide(full), err, want)
		}
	}
}

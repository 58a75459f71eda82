package bc_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/bc"
)

const (
	beret   = `{"Mod":{"a": 1.0},"Name":"Beret1","Color":["#fff","Default"], "Group":"Hat","Craft":{"Name":"\ud83d"},"Difficulty":"x"}`
	dressed = `{"MemberNumber":2,"Name":"B","Nickname":"Bee","Title":"Agent","New":1,"ItemPermission":0,"ActivePose":null,` +
		`"Appearance":[` + beret + `,{"Group":"Eyes","Name":"Eyes1","Property":{"Mod":1}}],"Reputation":[{"Type":"Dominant","Value":-5}],` +
		`"Ownership":{"StartTrialOfferedByMemberNumber":9},"Lovership":[{"Name":"NPC"},{"MemberNumber":9}],"ArousalSettings":{"Progress":12.5}}`
)

// samples has a payload for each server event, with unknown fields where it can hold any.
var samples = map[string]string{
	"ServerInfo":                 `{"Time":1,"New":1,"OnlinePlayers":2}`,
	"ServerMessage":              `"restart"`,
	"ForceDisconnect":            `"ErrorRateLimited"`,
	"LoginQueue":                 `17`,
	"LoginResponse":              `{"MemberNumber":1,"New":1,"FriendList":[2,"x"]}`,
	"CreationResponse":           `"Account already exists"`,
	"PasswordResetResponse":      `"RetryLater"`,
	"AccountQueryResult":         `{"Query":"OnlineFriends","New":1,"Result":[{"MemberNumber":2}]}`,
	"AccountOwnership":           `{"Owner":"B","New":1,"Ownership":{"MemberNumber":2,"Start":5}}`,
	"AccountLovership":           `{"Lovership":[{"MemberNumber":2,"Start":5}],"New":1}`,
	"AccountBeep":                `{"MemberNumber":2,"BeepType":null,"Message":{"any":1}}`,
	"ChatRoomSearchResult":       `[{"Name":"r","New":1}]`,
	"ChatRoomCreateResponse":     `"ChatRoomCreated"`,
	"ChatRoomSearchResponse":     `"JoinedRoom"`,
	"ChatRoomUpdateResponse":     `"Updated"`,
	"ChatRoomMessage":            `{"Sender":2,"Content":"\ud83d","Type":"Chat","Dictionary":7}`,
	"ChatRoomGameResponse":       `{"Sender":2,"Data":{"a":1},"RNG":0.25,"New":1}`,
	"ChatRoomSync":               `{"Name":"r","New":1,"Character":[{"MemberNumber":1},` + dressed + `]}`,
	"ChatRoomSyncRoomProperties": `{"Name":"r","New":1,"MapData":{"Type":"Always"}}`,
	"ChatRoomSyncCharacter":      `{"Character":` + dressed + `,"New":1}`,
	"ChatRoomSyncSingle":         `{"SourceMemberNumber":1,"Character":` + dressed + `}`,
	"ChatRoomSyncMemberJoin":     `{"Character":{"MemberNumber":3},"WhiteListedBy":[1]}`,
	"ChatRoomSyncMemberLeave":    `{"SourceMemberNumber":2,"New":1}`,
	"ChatRoomSyncReorderPlayers": `{"PlayerOrder":[7,2,2],"New":1}`,
	"ChatRoomSyncExpression":     `{"MemberNumber":2,"Name":"Closed","Group":"Eyes","New":1}`,
	"ChatRoomSyncPose":           `{"MemberNumber":2,"Pose":["Kneel"],"New":1}`,
	"ChatRoomSyncArousal":        `{"MemberNumber":2,"Progress":1e9,"New":1}`,
	"ChatRoomSyncItem":           `{"Source":1,"Item":{"Target":2,"Group":"Shoes","Name":"Boots1","New":1}}`,
	"ChatRoomSyncMapData":        `{"MemberNumber":2,"MapData":{"Pos":{"X":0,"Y":3},"New":1}}`,
	"ChatRoomAllowItem":          `{"MemberNumber":2,"AllowItem":false,"New":1}`,
}

func dressedRoom(t testing.TB) *bc.Room {
	return bc.NewRoom(1, 1, decode(t, "ChatRoomSync", samples["ChatRoomSync"]).(bc.ChatRoomSync))
}

func TestEverySyncGoesBackAsItCame(t *testing.T) {
	if len(samples) != 30 {
		t.Errorf("%d samples", len(samples))
	}
	for event, payload := range samples {
		s := decode(t, event, payload)
		p, err := bc.EncodeSync(s)
		if err != nil || p.Event != event || reflect.TypeOf(s).Name() != event || string(p.Payload) != payload {
			t.Errorf("%s: %T gave %s %s, %v", event, s, p.Event, p.Payload, err)
		}
	}
}

func TestRoomFoldsLiveFacts(t *testing.T) {
	facts := func(r *bc.Room) string {
		c := r.Member(2).Character
		return fmt.Sprintf("%s %s %d %v %q %d owner=%v lover=%v items=%d %s", c.Nickname, c.Title, c.Reputation[0].Value,
			c.ActivePose, c.Expression("Eyes"), c.Arousal(), c.HasOwner(), c.HasLover(), len(c.Appearance), roster(r))
	}
	first := dressedRoom(t)
	r := first
	for _, event := range []string{"Pose", "Expression", "Arousal", "Item", "ReorderPlayers"} {
		r = r.Apply(decode(t, "ChatRoomSync"+event, samples["ChatRoomSync"+event]))
	}
	if got, want := facts(r), `Bee Agent -5 [Kneel] "Closed" 100 owner=false lover=true items=3 #2 #1`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got, want := facts(first), `Bee Agent -5 [] "" 12 owner=false lover=true items=2 #1 #2`; got != want {
		t.Errorf("the earlier room is now %s", got)
	}
	p, err := bc.Encode(bc.ChatRoomCharacterUpdate{Appearance: r.Member(2).Character.Appearance})
	want := beret + `,{"Group":"Eyes","Name":"Eyes1","Property":{"Mod":1,"Expression":"Closed"}},{"Group":"Shoes","Name":"Boots1","New":1}]`
	if err != nil || !strings.Contains(string(p.Payload), want) {
		t.Errorf("got %s, %v", p.Payload, err)
	}

	r = r.Apply(decode(t, "ChatRoomSyncExpression", `{"MemberNumber":2,"Group":"Eyes","Name":null}`))
	r = r.Apply(decode(t, "ChatRoomSyncItem", `{"Item":{"Target":2,"Group":"Hat"}}`))
	r = r.Apply(bc.ChatRoomSyncArousal{MemberNumber: 2, Progress: -3})
	if got, want := facts(r), `Bee Agent -5 [Kneel] "" 0 owner=false lover=true items=2 #2 #1`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestInventedGroupsAreBounded(t *testing.T) {
	r := dressedRoom(t)
	for i := range 300 {
		r = r.Apply(bc.ChatRoomSyncItem{Item: bc.ChatRoomCharacterItemUpdate{Target: 2, Item: bc.Item{Group: fmt.Sprint(i), Name: "x"}}})
	}
	if n := len(r.Member(2).Character.Appearance); n != 256 {
		t.Errorf("%d items", n)
	}
}

func TestFriendsFollowTheBotsWrites(t *testing.T) {
	r := dressedRoom(t).Wrote(bc.AccountUpdate{FriendList: []bc.MemberNumber{2}})
	r = r.Wrote(bc.AccountUpdate{}).Apply(decode(t, "ChatRoomSync", samples["ChatRoomSync"]))
	if !slices.Equal(r.Friends, []bc.MemberNumber{2}) || r.Wrote(bc.AccountUpdate{FriendList: []bc.MemberNumber{}}).IsFriend(2) {
		t.Errorf("the friends are %v, or can't be cleared", r.Friends)
	}
}

// Whatever decodes must fold, and must encode to something that decodes the same.
func FuzzEverySync(f *testing.F) {
	for event, payload := range samples {
		f.Add(event, []byte(payload))
		for _, junk := range []string{`null`, `[[]]`, `{"MemberNumber":2,"Group":"Eyes","Name":{},"Pose":7,"Progress":1e999}`} {
			f.Add(event, []byte(junk))
		}
	}
	room := dressedRoom(f)
	f.Fuzz(func(t *testing.T, event string, payload []byte) {
		s, err := bc.Decode(bc.Packet{Event: event, Payload: payload})
		if err != nil {
			return
		}
		next := room.Apply(s)
		if !json.Valid(payload) || !utf8.Valid(payload) { // neither can come from the server
			return
		}
		for _, m := range next.Members {
			p, err := bc.Encode(bc.ChatRoomCharacterUpdate{Appearance: m.Character.Appearance})
			if a := m.Character.Arousal(); a < 0 || a > 100 || err != nil || !json.Valid(p.Payload) {
				t.Fatalf("arousal %d, appearance %s, %v", a, p.Payload, err)
			}
		}
		p, err := bc.EncodeSync(s)
		if err != nil || !json.Valid(p.Payload) {
			t.Fatalf("encoded as %s, %v", p.Payload, err)
		}
		if again := decode(t, event, string(p.Payload)); !reflect.DeepEqual(again, s) {
			t.Fatalf("%+v became %+v", s, again)
		}
	})
}

func BenchmarkPositionSyncAmongDressedMembers(b *testing.B) {
	r := dressedRoom(b)
	for n := range 18 {
		c := *r.Member(2).Character
		c.MemberNumber = bc.MemberNumber(n + 3)
		r = r.Apply(bc.ChatRoomSyncMemberJoin{Character: c})
	}
	b.ReportAllocs()
	for b.Loop() {
		r = r.Apply(decode(b, "ChatRoomSyncMapData", samples["ChatRoomSyncMapData"]))
	}
}

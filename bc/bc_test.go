package bc_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

func decode(t testing.TB, event, payload string) bc.Sync {
	t.Helper()
	s, err := bc.Decode(bc.Packet{Event: event, Payload: []byte(payload)})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// The bot is member 1, and has brought a position from another room.
const roomSync = `{"Name":"r","Admin":[1,"x",2.5,2],"MapData":{"Type":"Always"},"Private":true,"Locked":false,"Access":["All"],
	"Description":"half \ud83d","Custom":{"a": [1.0]},"name":"other","Limit":"junk","SourceMemberNumber":1,"Character":[
	{"MemberNumber":1,"MapData":{"Pos":{"X":1,"Y":1}}},{"MemberNumber":2,"MapData":{"Pos":{"X":2,"Y":2}}},
	null,{"MemberNumber":"3"},{"MemberNumber":-4},{"MemberNumber":2}]}`

func newRoom(t testing.TB) *bc.Room {
	return bc.NewRoom(1, 1, decode(t, "ChatRoomSync", roomSync).(bc.ChatRoomSync))
}

func roster(r *bc.Room) string {
	var members []string
	for _, m := range r.Members {
		members = append(members, m.Number.String())
		if m.Placed {
			members[len(members)-1] += "@" + m.Tile.String()
		}
	}
	return strings.Join(members, " ")
}

func TestSettingsGoBackAsTheyCame(t *testing.T) {
	s := newRoom(t).Settings
	s.Ban = []bc.MemberNumber{9}
	p, err := bc.Encode(bc.ChatRoomCreate{Settings: s})
	want := `{"Custom":{"a": [1.0]},"name":"other","Name":"r","Description":"half \ud83d","Limit":"junk",` +
		`"Admin":[1,"x",2.5,2],"Ban":[9],"Access":["All"],"MapData":{"Type":"Always"}}`
	if err != nil || string(p.Payload) != want {
		t.Errorf("got  %s, %v\nwant %s", p.Payload, err, want)
	}

	plain, err := s.Plain()
	if err != nil {
		t.Fatal(err)
	}
	back, err := bc.ParseSettings(plain)
	if err != nil || back.Name != "r" || back.Admin != nil || back.MapData != nil || !strings.Contains(string(back.Raw), `half \ud83d`) {
		t.Errorf("got %+v, %v", back, err)
	}
}

func TestEncode(t *testing.T) {
	for want, r := range map[string]bc.Request{
		`{"Pos":{"X":0,"Y":0},"PrivateState":{}}`:          bc.ChatRoomCharacterMapDataUpdate(bc.At(grid.Point{})),
		`{"Type":"Chat","Content":"<b>\"&\n"}`:             bc.ChatRoomChat{Type: bc.Chat, Content: "<b>\"&\n"},
		`{"MemberNumber":0,"Action":"Update","Room":{`:     bc.ChatRoomAdmin{Action: "Update", Room: &bc.Settings{}},
		`"Admin":[],"Ban":[]`:                              bc.ChatRoomCreate{},
		`"Target":7,"Dictionary":[{"Tag":"MapViewTeleport`: bc.Teleport(7, grid.Point{}),
		`"Position":{"X":0,"Y":3}`:                         bc.Teleport(7, grid.Point{Y: 3}),
	} {
		if p, err := bc.Encode(r); err != nil || !json.Valid(p.Payload) || !strings.Contains(string(p.Payload), want) {
			t.Errorf("got %s, %v; want %s", p.Payload, err, want)
		}
	}
}

func TestDecodeReadsKeysAsJavaScriptDoes(t *testing.T) {
	m := decode(t, "ChatRoomMessage", `{"Sender":2,"sender":1,"Type":"Emote","\u0054ype":"Chat","type":"Action","Content":"a\ud83d","Dictionary":7}`)
	want := bc.ChatRoomMessage{Sender: 2, Type: bc.Chat, Content: "a\uFFFD", Raw: m.(bc.ChatRoomMessage).Raw}
	if !reflect.DeepEqual(m, want) {
		t.Errorf("got %+v", m)
	}
}

func TestDecodeRefusesJunk(t *testing.T) {
	for event, payloads := range map[string][]string{
		"ChatRoomMessage":     {``, `null`, `[]`, `"x"`, `{"sender":1,"Type":"Chat","Content":""}`, `{"Sender":1,"Type":"Chat","Content":{}}`},
		"ChatRoomSyncMapData": {`{}`, `{"MemberNumber":"1"}`, `{"MemberNumber":1.5}`, `{"MemberNumber":1e99}`},
		"ChatRoomSync":        {`{"Name":"r"}`, `{"Character":[]}`},
		"LoginResponse":       {`""`, `{}`, `7`},
	} {
		for _, payload := range payloads {
			if s, err := bc.Decode(bc.Packet{Event: event, Payload: []byte(payload)}); err == nil || errors.Is(err, bc.ErrUnknownEvent) {
				t.Errorf("%s %s gave %+v, %v", event, payload, s, err)
			}
		}
	}
	if _, err := bc.Decode(bc.Packet{Event: "chatroommessage"}); !errors.Is(err, bc.ErrUnknownEvent) {
		t.Errorf("an unknown event gave %v", err)
	}
}

func TestDeepNestingHidesNothing(t *testing.T) {
	deep := strings.Repeat("[", 80_000) + strings.Repeat("]", 80_000)
	s := decode(t, "ChatRoomSyncMapData", `{"MemberNumber":2,"MapData":{"Mod":`+deep+`,"Pos":{"X":4,"Y":4}}}`)
	if got := roster(newRoom(t).Apply(s)); got != "#1 #2@4,4" {
		t.Errorf("got %s", got)
	}
}

// story is a visit: each sync, and the roster after it.
var story = [][3]string{
	{"ChatRoomSyncMemberJoin", `{"Character":{"MemberNumber":3,"MapData":{"Pos":{"X":9,"Y":9}}}}`, "#1 #2@2,2 #3"},
	{"ChatRoomSyncSingle", `{"Character":{"MemberNumber":3,"MapData":{"Pos":{"X":9,"Y":9}}}}`, "#1 #2@2,2 #3"},
	{"ChatRoomSync", `{"Name":"r","MapData":{"Type":"Always"},"Character":[{"MemberNumber":1},` +
		`{"MemberNumber":2,"MapData":{"Pos":{"X":2,"Y":2}}},{"MemberNumber":3,"MapData":{"Pos":{"X":9,"Y":9}}}]}`, "#1 #2@2,2 #3"},
	{"ChatRoomSyncMapData", `{"MemberNumber":3,"MapData":{"Pos":{"X":0,"Y":39}}}`, "#1 #2@2,2 #3@0,39"},
	{"ChatRoomSyncCharacter", `{"Character":{"MemberNumber":3,"MapData":{"Pos":{"X":1,"Y":39}}}}`, "#1 #2@2,2 #3@1,39"},
	{"ChatRoomSyncMapData", `{"MemberNumber":8,"MapData":{"Pos":{"X":0,"Y":0}}}`, "#1 #2@2,2 #3@1,39"},
	{"ChatRoomMessage", `{"Sender":3,"Type":"Action","Content":"ServerLeave"}`, "#1 #2@2,2 #3@1,39"},
	{"ChatRoomSyncRoomProperties", `{"Name":"r","Admin":[3],"MapData":"junk"}`, "#1 #2@2,2 #3@1,39"},
	{"ChatRoomSyncMemberLeave", `{"SourceMemberNumber":2}`, "#1 #3@1,39"},
	{"ChatRoomSyncMemberJoin", `{"Character":{"MemberNumber":3}}`, "#1 #3"},
}

func TestRoomFold(t *testing.T) {
	room := newRoom(t)
	if got := roster(room); got != "#1 #2@2,2" || !room.IsAdmin(2) || !room.HasMap() {
		t.Fatalf("the room begins as %s, with admins %v", got, room.Settings.Admin)
	}
	for i, step := range story {
		before := roster(room)
		next := room.Apply(decode(t, step[0], step[1]))
		if got := roster(next); got != step[2] || roster(room) != before {
			t.Fatalf("after sync %d: %s, want %s; the older value is %s", i, got, step[2], roster(room))
		}
		room = next
	}
	if room.IsAdmin(2) || !room.IsAdmin(3) || room.HasMap() {
		t.Errorf("the admins are %v; it has a map: %v", room.Settings.Admin, room.HasMap())
	}
}

func TestJunkPositionIsUnknown(t *testing.T) {
	for _, junk := range []string{
		`"x"`, `null`, `{"Pos":"x"}`, `{"Pos":{"X":"a"}}`, `{"Pos":{"X":-5,"Y":1e9}}`, `{"Pos":{"X":1.5,"Y":1}}`,
		`{"Pos":{"X":1}}`, `{"Pos":{"x":1,"y":1}}`, `{"Pos":{"X":40,"Y":0}}`,
	} {
		s := decode(t, "ChatRoomSyncMapData", fmt.Sprintf(`{"MemberNumber":2,"MapData":%s}`, junk))
		if at, placed := newRoom(t).Apply(s).Tile(2); placed {
			t.Errorf("%s placed the member at %v", junk, at)
		}
	}
}

func TestReadable(t *testing.T) {
	if got := bc.Readable(" To (5,5): \xff "); !reflect.DeepEqual(got, []string{"(To [5,5]: \uFFFD"}) {
		t.Errorf("got %q", got)
	}
	if got := bc.Readable(" \n"); got != nil {
		t.Errorf("blank text gave %q", got)
	}
	for _, unit := range []string{"😀", "x", "word ", "a line\n", "e\u0301", "👍🏽", "🇳🇱", "👩\u200d🚀"} {
		var whole int
		for _, part := range bc.Readable(strings.Repeat(unit, 3000)) {
			text, open := strings.CutPrefix(part, "(")
			if units := len(utf16.Encode([]rune(part))); !open || units > bc.MaxChatUnits || !utf8.ValidString(part) {
				t.Errorf("%q: a part of %d units begins %.9q", unit, units, part)
			}
			n := strings.Count(text, strings.TrimSpace(unit))
			whole += n
			if text != strings.TrimSpace(strings.Repeat(unit, n)) {
				t.Errorf("%q was cut", unit)
			}
		}
		if whole != 3000 {
			t.Errorf("%d of 3000 %q arrived", whole, unit)
		}
	}
	if parts := bc.Readable("e" + strings.Repeat("\u0301", 5000)); len(parts) != 3 {
		t.Errorf("one endless character gave %d parts", len(parts))
	}
}

func FuzzDecodeAndApply(f *testing.F) {
	f.Add("ChatRoomSync", roomSync)
	for _, step := range story {
		f.Add(step[0], step[1])
	}
	room := newRoom(f)
	f.Fuzz(func(t *testing.T, event, payload string) {
		s, err := bc.Decode(bc.Packet{Event: event, Payload: []byte(payload)})
		if err != nil {
			return
		}
		next := room.Apply(s)
		if roster(room) != "#1 #2@2,2" {
			t.Fatal("Apply changed its receiver")
		}
		for _, m := range next.Members {
			if m.Number <= 0 || next.Member(m.Number) != m || m.Placed && !m.Tile.InBounds() {
				t.Errorf("the roster is %s", roster(next))
			}
			next.Terrain(m.Number, nil).Passable(m.Tile)
		}
		p, err := bc.Encode(bc.ChatRoomCreate{Settings: next.Settings})
		if json.Valid([]byte(payload)) && (err != nil || !json.Valid(p.Payload)) {
			t.Errorf("the settings encode as %s, %v", p.Payload, err)
		}
	})
}

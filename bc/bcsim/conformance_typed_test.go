package bcsim_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/protocol"
)

// decodeFrame returns the sync in a frame, which package bc must be able to
// read and to write back unchanged. It returns nil for a frame that is no event.
func decodeFrame(t *testing.T, frame string) bc.Sync {
	t.Helper()
	var args []json.RawMessage
	if rest, ok := strings.CutPrefix(frame, "42"); !ok || json.Unmarshal([]byte(rest), &args) != nil || len(args) != 2 {
		return nil
	}
	s, err := bc.Decode(bc.Packet{Event: strings.Trim(string(args[0]), `"`), Payload: args[1]})
	if err != nil {
		t.Errorf("%.200s: %v", frame, err)
		return nil
	}
	if p, err := bc.EncodeSync(s); err != nil || string(p.Payload) != string(args[1]) {
		t.Errorf("%.200s went back as %.200s, %v", frame, p.Payload, err)
	}
	return s
}

// A typedRun sends requests as package bc encodes them.
type typedRun struct {
	t    *testing.T
	sent map[string]bool
}

func (r typedRun) send(c *client, q bc.Request) {
	p, err := bc.Encode(q)
	if err != nil {
		r.t.Fatal(err)
	}
	r.sent[p.Event] = true
	c.send(p.Event, string(p.Payload))
}

// await skips to c's next sync of type S.
func await[S bc.Sync](c *client) S {
	c.t.Helper()
	for {
		frame := c.next(patience)
		if s, ok := decodeFrame(c.t, frame).(S); ok {
			return s
		}
		if frame == "" || frame == closed {
			c.t.Fatalf("no %T came", *new(S))
		}
	}
}

// exchange has from send q, and returns the S that to gets, which q's contract must list.
func exchange[S bc.Sync](r typedRun, from *client, q bc.Request, to *client) S {
	r.t.Helper()
	r.send(from, q)
	s := await[S](to)
	c, _ := protocol.ContractOf(q)
	listed := slices.Contains(slices.Concat(c.Responses, c.Observations), s.ServerEvent())
	if c.Model != protocol.DispatchOnly && (!listed || !protocol.Concerns(q, s)) {
		r.t.Errorf("%s gave %+v, against its contract", c.Event, s)
	}
	return s
}

// checkTypedRequests sends every client event, and holds the answers to the contracts.
func checkTypedRequests(t *testing.T, srv *target) {
	r, word := typedRun{t, map[string]bool{}}, newWord()
	check := func(what string, ok bool) {
		t.Helper()
		if !ok {
			t.Errorf("wrong answer: %s", what)
		}
	}
	register := func(name string) (*client, bc.MemberNumber) {
		c := srv.dial(t, origin)
		return c, exchange[bc.CreationResponse](r, c, bc.AccountCreate{Name: name, AccountName: name + word, Password: "secret"}, c).MemberNumber
	}
	a, an := register("A")
	b, bn := register("B")

	r.send(a, bc.AccountUpdate{FriendList: []bc.MemberNumber{bn}, Raw: []byte(`{"ArousalSettings":{"Progress":0}}`)})
	r.send(a, bc.AccountDifficulty(0))
	check("bad email", protocol.Refused(exchange[bc.AccountQueryResult](r, a, bc.AccountUpdateEmail{EmailNew: "junk"}, a)) != "")
	r.send(b, bc.AccountUpdate{FriendList: []bc.MemberNumber{an}})
	friends := exchange[bc.AccountQueryResult](r, b, bc.AccountQuery{Query: bc.OnlineFriends}, b).Friends()
	check("friends", len(friends) == 1 && friends[0].MemberNumber == an)
	check("beep", exchange[bc.AccountBeep](r, a, bc.AccountBeep{MemberNumber: bn, Message: "hi"}, b).Message == "hi")

	everyone := []string{"All"}
	room := bc.Settings{Name: word, Language: "EN", Limit: 5, Admin: []bc.MemberNumber{an}, Visibility: everyone, Access: everyone}
	check("create", protocol.Refused(exchange[bc.ChatRoomCreateResponse](r, a, bc.ChatRoomCreate{Settings: room}, a)) == "")
	check("search", len(exchange[bc.ChatRoomSearchResult](r, b, bc.ChatRoomSearch{Query: word}, b)) == 1)
	check("join", protocol.Refused(exchange[bc.ChatRoomSearchResponse](r, b, bc.ChatRoomJoin{Name: word}, b)) == "")
	check("update", protocol.Refused(exchange[bc.ChatRoomUpdateResponse](r, a, bc.ChatRoomAdmin{Action: "Update", Room: &room}, a)) == "")
	check("game", exchange[bc.ChatRoomGameResponse](r, a, bc.ChatRoomGame{GameProgress: "Start"}, b).Sender == an)
	check("whisper", exchange[bc.ChatRoomMessage](r, a, bc.ChatRoomChat{Type: bc.Whisper, Content: "hi", Target: bn}, b).Content == "hi")
	check("permission", exchange[bc.ChatRoomAllowItem](r, a, bc.ChatRoomAllowItem{MemberNumber: bn}, a).AllowItem)

	hat := bc.Item{Group: "Hat", Name: "Beret1"}
	check("item", exchange[bc.ChatRoomSyncItem](r, a, bc.ChatRoomCharacterItemUpdate{Target: bn, Item: hat}, b).Item.Name == hat.Name)
	check("pose", len(exchange[bc.ChatRoomSyncPose](r, a, bc.ChatRoomCharacterPoseUpdate{Pose: []string{"Kneel"}}, b).Pose) == 1)
	check("expression", exchange[bc.ChatRoomSyncExpression](r, a, bc.ChatRoomCharacterExpressionUpdate{Group: "Eyes", Name: "Closed"}, b).Name == "Closed")
	check("arousal", exchange[bc.ChatRoomSyncArousal](r, a, bc.ChatRoomCharacterArousalUpdate{Progress: 5}, b).Progress == 5)
	check("place", exchange[bc.ChatRoomSyncMapData](r, a, bc.ChatRoomCharacterMapDataUpdate{Pos: &bc.Position{Y: 3}}, b).MapData.Pos.Y == 3)
	check("outfit", len(exchange[bc.ChatRoomSyncSingle](r, a, bc.ChatRoomCharacterUpdate{ID: b.id, Appearance: []bc.Item{hat}}, a).Character.Appearance) == 1)
	check("ownership", exchange[bc.AccountOwnership](r, a, bc.AccountOwnership{MemberNumber: bn}, a).Result == "CanOfferStartTrial")
	check("lovership", exchange[bc.AccountLovership](r, a, bc.AccountLovership{MemberNumber: bn}, a).Result == "CanOfferBeginDating")

	// The bot takes a ping's answer as proof that no earlier answer is still to come.
	r.send(a, bc.ChatRoomSearch{Query: word})
	r.send(a, bc.ChatRoomAllowItem{MemberNumber: 1 << 40}) // absent, so never answered
	r.send(a, bc.AccountQuery{Query: bc.EmailStatus})
	r.send(a, bc.AccountQuery{Query: bc.EmailStatus})
	await[bc.ChatRoomSearchResult](a)
	for range 2 {
		a.expect(`42["AccountQueryResult",{"Query":"EmailStatus","Result":false}]`)
	}

	check("leave", exchange[bc.ChatRoomSyncMemberLeave](r, b, bc.ChatRoomLeave(""), a).SourceMemberNumber == bn)
	r.send(b, bc.AccountDisconnect(""))
	c := srv.dial(t, origin)
	check("reset", protocol.Refused(exchange[bc.PasswordResetResponse](r, c, bc.PasswordResetProcess{AccountName: "A" + word, ResetNumber: "1", NewPassword: "x"}, c)) != "")
	check("login", exchange[bc.LoginResponse](r, c, bc.AccountLogin{AccountName: "B" + word, Password: "secret"}, c).MemberNumber == bn)
	for _, c := range protocol.Contracts() {
		// The server allows one PasswordReset in 5 s among all sockets, so its script sends the typed one.
		if !r.sent[c.Event] && c.Event != "PasswordReset" {
			t.Errorf("%s was not sent", c.Event)
		}
	}
}

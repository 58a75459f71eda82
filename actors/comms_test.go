package actors_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/mods"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// speaking returns a town with members 1 and 2, and a way to run f in a feature's turn.
func speaking(t *testing.T, opts actortest.Options) (*actortest.Town, func(f func(feature.Context))) {
	var next func(feature.Context)
	opts.Features = append(opts.Features, func() feature.Feature {
		return feature.Feature{Name: "x-speaker", Commands: []feature.Command{
			{Name: "speak", Run: func(ctx feature.Context, _ feature.Call) error { next(ctx); return nil }},
		}}
	})
	tn := actortest.New(t, opts)
	tn.Join(1, 0, 0)
	tn.Join(2, 30, 30)
	return tn, func(f func(feature.Context)) {
		next = f
		tn.Command(1, "speak")
		tn.Wait(3 * time.Second)
	}
}

func leavesNoTrace(t *testing.T, tn *actortest.Town, planted string) {
	t.Helper()
	logged, err := json.Marshal(tn.Events())
	if err != nil || strings.Contains(string(logged)+strings.Join(tn.Output(), "\n"), planted) {
		t.Errorf("%q is in the log or the output (%v)", planted, err)
	}
}

func TestSayRefusesNonsense(t *testing.T) {
	tn, turn := speaking(t, actortest.Options{})
	before := len(tn.Sent())
	var gone feature.Outcome
	turn(func(ctx feature.Context) {
		for i, m := range []feature.Message{
			{Type: bc.Chat, Text: "quince"},
			{Type: bc.Hidden, Text: "quince"},
			{Type: bc.Whisper, To: feature.Everyone, Text: "quince"},
			{Type: bc.Whisper, To: 2, Text: " "},
			{Type: bc.Hidden, To: 2, Text: "ChatRoomBot quince"},
			{Type: bc.Hidden, To: 2, Text: "ChatRoomMapViewTeleport"},
			{Type: bc.Chat, To: 2, Text: "quince", Dictionary: []json.RawMessage{[]byte(`{}`)}},
			{Type: bc.Whisper, To: 2, Text: strings.Repeat("quince ", 400), Redacted: true},
			{Type: "quince", To: 2, Text: "x"},
		} {
			if err := feature.Say(ctx, m, nil); err == nil || strings.Contains(err.Error(), "quince") {
				t.Errorf("message %d: %v", i, err)
			}
		}
		_ = feature.Say(ctx, feature.Message{Type: bc.Whisper, To: 77, Text: "quince"}, func(o feature.Outcome) { gone = o })
	})
	if sent := tn.Sent()[before:]; len(sent) > 0 || gone.Reason != feature.TargetLeft {
		t.Errorf("sent %v; to an absent member: %+v", sent, gone)
	}
	leavesNoTrace(t, tn, "quince")
}

func TestSayKeepsTextAsText(t *testing.T) {
	for _, mode := range []grid.Mode{grid.Always, grid.Never} {
		tn, turn := speaking(t, actortest.Options{Map: grid.NewMap(mode, grid.Cell{Tile: 100, Object: grid.NoObject})})
		for _, text := range []string{"*quince", "(\u200b!stop) quince", strings.Repeat("!", 4500), strings.Repeat("🇫🇷", 1200)} {
			before, outcomes, all := len(tn.Sent()), 0, ""
			turn(func(ctx feature.Context) {
				_ = feature.Say(ctx, feature.Message{Type: bc.Emote, To: feature.Everyone, Text: text}, func(feature.Outcome) { outcomes++ })
			})
			for _, s := range tn.Sent()[before:] {
				var chat struct{ Content string }
				_ = json.Unmarshal(s.Payload, &chat)
				shown, carries := chat.Content, strings.Contains(string(s.Payload), "HasSuperPowers")
				if carries != (mode == grid.Always) || !strings.HasPrefix(shown, "»") && !strings.HasPrefix(shown, "🇫🇷") {
					t.Errorf("%v: sent %.20q", mode, chat.Content)
				}
				all += strings.TrimPrefix(shown, "»\u00a0")
			}
			if all != text || outcomes != 1 {
				t.Errorf("%v: %.20q arrived as %.20q, with %d outcomes", mode, text, all, outcomes)
			}
		}
		leavesNoTrace(t, tn, "quince")
	}
}

func TestRedactedTextsLookAlikeInTheLog(t *testing.T) {
	tn, turn := speaking(t, actortest.Options{})
	turn(func(ctx feature.Context) {
		_ = feature.Say(ctx, feature.Message{Type: bc.Whisper, To: 2, Text: "quince", Redacted: true}, nil)
		_ = feature.Say(ctx, feature.Message{Type: bc.Whisper, To: 2, Text: strings.Repeat("quince", 300), Redacted: true}, nil)
	})
	got := slices.DeleteFunc(actortest.Recorded[coreevent.ActionRequested](tn), func(a coreevent.ActionRequested) bool { return a.Target != 2 })
	if replies := tn.Replies(2); len(got) != 2 || fmt.Sprint(got[0]) != fmt.Sprint(got[1]) || len(replies) != 2 {
		t.Errorf("logged %+v for %d whispers", got, len(replies))
	}
	leavesNoTrace(t, tn, "quince")
}

func TestCommsReachADistantAdmin(t *testing.T) {
	tn, _, players := simulatedRoom(t, 2)
	admin, other := players[0], players[1]
	admin.Befriend(1)
	admin.Type("/bot testcomms")
	tn.Wait(6 * time.Second)
	for _, text := range []string{"of whisper.", "redacted whisper.", "of chat.", "an emote.", "beep: sent"} {
		if timesSeen(admin, text) != 1 {
			t.Errorf("the admin did not see %q once: %v", text, admin.Seen())
		}
	}
	if timesSeen(other, "of chat.") != 1 || timesSeen(other, "an emote.") != 1 || timesSeen(other, "Test of") != 1 {
		t.Errorf("a bystander saw %v", other.Seen())
	}
	if want := []bcsim.Beep{{From: 1, Text: "Test of beep."}}; !slices.Equal(admin.Beeps(), want) {
		t.Errorf("beeps: %+v", admin.Beeps())
	}
	leavesNoTrace(t, tn, "Test of")
}

func TestActionsShowOnlyWithinSight(t *testing.T) {
	tn, _, players := simulatedRoom(t, 1)
	admin := players[0]
	for want, at := range []grid.Point{{X: 1, Y: 30}, {X: 21, Y: 19}} {
		admin.Place(at)
		admin.Type("/bot testcomms")
		tn.Wait(6 * time.Second)
		if timesSeen(admin, "Test of action.") != want || timesSeen(admin, "Test of activity.") != want || timesSeen(admin, "(Test of act") != 0 {
			t.Errorf("at %v, the admin saw %v", at, admin.Seen())
		}
	}
}

func TestAJoinerIsGreetedOnceTheirClientHasLoaded(t *testing.T) {
	w := newWorld(t, worldPlan{})
	w.do(w.visitor("Admin").Type("/bot motd set Welcome"))
	w.Wait(time.Second)
	greetings := 0
	w.onPacket = func(p bc.Packet) { greetings += strings.Count(string(p.Payload), "Welcome") }

	slow := w.register("Slow")
	slow.Behave(bcsim.Behaviour{LoadTime: 2 * time.Second})
	w.do(slow.Join(actortest.Room))
	w.Wait(2500 * time.Millisecond)
	if timesSeen(slow, "Welcome") != 1 {
		t.Errorf("the joiner saw %v", slow.Seen())
	}

	// Another bot may name a version, and never send its character.
	mute := w.register("Mute")
	mute.Behave(bcsim.Behaviour{LoadTime: time.Hour})
	w.do(mute.Join(actortest.Room))
	w.Wait(4 * time.Second)
	if greetings != 1 {
		t.Errorf("%d greetings were sent while the second joiner was loading", greetings)
	}
	w.Wait(2 * time.Second)
	if greetings != 2 {
		t.Errorf("%d greetings were sent in all", greetings)
	}
}

func TestFriendsMayBeepCommands(t *testing.T) {
	tn, server, players := simulatedRoom(t, 4)
	a, b, oneSided, stranger := players[0], players[1], players[2], players[3]
	a.Befriend(1)
	a.Befriend(1)
	b.Befriend(1)
	oneSided.Send("ChatRoomChat", map[string]any{"Type": "Hidden", "Content": "ChatRoomFriendRequestAdd", "Target": 1})
	tn.Wait(5 * time.Second)
	count := map[events.Status]int{}
	for _, e := range actortest.Recorded[coreevent.ActionFinished](tn) {
		count[e.Status]++
	}
	if count[events.PersistedObserved] != 2 || count[events.PersistenceNotObserved] != 1 {
		t.Errorf("outcomes: %v", count)
	}

	server.Cut(1)
	tn.Wait(2 * time.Minute)
	a.Befriend(1)
	for _, p := range []*bcsim.Player{a, b, stranger} {
		p.Beep(1, "!credits")
		p.Send("AccountBeep", map[string]any{"MemberNumber": 1, "BeepType": "Leash", "Message": "!credits"})
	}
	tn.Wait(3 * time.Second)
	b.Leave()
	b.Beep(1, "!credits")
	tn.Wait(3 * time.Second)
	for p, want := range map[*bcsim.Player]int{a: 1, b: 1, stranger: 0} {
		if answers := timesSeen(p, "You have") + len(p.Beeps()); answers != want || len(p.FriendRequests()) != want {
			t.Errorf("%v got %d answers and %d acceptances, want %d", p.Number(), answers, len(p.FriendRequests()), want)
		}
	}
	if got := actortest.Recorded[coreevent.CommandReceived](tn); len(got) != 2 {
		t.Errorf("commands: %+v", got)
	}
}

func TestModEnvelopesFollowTheSwitch(t *testing.T) {
	var heard []string
	tn, turn := speaking(t, actortest.Options{})
	turn(func(ctx feature.Context) {
		feature.SubscribeEnvelopes(ctx, func(_ bc.MemberNumber, e mods.Envelope, err error) {
			heard = append(heard, fmt.Sprintf("%s%v", e.Data, err))
		})
	})
	const data = `{"type":"quince"}`
	for _, on := range []bool{false, true, false} {
		tn.Command(1, map[bool]string{true: "feature enable mods", false: "feature disable mods"}[on])
		before := len(tn.Sent())
		heard = nil
		tn.Sync("ChatRoomMessage", map[string]any{"Sender": 2, "Type": "Hidden", "Content": "ABCLMsg", "Dictionary": []json.RawMessage{[]byte(data)}})
		var err error
		turn(func(ctx feature.Context) {
			err = feature.SendEnvelope(ctx, 2, mods.Envelope{Op: mods.Message, Data: []byte(data)}, nil)
		})
		sent := strings.Contains(fmt.Sprint(tn.Sent()[before:]), data)
		if sent != on || (err == nil) != on || len(heard) != 1 || !strings.Contains(heard[0], map[bool]string{true: data, false: "are off"}[on]) {
			t.Errorf("on=%v: sent=%v, err=%v, heard %q", on, sent, err, heard)
		}
	}
	leavesNoTrace(t, tn, "quince")
}

func TestModSyncIsLooselyCorrelated(t *testing.T) {
	tn, _, players := simulatedRoom(t, 2)
	admin := players[0]
	players[1].Behave(bcsim.Behaviour{Modded: true})
	for _, line := range []string{"feature enable mods", "testmods @3", "testmods"} {
		admin.Type("/bot " + line)
		tn.Wait(6 * time.Second)
	}
	if timesSeen(admin, "#3 sent a valid ABCL:sync") != 1 || timesSeen(admin, "asked Player A #2 for a sync, and saw none") != 1 {
		t.Errorf("the admin saw %v", admin.Seen())
	}
	leavesNoTrace(t, tn, "0.0.0-simulated")
}

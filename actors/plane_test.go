package actors_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

func prepared(q bc.Request) func(*bc.Room) (bc.Request, error) {
	return func(*bc.Room) (bc.Request, error) { return q, nil }
}

// askAs starts a request, and keeps its outcome under name.
func askAs[S bc.Sync](p *puppet, ctx feature.Context, name string, q bc.Request, a feature.Question[S]) (cancel func()) {
	a.Summary, a.Prepare = name, prepared(q)
	return feature.Ask(ctx, a, func(s S, o feature.Outcome) {
		if o.Status.Confirmed() {
			o.Sync = s
		}
		p.outcomes[name] = o
	})
}

func searchAs(p *puppet, ctx feature.Context, name string) (cancel func()) {
	return askAs(p, ctx, name, bc.ChatRoomSearch{Query: name}, feature.Question[bc.ChatRoomSearchResult]{})
}

// play has the feature call f, and lets what it starts be written.
func (p *puppet) play(tn *actortest.Town, f func(feature.Context)) {
	p.run(tn, f)
	tn.Pause(false)
	tn.Wait(0)
}

func TestPlaneReachesEveryStatus(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	const private = "hunter2"
	type allow = feature.Question[bc.ChatRoomAllowItem]
	type single = feature.Question[bc.ChatRoomSyncSingle]
	second := func(s bc.ChatRoomSyncSingle) bool { return s.Character.MemberNumber == 2 }
	p.play(tn, func(ctx feature.Context) {
		send := func(name string, check *feature.ReadBack) {
			s := feature.Send{Summary: name, Prepare: prepared(bc.AccountBeep{MemberNumber: 2, Message: private}), ReadBack: check}
			feature.Dispatch(ctx, s, func(o feature.Outcome) { p.outcomes[name] = o })
		}
		friends := feature.Question[bc.AccountQueryResult]{Prepare: prepared(bc.AccountQuery{Query: bc.OnlineFriends})}
		send("plain", nil)
		send("shown", feature.ReadBackBy(friends, func(r bc.AccountQueryResult) bool { return len(r.Friends()) == 0 }))
		send("not shown", feature.ReadBackBy(friends, func(r bc.AccountQueryResult) bool { return len(r.Friends()) > 0 }))
		send("unread", feature.ReadBackBy(feature.Question[bc.ChatRoomSearchResult]{Prepare: prepared(bc.ChatRoomSearch{})},
			func(bc.ChatRoomSearchResult) bool { return true }))
		askAs(p, ctx, "direct", bc.ChatRoomAllowItem{MemberNumber: 2}, allow{})
		askAs(p, ctx, "classified", bc.ChatRoomAllowItem{MemberNumber: 3}, allow{Classify: func(bc.ChatRoomAllowItem) string { return "denied" }})
		askAs(p, ctx, "synced", bc.ChatRoomCharacterUpdate{}, single{Match: second})
		askAs(p, ctx, "current", bc.ChatRoomCharacterUpdate{}, single{Match: second, Current: func(*bc.Room) (bc.ChatRoomSyncSingle, bool) {
			return bc.ChatRoomSyncSingle{Character: bc.Character{MemberNumber: 2}}, true
		}})
		askAs(p, ctx, "refused", bc.PasswordResetProcess{NewPassword: private}, feature.Question[bc.PasswordResetResponse]{})
		askAs(p, ctx, "silent", bc.AccountOwnership{MemberNumber: 2}, feature.Question[bc.AccountOwnership]{})
	})
	tn.Sync("PasswordResetResponse", "InvalidPasswordResetInfo")
	for _, n := range []int{9, 2, 3} {
		tn.Sync("ChatRoomAllowItem", map[string]any{"MemberNumber": n, "AllowItem": n == 2})
		tn.Sync("ChatRoomSyncSingle", map[string]any{"Character": map[string]any{"MemberNumber": n}})
		tn.Wait(500 * time.Millisecond)
	}
	tn.Wait(10 * time.Second)

	p.want(t, "plain", events.DispatchedUnconfirmed, "", true)
	p.want(t, "shown", events.PersistedObserved, "", true)
	p.want(t, "not shown", events.PersistenceNotObserved, feature.NotShown, true)
	p.want(t, "unread", events.DispatchedUnconfirmed, "", true)
	p.want(t, "direct", events.Acknowledged, "", true)
	p.want(t, "classified", events.Failed, "denied", true)
	p.want(t, "synced", events.Observed, "", true)
	p.want(t, "current", events.AlreadySatisfied, "", false)
	p.want(t, "refused", events.Failed, feature.Refused, true)
	p.want(t, "silent", events.TimedOutUnobserved, feature.TimedOut, true)
	if s, _ := p.outcomes["direct"].Sync.(bc.ChatRoomAllowItem); !s.AllowItem {
		t.Errorf("the answer is %+v", s)
	}
	if s, _ := p.outcomes["current"].Sync.(bc.ChatRoomSyncSingle); !second(s) {
		t.Errorf("the current state is %+v", s)
	}

	// The second search is durable, and waits for its turn, when the town dies.
	p.play(tn, func(ctx feature.Context) {
		searchAs(p, ctx, "A")
		searchAs(p, ctx, "B")
	})
	tn.Crash()
	tn.Start()
	reached := map[events.Status]bool{
		events.Requested:  len(actortest.Recorded[coreevent.ActionRequested](tn)) > 0,
		events.Dispatched: len(actortest.Recorded[coreevent.ActionDispatched](tn)) > 0,
	}
	for _, end := range actortest.Recorded[coreevent.ActionFinished](tn) {
		reached[end.Status] = true
	}
	for _, status := range coreevent.Statuses() {
		if !reached[status] {
			t.Errorf("no action reached %s", status)
		}
	}
	for _, e := range tn.Events() {
		if strings.Contains(string(e.Data), private) {
			t.Errorf("the log has %s", e.Data)
		}
	}
}

func TestPlaneKeepsToTheContracts(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	before := len(tn.Sent())
	p.play(tn, func(ctx feature.Context) {
		askAs(p, ctx, "dispatch only", bc.AccountBeep{}, feature.Question[bc.AccountBeep]{})
		askAs(p, ctx, "progress", bc.AccountLogin{}, feature.Question[bc.LoginQueue]{})
		askAs(p, ctx, "unrelated", bc.ChatRoomSearch{}, feature.Question[bc.ServerInfo]{})
		askAs(p, ctx, "no matcher", bc.ChatRoomGame{}, feature.Question[bc.ChatRoomGameResponse]{})
		feature.Dispatch(ctx, feature.Send{Prepare: prepared(bc.ChatRoomLeave(""))}, func(o feature.Outcome) { p.outcomes["session"] = o })
	})
	for _, name := range []string{"dispatch only", "progress", "unrelated", "no matcher", "session"} {
		p.want(t, name, events.Failed, feature.Unsupported, false)
	}
	if sent := tn.Sent()[before:]; len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}

	p.play(tn, func(ctx feature.Context) { searchAs(p, ctx, "evicted") })
	tn.Sync("ForceDisconnect", "ErrorRateLimited")
	p.want(t, "evicted", events.Failed, feature.Refused, true)
}

func TestPlaneLateAnswerNeverCompletesTheNext(t *testing.T) {
	late := func(tn *actortest.Town) { tn.Sync("ChatRoomSearchResult", []any{map[string]any{"Name": "A"}}) }
	for name, c := range map[string]struct {
		reason  string
		between func(tn *actortest.Town, cancel func())
	}{
		"never": {feature.TimedOut, func(tn *actortest.Town, _ func()) { tn.Wait(8 * time.Second) }},
		"late": {feature.TimedOut, func(tn *actortest.Town, _ func()) {
			tn.Wait(6 * time.Second)
			late(tn)
		}},
		"later than the linger": {feature.TimedOut, func(tn *actortest.Town, _ func()) {
			tn.LogDown(true) // which holds the ping back
			tn.Wait(15 * time.Second)
			if n := len(packetsOf(tn, "ChatRoomSearch")); n != 1 {
				t.Errorf("%d searches were sent before the ping's answer", n)
			}
			late(tn)
			tn.LogDown(false)
			tn.Wait(3 * time.Second)
		}},
		"cancelled": {feature.Cancelled, func(tn *actortest.Town, cancel func()) {
			cancel()
			tn.Wait(time.Second)
			late(tn)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			tn, p := newPuppetTown(t, actortest.Options{})
			var cancel func()
			p.play(tn, func(ctx feature.Context) {
				cancel = searchAs(p, ctx, "A")
				searchAs(p, ctx, "B")
			})
			c.between(tn, func() { p.play(tn, func(feature.Context) { cancel() }) })
			tn.Sync("ChatRoomSearchResult", []any{map[string]any{"Name": "B"}})
			tn.Wait(10 * time.Second)
			p.want(t, "A", events.TimedOutUnobserved, c.reason, true)
			p.want(t, "B", events.Acknowledged, "", true)
			if got, _ := p.outcomes["B"].Sync.(bc.ChatRoomSearchResult); len(got) != 1 || got[0].Name != "B" {
				t.Errorf("B was answered with %+v", got)
			}
		})
	}
}

func TestPlaneCancelBeforeTheWriteSendsNothing(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	p.play(tn, func(ctx feature.Context) {
		searchAs(p, ctx, "A")()
		feature.Dispatch(ctx, feature.Send{Prepare: prepared(bc.AccountDifficulty(1))}, func(o feature.Outcome) { p.outcomes["B"] = o })()
	})
	p.want(t, "A", events.Failed, feature.Cancelled, false)
	p.want(t, "B", events.Failed, feature.Cancelled, false)
	if n := len(packetsOf(tn, "ChatRoomSearch")) + len(packetsOf(tn, "AccountDifficulty")); n > 0 {
		t.Errorf("%d packets were sent", n)
	}
}

func TestPlaneSubscriptionEndsOnCancel(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	var heard []string
	p.play(tn, func(ctx feature.Context) {
		var cancel func()
		cancel = feature.Subscribe(ctx, func(s bc.ServerMessage) {
			heard = append(heard, "once "+string(s))
			cancel()
		})
		feature.Subscribe(ctx, func(s bc.ServerMessage) { heard = append(heard, string(s)) })
	})
	tn.Sync("ServerMessage", "a")
	tn.Sync("PasswordResetResponse", "other")
	tn.Sync("ServerMessage", "b")
	tn.Stop()
	tn.Start()
	tn.Sync("ServerMessage", "c")
	if want := []string{"once a", "a", "b"}; !slices.Equal(heard, want) {
		t.Errorf("heard %q, want %q", heard, want)
	}
}

func TestPlaneFriendsComeBackWithTheLogin(t *testing.T) {
	var friends []bc.MemberNumber
	tn := actortest.New(t, actortest.Options{
		Dialer: func(c socket.Clock) socket.Dialer {
			server := bcsim.NewServer(bcsim.Options{Clock: c})
			if _, err := server.AddAccount(actortest.Account, actortest.Password); err != nil {
				t.Fatal(err)
			}
			return server.Dialer("http://localhost")
		},
		Features: []func() feature.Feature{func() feature.Feature {
			return feature.Feature{Name: "x-pal", Observe: func(ctx feature.Context, o bc.Observation) {
				if o.Room == nil {
					return
				}
				if o.Before == nil && friends == nil {
					feature.Dispatch(ctx, feature.Send{Prepare: prepared(bc.AccountUpdate{FriendList: []bc.MemberNumber{7}})}, nil)
				}
				friends = append([]bc.MemberNumber{}, o.Room.Friends...)
			}}
		}},
	})
	for _, when := range []string{"the write", "a new login"} {
		tn.Wait(5 * time.Second)
		if !slices.Equal(friends, []bc.MemberNumber{7}) {
			t.Errorf("after %s, the friends are %v", when, friends)
		}
		tn.Stop()
		friends = []bc.MemberNumber{}
		tn.Start()
	}
}

func TestPlaneProbeAnswersNoRequest(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	p.play(tn, func(ctx feature.Context) {
		askAs(p, ctx, "email", bc.AccountUpdateEmail{}, feature.Question[bc.AccountQueryResult]{Timeout: time.Minute})
	})
	tn.Wait(61 * time.Second)
	if len(packetsOf(tn, "AccountQuery")) == 0 {
		t.Fatal("the quiet link was not probed")
	}
	p.want(t, "email", events.TimedOutUnobserved, feature.TimedOut, true)

	p.play(tn, func(ctx feature.Context) {
		askAs(p, ctx, "status", bc.AccountQuery{Query: bc.EmailStatus}, feature.Question[bc.AccountQueryResult]{})
	})
	tn.Wait(3 * time.Second)
	p.want(t, "status", events.Acknowledged, "", true)
}

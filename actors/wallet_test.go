package actors_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

func pay(t *testing.T, tn *actortest.Town, id string, moves ...feature.Move) feature.Receipt {
	t.Helper()
	receipt, err := tn.Actors().Pay(t.Context(), events.ByCLI, feature.Operation{ID: id, Moves: moves})
	if err != nil {
		t.Fatal(err)
	}
	return receipt
}

func reasonOf(err error) string {
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		return refusal.Reason
	}
	return fmt.Sprint(err)
}

func ledgerOf(t *testing.T, tn *actortest.Town) events.Ledger {
	t.Helper()
	ledger, err := tn.Actors().Ledger(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return ledger
}

func TestOperationHappensOnceFor30Days(t *testing.T) {
	tn := actortest.New(t, actortest.Options{Configure: func(c *actors.Config) { c.Rooms = nil }})
	grant, short := feature.OperationID(tn.Now(), "grant"), feature.OperationID(tn.Now(), "short")
	pay(t, tn, short, feature.Transfer(2, 3, 5))
	first := pay(t, tn, grant, feature.Grant(2, 50, 30))
	if want := (feature.Receipt{Amount: 30, Balance: events.Balance{Available: 30}}); first != want {
		t.Fatalf("a grant under a ceiling gave %+v, want %+v", first, want)
	}
	pay(t, tn, "", feature.Forfeit(2, 10))

	first.Repeated = true
	for _, end := range []func(){tn.Crash, tn.Stop, func() { tn.Wait(30 * 24 * time.Hour); tn.Stop() }} {
		end()
		tn.Start()
		pay(t, tn, "", feature.Grant(9, 1, 0))
		if again := pay(t, tn, grant, feature.Grant(2, 50, 30)); again != first {
			t.Errorf("a repeat gave %+v, want %+v", again, first)
		}
		// The member could afford it by now, but the first answer stands.
		if again := pay(t, tn, short, feature.Transfer(2, 3, 5)); !again.Repeated || reasonOf(again.Err) != feature.Insufficient {
			t.Errorf("a repeated refusal gave %+v", again)
		}
		if got := reasonOf(pay(t, tn, grant, feature.Grant(2, 51, 30)).Err); got != feature.ReusedID {
			t.Errorf("the same ID with another amount gave %s", got)
		}
	}
	tn.Wait(time.Second)
	if got := reasonOf(pay(t, tn, grant, feature.Grant(2, 50, 30)).Err); got != feature.StaleID {
		t.Errorf("an ID of over 30 days gave %s", got)
	}
	if got := ledgerOf(t, tn).Members[2]; got != (events.Balance{Available: 20}) {
		t.Errorf("the member ends with %+v, want 20 available", got)
	}
}

func TestAPaymentOnNobodysBehalfWaitsForTheLog(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.LogDown(true)
	ctx, giveUp := context.WithCancel(t.Context())
	giveUp() // it is heeded once fake time has run out
	began := tn.Now()
	receipt, err := tn.Actors().Pay(ctx, "", feature.Operation{Moves: []feature.Move{feature.Grant(2, 10, 0)}})
	if err == nil || tn.Now().Sub(began) < time.Second {
		t.Errorf("while the log was down, Pay returned %+v, %v after %v", receipt, err, tn.Now().Sub(began))
	}
}

func TestWalletRefusals(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	pay(t, tn, "", feature.Grant(2, 10, 0), feature.Reserve("open", 2, 4))
	before := ledgerOf(t, tn)
	for reason, cases := range map[string][][]feature.Move{
		feature.Insufficient: {
			{feature.Reserve("a", 2, 7)},
			{feature.Transfer(2, 3, 4), feature.Transfer(2, 3, 4)}, // all or nothing
		},
		feature.AtCeiling:      {{feature.Grant(2, 1, 10)}},
		feature.Overflow:       {{feature.Grant(3, events.MaxCredits-9, 0)}, {feature.Grant(3, 1<<63-1, 0)}, {feature.Settle("open", 1<<63-1)}},
		feature.BadReservation: {{feature.Reserve("open", 2, 1)}, {feature.Refund("none")}, {feature.Refund("open"), feature.Settle("open", 0)}},
		feature.BadOperation:   {nil, {feature.Grant(2, 0, 0)}, {feature.Grant(0, 1, 0)}, {feature.Transfer(2, 2, 1)}, {feature.Transfer(2, 3, -1)}, {feature.Settle("open", -1)}},
	} {
		for _, moves := range cases {
			if got := reasonOf(pay(t, tn, "", moves...).Err); got != reason {
				t.Errorf("%+v gave %s, want %s", moves, got, reason)
			}
		}
	}
	if after := ledgerOf(t, tn); fmt.Sprint(after) != fmt.Sprint(before) {
		t.Errorf("refusals changed the ledger from %v to %v", before, after)
	}
}

type staked struct{ N int }

func (staked) EventType() string { return "x-test.staked" }
func (staked) Describe() string  { return "Staked." }

type stakes struct{ Seen []int }

func (s *stakes) Evolve(d events.Data) { s.Seen = append(s.Seen, d.(staked).N) }

// newTable stakes 10 with an event attached, and records another on its own.
func newTable() feature.Feature {
	state := &stakes{}
	return feature.Feature{Name: "x-table", Events: []events.Data{staked{}}, State: state, Commands: []feature.Command{
		{Name: "stake", Run: func(ctx feature.Context, call feature.Call) error {
			n := len(state.Seen)
			ctx.Pay(feature.Operation{
				Moves: []feature.Move{feature.Reserve(fmt.Sprint(n), call.From, 10)}, Events: []events.Data{staked{n}},
			}, func(r feature.Receipt) { call.Reply(reasonOf(r.Err)) })
			return nil
		}},
		{Name: "mark", Run: func(ctx feature.Context, call feature.Call) error {
			ctx.Record(staked{len(state.Seen)})
			call.Reply(fmt.Sprint(state.Seen))
			return nil
		}},
	}}
}

func TestFeatureEventsCommitWithTheirPayment(t *testing.T) {
	for seed := range uint64(20) {
		tn := actortest.New(t, actortest.Options{Seed: seed, Features: []func() feature.Feature{newTable}})
		tn.Join(2, 1, 1)
		pay(t, tn, "", feature.Grant(2, 25, 0))
		tn.Pause(true)
		for _, line := range []string{"stake", "mark", "stake", "stake", "mark"} {
			tn.Command(2, line)
		}
		tn.Pause(false)
		if got, want := tn.Replies(2), []string{"<nil>", "[0 1]", "<nil>", feature.Insufficient, "[0 1 2 3]"}; !slices.Equal(got, want) {
			t.Fatalf("seed %d: the replies are %q, want %q", seed, got, want)
		}
		log := tn.Events()
		for i, e := range log {
			if strings.Contains(string(e.Data), `"kind":"reserve"`) && e.Type == "wallet.moved" &&
				(log[i+1].Type != "x-test.staked" || log[i+1].Commit != e.Commit) {
				t.Errorf("seed %d: event %d is not committed with the feature's", seed, e.Position)
			}
		}
	}
}

func TestReservationEndsWithItsFeature(t *testing.T) {
	for name, end := range map[string]func(*actortest.Town){
		"crash":         func(tn *actortest.Town) { tn.Crash(); tn.Start() },
		"stop":          func(tn *actortest.Town) { tn.Stop(); tn.Start() },
		"feature panic": func(tn *actortest.Town) { tn.Panic("feature/plaza/x-table"); tn.Position(2, 2, 2) },
		"host panic":    func(tn *actortest.Town) { tn.Panic("command/"); tn.Command(2, "stake") },
	} {
		t.Run(name, func(t *testing.T) {
			tn := actortest.New(t, actortest.Options{Features: []func() feature.Feature{newTable}})
			tn.Join(2, 1, 1)
			pay(t, tn, "", feature.Grant(2, 25, 0))
			tn.Command(2, "stake")
			if got := ledgerOf(t, tn).Members[2]; got != (events.Balance{Available: 15, Reserved: 10}) {
				t.Fatalf("after the stake the balance is %+v", got)
			}
			end(tn)
			if got := ledgerOf(t, tn).Members[2]; got != (events.Balance{Available: 25}) {
				t.Errorf("the balance is %+v, want all 25 available", got)
			}
		})
	}
}

func TestAuditNamesWhoOrderedEachMove(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Join(2, 3, 5)
	tn.Join(3, 9, 9)
	tn.SetAdmins(actortest.Bot, 1, 3)
	tn.Command(3, "map teleport @2 to xy:5,5")
	tn.Position(2, 5, 5)
	tn.Wait(3 * time.Hour)
	tn.Command(3, "map walk @2 to xy:9,5")
	tn.Command(1, "audit @2")
	got := regexp.MustCompile(`ID \w+`).ReplaceAllString(strings.Join(tn.Replies(1), "|"), "ID")
	want := `The last moves of Member #2, newest first:
2026-01-01 15:00 UTC, just now: Member #3 ordered a walk from 5,5 to 9,5: still under way. ID
2026-01-01 12:00 UTC, 3 h ago: Member #3 ordered a teleport from 3,5 to 5,5: completed at 5,5 after 1 step. ID`
	if got != want {
		t.Errorf("the audit is\n%s\nwant\n%s", got, want)
	}
}

type hidden struct{ Secret events.Sealed }

func (hidden) EventType() string       { return "x-test.hidden" }
func (hidden) Describe() string        { return "Hid a secret." }
func (h *hidden) Evolve(d events.Data) { *h = d.(hidden) }

func TestSealedSecretNeedsItsKey(t *testing.T) {
	newSafe := func() feature.Feature {
		state := &hidden{}
		return feature.Feature{Name: "x-safe", Events: []events.Data{hidden{}}, State: state, Commands: []feature.Command{
			{Name: "safe", Run: func(ctx feature.Context, call feature.Call) error {
				if call.Text != "" {
					ctx.Record(hidden{ctx.Seal([]byte(call.Text))})
				}
				secret, err := ctx.Open(state.Secret)
				call.Reply(fmt.Sprint(string(secret), errors.Is(err, events.ErrWrongKey)))
				return nil
			}},
		}}
	}
	key, _ := events.ParseKey(events.NewKeyText())
	first := key.ID()
	tn := actortest.New(t, actortest.Options{Features: []func() feature.Feature{newSafe}, Configure: func(c *actors.Config) { c.Key = key }})
	tn.Join(2, 1, 1)
	tn.Command(2, "safe opensesame")
	for range 2 {
		tn.Stop()
		tn.Start()
		tn.Command(2, "safe")
		key, _ = events.ParseKey(events.NewKeyText())
	}
	if got, want := tn.Replies(2), []string{"opensesamefalse", "opensesamefalse", "true"}; !slices.Equal(got, want) {
		t.Errorf("the replies are %q, want %q", got, want)
	}
	if output := strings.Join(tn.Output(), "\n"); strings.Count(output, "missing_key="+first) != 1 {
		t.Errorf("the start with another key did not name the missing one:\n%s", output)
	}
	if slices.ContainsFunc(tn.Events(), func(e events.Event) bool { return strings.Contains(string(e.Data), "opensesame") }) {
		t.Error("the secret is in the log")
	}
}

func TestStopLeavesNothingReserved(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	pay(t, tn, "", feature.Grant(2, 10, 0), feature.Reserve("open", 2, 4))
	tn.Stop()
	log := tn.Events()
	moves := actortest.Recorded[events.CreditsMoved](tn)
	if last := moves[len(moves)-1]; last.Kind != events.Refund || log[len(log)-1].Type != "town.released" {
		t.Errorf("the run ends with %+v and %s, want a refund and then the release", last, log[len(log)-1].Type)
	}
}

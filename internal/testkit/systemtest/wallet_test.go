package systemtest_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

// A till is the wallet's rules, written again as simply as can be.
type till struct {
	available map[bc.MemberNumber]int64
	stakes    map[string]feature.Move
}

func newTill() *till {
	return &till{available: map[bc.MemberNumber]int64{}, stakes: map[string]feature.Move{}}
}

func (m *till) balances() map[bc.MemberNumber]events.Balance {
	all := map[bc.MemberNumber]events.Balance{}
	for n, amount := range m.available {
		all[n] = events.Balance{Available: amount}
	}
	for _, s := range m.stakes {
		all[s.Member] = events.Balance{Available: m.available[s.Member], Reserved: all[s.Member].Reserved + s.Amount}
	}
	return withCredits(all)
}

func withCredits(all map[bc.MemberNumber]events.Balance) map[bc.MemberNumber]events.Balance {
	maps.DeleteFunc(all, func(_ bc.MemberNumber, b events.Balance) bool { return b == events.Balance{} })
	return all
}

// apply reports whether v is allowed.
func (m *till) apply(v feature.Move) bool {
	stake, open := m.stakes[v.Reservation]
	switch v.Kind {
	case events.Grant:
		if v.Ceiling > 0 {
			b := m.balances()[v.Member]
			v.Amount = min(v.Amount, v.Ceiling-b.Available-b.Reserved)
		}
		m.available[v.Member] += max(v.Amount, 0)
		return v.Amount > 0
	case events.Forfeit:
		m.available[v.Member] = max(0, m.available[v.Member]-v.Amount)
		return true
	case events.Settle, events.Refund:
		if v.Kind == events.Refund {
			v.Amount = stake.Amount
		}
		if open {
			m.available[stake.Member] += v.Amount
			delete(m.stakes, v.Reservation)
		}
		return open
	}
	if open || m.available[v.Member] < v.Amount {
		return false
	}
	m.available[v.Member] -= v.Amount
	if v.Kind == events.Reserve {
		m.stakes[v.Reservation] = v
	} else {
		m.available[v.Target] += v.Amount
	}
	return true
}

func (m *till) restart() {
	for name := range m.stakes {
		m.apply(feature.Refund(name))
	}
}

func randomMove(r *rand.Rand) feature.Move {
	member, amount, name := bc.MemberNumber(1+r.IntN(12)), 1+r.Int64N(60), strconv.Itoa(r.IntN(8))
	return []feature.Move{
		feature.Grant(member, amount, 0),
		feature.Grant(member, amount, 100),
		feature.Reserve(name, member, amount),
		feature.Reserve(name, member, amount),
		feature.Settle(name, amount/2*r.Int64N(3)),
		feature.Refund(name),
		feature.Forfeit(member, 2*amount),
		feature.Transfer(member, member%12+1, amount),
	}[r.IntN(8)]
}

// checkBooks holds the wallet, the log and the projection to the till.
func checkBooks(t *testing.T, town *actors.Town, log events.Reader, model *till) {
	t.Helper()
	ledger, err := town.Ledger(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	sum := ledger.House
	for n, b := range ledger.Members {
		sum += b.Available + b.Reserved
		if b.Reserved != 0 {
			t.Errorf("%s still has %d reserved", n, b.Reserved)
		}
	}
	if got, want := withCredits(ledger.Members), model.balances(); sum != 0 || !maps.Equal(got, want) {
		t.Errorf("the wallet sums to %d and holds\n%v, want\n%v", sum, got, want)
	}

	catalog, _ := events.NewCatalog(actors.EventTypes()...)
	if _, err := audit.Verify(t.Context(), log, catalog, audit.Options{}); err != nil {
		t.Error(err)
	}
	store := sqlitestore.New(t.TempDir())
	defer store.Close()
	if err := projections.NewRunner(log, folds.Balances(log, store), nil).CatchUp(t.Context()); err != nil {
		t.Fatal(err)
	}
	records, err := store.LastOfEach(t.Context(), folds.BalancesName, 1<<62)
	if err != nil {
		t.Fatal(err)
	}
	got := map[bc.MemberNumber]events.Balance{}
	for _, record := range records {
		var b events.Balance
		n, err := strconv.Atoi(record.Key)
		if err = errors.Join(err, json.Unmarshal([]byte(record.Value), &b)); err != nil {
			t.Fatal(err)
		}
		got[bc.MemberNumber(n)] = b
	}
	if !maps.Equal(withCredits(got), model.balances()) {
		t.Errorf("the projection holds\n%v, want\n%v", got, model.balances())
	}
}

func TestWalletUnderDuplicatesAndCrashes(t *testing.T) {
	operations := testsize.Pick(12_000, 100_000) // either is past the first snapshot
	r, model, log := rand.New(rand.NewPCG(3, 3)), newTill(), memlog.New()
	tn := actortest.New(t, actortest.Options{Seed: 3, Log: log, Configure: func(c *actors.Config) { c.Rooms = nil }})
	gone, cancel := context.WithCancel(t.Context())
	cancel()

	type done struct {
		op      feature.Operation
		receipt feature.Receipt
	}
	var recent [200]done
	crashes, repeats := map[bool]int{}, 0 // crashes by whether the operation landed
	for i := range operations {
		tn.Wait(time.Hour / 4) // months pass, so the wallet forgets as it goes
		if old := recent[r.IntN(len(recent))]; old.op.ID != "" && r.IntN(8) == 0 {
			again, err := tn.Actors().Pay(t.Context(), events.ByCLI, old.op)
			old.receipt.Repeated = true
			if err != nil || fmt.Sprint(again) != fmt.Sprint(old.receipt) {
				t.Fatalf("operation %s gave %+v, and then %+v, %v", old.op.ID, old.receipt, again, err)
			}
			repeats++
		}

		op := feature.Operation{ID: feature.OperationID(tn.Now(), strconv.Itoa(i)), Moves: []feature.Move{randomMove(r)}}
		landed, allowed := false, false
		if r.IntN(1000) == 0 {
			// The process dies with the operation either just durable, or just not.
			if landed = r.IntN(2) == 0; landed {
				tn.CrashAfter(1)
				allowed = model.apply(op.Moves[0])
			} else {
				tn.LogDown(true)
			}
			if _, err := tn.Actors().Pay(gone, events.ByCLI, op); !errors.Is(err, context.Canceled) {
				t.Fatalf("operation %s was answered before it could be: %v", op.ID, err)
			}
			tn.Crash()
			tn.LogDown(false)
			tn.Start()
			model.restart()
			crashes[landed]++
		}
		if !landed {
			allowed = model.apply(op.Moves[0])
		}
		receipt, err := tn.Actors().Pay(t.Context(), events.ByCLI, op)
		if err != nil || receipt.Repeated != landed || (receipt.Err == nil) != allowed {
			t.Fatalf("%+v gave %+v, %v; want repeated %t, allowed %t", op, receipt, err, landed, allowed)
		}
		recent[i%len(recent)] = done{op, receipt}
	}
	tn.Crash()
	tn.Start()
	model.restart()
	checkBooks(t, tn.Actors(), log, model)
	t.Logf("%d operations, %d repeats, %d crashes", operations, repeats, crashes[true]+crashes[false])
	if crashes[true] == 0 || crashes[false] == 0 {
		t.Errorf("%d crashes came after a write and %d before one, want both kinds", crashes[true], crashes[false])
	}
}

const cashierEnv = "VERATOWN_TEST_CASHIER"

// nthOperation is the same in every process.
func nthOperation(start time.Time, n int) feature.Operation {
	move := randomMove(rand.New(rand.NewPCG(uint64(n), 9)))
	return feature.Operation{ID: feature.OperationID(start, strconv.Itoa(n)), Moves: []feature.Move{move}}
}

func startBank(t *testing.T, dir string) (*actors.Town, events.Log) {
	t.Helper()
	log, err := sqlitelog.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	town, err := actors.Start(t.Context(), actors.Config{Log: log})
	if err != nil {
		t.Fatal(err)
	}
	return town, log
}

// cashier is the process that gets killed. It repeats the last operations that
// were answered, goes on with new ones, and prints each answer.
func cashier(t *testing.T, order string) {
	var dir string
	var start int64
	var next int
	if _, err := fmt.Sscanf(order, "%q %d %d", &dir, &start, &next); err != nil {
		t.Fatal(err)
	}
	town, _ := startBank(t, dir)
	for n := max(0, next-5); ; n++ {
		receipt, err := town.Pay(t.Context(), events.ByCLI, nthOperation(time.UnixMilli(start), n))
		if err != nil {
			t.Fatal(err)
		}
		fmt.Println(n, receipt.Repeated, receipt.Err == nil)
	}
}

func TestWalletSurvivesKill9(t *testing.T) {
	if order := os.Getenv(cashierEnv); order != "" {
		cashier(t, order)
	}
	dir, start, model, next := t.TempDir(), time.Now(), newTill(), 0
	r := rand.New(rand.NewPCG(4, 4))
	for range 8 {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestWalletSurvivesKill9$")
		cmd.Env = append(os.Environ(), fmt.Sprintf("%s=%q %d %d", cashierEnv, dir, start.UnixMilli(), next))
		out, err := cmd.StdoutPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatal("the cashier did not start")
		}
		killAt, restarted := next+20+r.IntN(100), false
		for lines := bufio.NewScanner(out); lines.Scan(); {
			var n int
			var repeated, allowed bool
			if _, err := fmt.Sscan(lines.Text(), &n, &repeated, &allowed); err != nil {
				t.Fatalf("the cashier said %q", lines.Text())
			}
			if n < next {
				if !repeated {
					t.Fatalf("operation %d was answered before the kill, and happened again after it", n)
				}
				continue
			}
			// An operation that was durable but not answered came before the restart.
			if !repeated && !restarted {
				model.restart()
				restarted = true
			}
			if want := model.apply(nthOperation(start, n).Moves[0]); allowed != want {
				t.Fatalf("operation %d was allowed: %t, want %t", n, allowed, want)
			}
			next = n + 1
			if n == killAt {
				_ = cmd.Process.Kill() // Wait tells
			}
		}
		if err := cmd.Wait(); err == nil || next <= killAt {
			t.Fatalf("the cashier ended by itself at operation %d: %v", next, err)
		}
	}

	town, log := startBank(t, dir)
	defer log.Close()
	last := nthOperation(start, next)
	receipt, err := town.Pay(t.Context(), events.ByCLI, last)
	if err != nil {
		t.Fatal(err)
	} else if !receipt.Repeated {
		model.restart()
	}
	model.apply(last.Moves[0])
	town.Stop()
	<-town.Done()

	model.restart()
	if town, err = actors.Start(t.Context(), actors.Config{Log: log}); err != nil {
		t.Fatal(err)
	}
	checkBooks(t, town, log, model)
	town.Stop()
	<-town.Done()
}

package patrols_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/patrols"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/testkit/helpertest"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// These tests open logs as the first release wrote them, when the patrols' state held their definitions.

const (
	patrolStream, locationStream = "feature/plaza/patrols", "feature/plaza/locations"

	oldWell   = `{"key":"well","name":"well","region":"xy:5,0"}`
	oldExit   = `{"key":"gate","tile":"xy:4,2","to":"garden","entry":"xy:1,2"}`
	oldRounds = `{"key":"rounds","helper":"guard","dwell":"0s","pace":"500ms","paces":{"garden":"1m"},"waypoints":[{"tile":"xy:2,3"},` +
		`{"tile":"xy:5,3","dwell":"1.5s","if":["not occupied:well"]},{"tile":"xy:6,4","if":["time:22:00-06:00","pose:Kneeel"]}],` +
		`"interrupts":[{"location":"well","say":"Mind the well.","cooldown":"1d"}]}`
)

// aWhileAgo is an hour before the start of every test's town.
func aWhileAgo(t *testing.T) time.Time {
	t.Helper()
	return actortest.New(t, actortest.Options{}).Now().Add(-time.Hour).UTC().Truncate(time.Second)
}

// reopen starts a town on log, and checks that it has all that both tests store.
func reopen(t *testing.T, log events.Log) {
	t.Helper()
	s := &scene{helpertest.New(t, simtown.Room{Sketch: plaza}, simtown.Room{Sketch: garden}, 1, actortest.Options{Log: log})}
	s.visits("plaza/2,3", "plaza/5,3", "plaza/2,3")
	s.Say("!patrol show", "dwell 0, pace 500ms, in garden 1m; started.", "2. xy:5,3, dwell 1.5s, if not occupied:well", "cooldown 1d")
	s.Say("!exit list", "gate from 4,2 to 1,2 in garden")
	before := len(recorded[patrols.Interrupted](s))
	visitor := s.Join("Visitor", "plaza", 5, 1)
	s.Do(visitor.Walk(grid.Point{X: 5}))
	s.Wait(time.Second)
	if len(recorded[patrols.Interrupted](s)) != before {
		t.Error("the interrupt's cooldown was lost")
	}
	s.Say("!patrol edit rounds drop 3", "Changed")
	s.Say(`!patrol interrupt rounds well say:"Mind the well." cooldown:30m`, "Changed")
	s.Do(visitor.Walk(grid.Point{X: 5, Y: 1}), visitor.Pause(time.Second), visitor.Walk(grid.Point{X: 5}))
	s.Wait(time.Second)
	if len(recorded[patrols.Interrupted](s)) != before+1 {
		t.Error("the shorter cooldown is not over")
	}
}

func TestAnOldLogOpensWhole(t *testing.T) {
	t.Parallel()
	log, at, hash, versions := memlog.New(), aWhileAgo(t), "", map[string]uint64{}
	for i, old := range [][3]string{
		{locationStream, "location.saved", oldWell},
		{patrolStream, "exit.saved", oldExit},
		{patrolStream, "patrol.saved", oldRounds},
		{patrolStream, "patrol.started", `{"patrol":"rounds"}`},
		{patrolStream, "exit.saved", strings.Replace(oldExit, "gate", "rounds", 1)},
		{patrolStream, "exit.removed", `{"key":"rounds"}`},
		{patrolStream, "patrol.interrupted", fmt.Sprintf(`{"patrol":"rounds","place":"well","member":77,"at":%q}`, at.Format(time.RFC3339))},
	} {
		n := uint64(i + 1)
		id := events.NewID(at, n)
		versions[old[0]]++
		e := events.Event{
			Position: n, Commit: n, Stream: old[0], Version: versions[old[0]], Type: old[1], Schema: 1,
			Time: at, ID: id, Correlation: id, By: events.ByCLI, Data: json.RawMessage(old[2]),
		}
		e.Hash = e.Sum(hash)
		hash = e.Hash
		must(t, log.Append(t.Context(), []events.Event{e}))
	}
	reopen(t, log)
}

func TestAnOldBaseOpensWhole(t *testing.T) {
	t.Parallel()
	log, at, head := memlog.New(), aWhileAgo(t), events.Head{Position: 9, Hash: strings.Repeat("ab", 32)}
	state := fmt.Sprintf(`{"patrols":{"rounds":%s},"exits":{"gate":%s},"standings":{"rounds":{"started":true,"called":{"well":%q}}}}`,
		oldRounds, oldExit, at.Format(time.RFC3339))
	streams := fmt.Sprintf(`{%q:{"Version":8,"State":{"of":%s}},%q:{"Version":1,"State":{"of":{"locations":{"well":%s}}}}}`,
		patrolStream, state, locationStream, oldWell)
	part := fmt.Sprintf(`{"format":1,"book":{"Head":{"position":9,"hash":%q},"Streams":%s,"Actions":{}}}`, head.Hash, streams)
	must(t, log.Prune(t.Context(), events.Base{Head: head, Time: at, Parts: map[string]json.RawMessage{"streams": json.RawMessage(part)}}))
	reopen(t, log)
}

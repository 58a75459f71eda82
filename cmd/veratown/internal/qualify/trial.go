package qualify

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

var errLostRoom = errors.New("the bot lost its connection or its room during the checks")

// A trial is the feature that runs the checks.
//
// Its script reads from top to bottom, and is a coroutine: it runs only inside
// the feature's turns, and gives the turn back whenever it has to wait. So it
// may use the Context, and needs no locks.
type trial struct {
	plan
	name    string        // the room's
	timeout time.Duration // a step's
	news    chan<- any

	ctx    feature.Context
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	// broken is why the run has no result. Once it is set, no wait waits.
	broken error

	// current names the check that is under way.
	current string
	ready   map[bc.MemberNumber]bool
	// latencies are those of every reported teleport, and unreported counts the
	// teleports that should have been.
	latencies  []time.Duration
	unreported int
}

func (t *trial) feature() feature.Feature {
	return feature.Feature{
		Name:    "x-qualify",
		Summary: "Checks that members can be moved.",
		Commands: []feature.Command{{
			Name:    "ready",
			Summary: "Say that you have done as asked.",
			Run: func(_ feature.Context, call feature.Call) error {
				t.ready[call.From] = true
				t.resume()
				return nil
			},
		}},
		Start:   t.start,
		Observe: t.observe,
		Stop:    func(feature.Context) { t.stop() },
	}
}

func (t *trial) start(ctx feature.Context) error {
	if t.ctx != nil {
		return errors.New("the checks crashed") // a script can't go on from a turn that was undone
	}
	t.ctx, t.ready = ctx, map[bc.MemberNumber]bool{}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		t.news <- ended{t.script()}
	})
	t.resume()
	return nil
}

func (t *trial) observe(ctx feature.Context, o bc.Observation) {
	if o.Before != nil && o.Room == nil && t.broken == nil {
		t.broken = errLostRoom
	}
	for _, n := range t.targets {
		if o.Room.Member(n) == nil {
			delete(t.ready, n)
		} else if o.Before.Member(n) == nil && n != o.Room.Self {
			ctx.Whisper(n, askWelcome)
		}
	}
	t.resume()
}

// await waits until cond holds, for at most d, and reports whether it does.
func (t *trial) await(d time.Duration, cond func() bool) bool {
	late := false
	cancel := t.ctx.After(d, func() {
		late = true
		t.resume()
	})
	defer cancel()
	for t.broken == nil && !late && !cond() {
		if !t.yield(struct{}{}) {
			t.broken = errors.New("the bot stopped during the checks")
		}
	}
	return t.broken == nil && cond()
}

func (t *trial) pause(d time.Duration) { t.await(d, func() bool { return false }) }

// do runs the actions side by side, and returns their outcomes in the same order.
func (t *trial) do(actions ...feature.Action) []feature.Outcome {
	outcomes := make([]feature.Outcome, len(actions))
	if t.broken != nil {
		return outcomes
	}
	for i, a := range actions {
		t.ctx.Do(a, func(o feature.Outcome) {
			outcomes[i] = o
			t.resume()
		})
	}
	// The town ends every action long before this.
	t.await(time.Hour, func() bool {
		return !slices.ContainsFunc(outcomes, func(o feature.Outcome) bool { return o.Status == "" })
	})
	return outcomes
}

// ask whispers an instruction to n, and waits until done says that it was followed.
func (t *trial) ask(n bc.MemberNumber, instruction, what string, done func() bool) error {
	if t.broken != nil {
		return t.broken
	}
	t.ctx.Whisper(n, instruction)
	return t.expect(n, what, done)
}

// expect waits for n to do something, which what names as in "waiting for n to".
func (t *trial) expect(n bc.MemberNumber, what string, done func() bool) error {
	t.news <- waiting(fmt.Sprintf("Waiting for %s to %s.", n, what))
	defer func() { t.news <- working(t.current) }()
	if !t.await(t.patience, done) {
		return fmt.Errorf("waited %s for %s to %s", t.patience, n, what)
	}
	return nil
}

// settled reports whether n is on the map, and has said so.
func (t *trial) settled(n bc.MemberNumber) bool {
	_, placed := t.ctx.Room().Tile(n)
	return placed && t.ready[n]
}

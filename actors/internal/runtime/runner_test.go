package runtime

import (
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/internal/coreevent"
)

// steppedEnv returns an Env whose actors run only within settle.
func steppedEnv(t *testing.T) (env *Env, settle func()) {
	var due []func()
	env = NewEnv(WithRuntime(t.Context(), Runtime{
		Clock: wallClock{}, Random: secureRandom, Cleanup: t.Cleanup,
		Schedule: func(run func()) { due = append(due, run) },
	}), slog.New(slog.DiscardHandler))
	return env, func() {
		for ; len(due) > 0; due = due[1:] {
			due[0]()
		}
	}
}

// A recorder records as many small events as each message says.
type recorder struct{ sh *Scope }

func (r recorder) Receive(msg any) {
	n, _ := msg.(int)
	for range n {
		r.sh.Record(coreevent.TownReleased{})
	}
}

func TestNoCommitOutgrowsABackend(t *testing.T) {
	env, settle := steppedEnv(t)
	var commits []int
	env.Writer = env.NewRef()
	env.Writer.Serve(func(msg any) {
		switch msg := msg.(type) {
		case Load:
			msg.Reply.Answer(nil)
		case Append:
			commits = append(commits, len(msg.Events))
		}
	})
	actor := env.NewRef()
	actor.Run("test", nil, func(sh *Scope) (Core, State) { return recorder{sh}, nil })
	// The first two wait for the state to load, and so share a turn.
	for _, counts := range [][]int{{2000, 2001}, {4000}, {1}} {
		for _, n := range counts {
			actor.Tell(n)
		}
		settle()
	}
	if want := []int{2000, 2001, 1}; !slices.Equal(commits, want) {
		t.Errorf("the commits have %v events, want %v", commits, want)
	}
}

func TestAPanicOutsideACoreStopsTheTown(t *testing.T) {
	env, settle := steppedEnv(t)
	var failure error
	env.Fail = func(err error) { failure = err }
	actor := env.NewRef()
	actor.Serve(func(msg any) { panic(msg) })
	actor.Tell("unheard of")
	settle()
	if failure == nil || !strings.Contains(failure.Error(), "unheard of") {
		t.Errorf("the town's failure is %v", failure)
	}
}

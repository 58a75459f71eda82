package games_test

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/script"
)

// A meddler is a child whose next call has something happen while it is under way.
type meddler struct {
	*script.Child
	log       bytes.Buffer
	meanwhile func()
}

// A noticed caller tells of its first question.
type noticed struct {
	script.Caller
	asked chan struct{}
}

func (n noticed) Ask(question string) string {
	select {
	case n.asked <- struct{}{}:
	default:
	}
	return n.Caller.Ask(question)
}

func (m *meddler) Call(ctx context.Context, p *script.Program, c script.Caller) (output string, err error) {
	meanwhile := m.meanwhile
	if meanwhile == nil {
		return m.Child.Call(ctx, p, c)
	}
	m.meanwhile = nil
	asked, done := make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(done)
		output, err = m.Child.Call(ctx, p, noticed{c, asked})
	}()
	<-asked
	meanwhile()
	<-done
	return output, err
}

func kill(t *testing.T, pid int64) {
	if pid <= 0 {
		t.Fatal("the log has no child's pid")
	}
	child, err := os.FindProcess(int(pid))
	if err == nil {
		err = child.Kill()
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestAHostileScriptChangesNothingAndDelaysNoOtherGame(t *testing.T) {
	for _, tt := range []struct{ name, body, reason, shown string }{
		{"an endless loop", `for (;;) g.random()`, script.OutOfTime, "game.js:3: it took over 1 s"},
		{"a hang in a built-in", `new Array(4e9).includes(1)`, script.OutOfTime, "it took over 1 s"},
		{"a catastrophic regex", `/(a+)+$/.test("a".repeat(99) + "!")`, script.OutOfTime, "game.js:3: it took over 1 s"},
		{"string doubling", `for (let s = "x"; ; ) s += s`, script.OutOfMemory, "game.js:3: it needed over 64 MiB"},
		{"deep recursion", `(function f() { f() })()`, script.Threw, "game.js:3: InternalError: stack overflow"},
		{"an import from outside", `import("os")`, script.Threw, `game.js:3: it can't import "os"`},
		{"a killed child", `for (;;);`, script.Died, "ended during the call"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			engine := &meddler{}
			engine.Child = script.NewChild(slog.New(slog.NewJSONHandler(&engine.log, nil)))
			t.Cleanup(engine.Close)
			tn := town{actortest.New(t, actortest.Options{Configure: func(cfg *actors.Config) { cfg.Scripts = engine }}), t}
			tn.Join(1, 0, 0)
			tn.Join(2, 1, 0)
			tn.Join(3, 2, 0)
			tn.Expect(1, "credits grant @2 5", "Granted")
			if engine.log.Len() > 0 {
				t.Errorf("a town without a game has started a child: %s", &engine.log)
			}

			tn.add(command("g.state.n++; g.charge(member, 5); g.say('It happened.'); g.after(5, 't');\n"+tt.body, "credits charge"))
			other := gameOf(`export default { commands: { knock: { run(g, { member }) { g.tell(member, "Come in.") } } } }`)
			other.Key = "other"
			tn.add(other)
			before, pid := tn.state(), gjson.Get(engine.log.String(), "pid").Int()
			engine.meanwhile = func() {
				if tt.reason == script.Died {
					kill(t, pid)
				}
				tn.Expect(3, "knock", "Come in.")
			}
			tn.Expect(2, "go", "changed nothing")

			tn.Expect(1, "game show toy", tt.shown)
			tn.Expect(2, "credits", "5 credits")
			tn.Expect(3, "knock", "Come in.")
			if after := tn.state(); after != before || tn.Said() != "" {
				t.Errorf("the data went from %s to %s, and the room heard %q", before, after, tn.Said())
			}
			var reasons []string
			for _, e := range tn.Events() {
				if e.Type == "game.failed" {
					reasons = append(reasons, gjson.GetBytes(e.Data, "reason").Str)
				}
			}
			if strings.Join(reasons, " ") != tt.reason {
				t.Errorf("the log has the failures %q, want %s", reasons, tt.reason)
			}
		})
	}
}

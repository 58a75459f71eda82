package script

import (
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
)

var echo = handler(`return ask(input)`)

func mustEcho(t testing.TB, c *Child) {
	t.Helper()
	if got := outcome(t.Context(), c, echo, &caller{input: "hello"}); got != "hello" {
		t.Fatalf("a harmless call got %q", got)
	}
}

// begin starts a call of a script that asks once, and returns once it has. Then the script waits for release.
func begin(t *testing.T, c *Child, body string, release func()) (*caller, <-chan string) {
	asked, result := make(chan struct{}), make(chan string, 1)
	once := sync.OnceFunc(func() { close(asked); release() })
	caller := &caller{onAsk: func(string) string { once(); return "" }}
	go func() { result <- outcome(t.Context(), c, handler(`ask(""); `+body), caller) }()
	<-asked
	return caller, result
}

func TestScriptsThatHangDelayNoOther(t *testing.T) {
	t.Parallel()
	c := newChild(t)
	var results []<-chan string
	for _, body := range []string{`for (;;) try { for (;;); } finally { continue }`, `/(a+)+$/.test("a".repeat(99) + "!")`, `for (;;) ask("")`} {
		_, result := begin(t, c, body, func() {})
		results = append(results, result)
	}
	first := c.current
	mustEcho(t, c)
	for i, result := range results {
		if len(result) > 0 {
			t.Errorf("script %d ended before the harmless call", i)
		}
	}
	for i, result := range results {
		if got := <-result; !strings.HasPrefix(got, OutOfTime+" game.js:") {
			t.Errorf("script %d: %s", i, got)
		}
	}
	if c.current != first {
		t.Error("the child was replaced")
	}
}

func TestAHangInsideABuiltInCostsOthersNothing(t *testing.T) {
	t.Parallel()
	c := newChild(t)
	mustEcho(t, c)
	first := c.current
	_, hung := begin(t, c, `new Array(4e9).includes(1)`, func() {})
	if got := <-hung; got != "out_of_time it took over 1 s" {
		t.Error(got)
	}
	if c.current == nil || c.current == first {
		t.Error("the child was not replaced at once")
	}
	mustEcho(t, c)
}

// The VM's limit does not count its stack, and each call of f puts a megabyte there.
const stackBomb = `const f = () => { bound() }, bound = f.bind(null, ...Array(65000)); f()`

func TestTheChildsWholeMemoryIsBounded(t *testing.T) {
	t.Parallel()
	c := newChild(t)
	release := make(chan struct{})
	bystander, innocent := begin(t, c, `return "fine"`, func() { <-release })
	got := outcome(t.Context(), c, handler(stackBomb), nil)
	close(release)
	if strings.HasPrefix(got, OutOfTime) {
		t.Skip("this machine hands out memory so slowly that the time was up first")
	}
	if got != "out_of_memory it needed over 64 MiB" {
		t.Error(got)
	}
	if got := <-innocent; got != "fine" || bystander.begins < 2 {
		t.Errorf("the bystander got %q after %d beginnings", got, bystander.begins)
	}
}

func TestMemoryThatRunsOutInSmallPieces(t *testing.T) {
	t.Parallel()
	got := outcome(t.Context(), newChild(t), handler(`const most = new Uint8Array(31 << 20), more = new Uint8Array(15 << 20), rest = new Uint8Array(7 << 20); for (let o; ; ) o = { o }`), nil)
	if !strings.HasPrefix(got, OutOfMemory) {
		t.Error(got)
	}
}

func TestADeathFailsOnlyTheCallsUnderWay(t *testing.T) {
	var log strings.Builder
	c := NewChild(slog.New(slog.NewTextHandler(&log, nil)))
	defer c.Close()
	if c.current != nil {
		t.Error("it has started before its first call")
	}
	mustEcho(t, c)
	c.current.kill()
	mustEcho(t, c)

	second := c.current
	killer := &caller{onAsk: func(string) string { second.kill(); <-second.ended; return "" }}
	if got := outcome(t.Context(), c, echo, killer); !strings.HasPrefix(got, Died) || killer.begins != 1 {
		t.Errorf("got %q after %d beginnings", got, killer.begins)
	}
	mustEcho(t, c)

	third := c.current
	c.Close()
	if got := outcome(t.Context(), c, echo, nil); got != errClosed.Error() || third.cmd.ProcessState == nil {
		t.Errorf("after Close, a call got %q, and the process is %v", got, third.cmd.ProcessState)
	}
	if strings.Count(log.String(), "has died") != 2 {
		t.Errorf("the log should have two deaths:\n%s", &log)
	}
}

func TestTheChildKeepsOnlyRecentPrograms(t *testing.T) {
	c := newChild(t)
	var calls sync.WaitGroup
	for first := range 4 {
		calls.Go(func() {
			for i := range 2 * maxPrograms / 3 {
				want := fmt.Sprint((first*maxPrograms/3 + i) % (maxPrograms + 9))
				if got := outcome(t.Context(), c, handler(`return ask("`+want+`")`), nil); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		})
	}
	calls.Wait()
	c.current.sending.Lock()
	defer c.current.sending.Unlock()
	if n := len(c.current.programs); n != maxPrograms {
		t.Errorf("it has %d programs", n)
	}
}

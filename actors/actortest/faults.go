package actortest

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/internal/wallet"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/fakeclock"
)

const injected = "a panic that the test asked for"

var (
	errDead = errors.New("the process is dead")
	errDisk = errors.New("the disk is full")
)

type faults struct {
	logDown     bool
	crashIn     int  // commits
	crashEarly  bool // the last of them is lost
	panicIn     string
	allowPanics bool
}

func (f *faults) intercept(stream string) {
	if f.panicIn != "" && strings.HasPrefix(stream, f.panicIn) {
		f.panicIn = ""
		panic(injected)
	}
}

// Crash kills the town as kill -9 would: whatever is not in the log is lost.
func (tn *Town) Crash() {
	tn.process.dead = true
	for _, c := range tn.process.conns {
		c.Close()
	}
}

// CrashAfter crashes the town right after its nth commit from now, before
// anyone hears that it is durable. Until then no two turns share a commit, so
// some n reaches each place at which a log can end. With 0 it calls that off.
func (tn *Town) CrashAfter(n int) { tn.faults.crashIn, tn.faults.crashEarly = n, false }

// CrashBefore is like [Town.CrashAfter], but the nth commit is lost. Packets
// that only waited for the one before may have been written.
func (tn *Town) CrashBefore(n int) { tn.faults.crashIn, tn.faults.crashEarly = n, true }

// LogDown makes every append fail, or work again.
func (tn *Town) LogDown(down bool) {
	tn.faults.logDown = down
	if !down && !tn.paused {
		tn.Wait(time.Second) // the writer's next try
		tn.quiet()
	}
}

// Panic makes the next turn panic, at its end, of a core whose stream begins
// with prefix, such as "member/plaza/2" or "feature/plaza/locations".
func (tn *Town) Panic(prefix string) { tn.faults.panicIn = prefix }

// AllowPanics is for a test whose own feature panics.
func (tn *Town) AllowPanics() { tn.faults.allowPanics = true }

// processClock stops a process's timers when it dies.
type processClock struct {
	*fakeclock.Clock
	p *process
}

func (c processClock) AfterFunc(d time.Duration, f func()) func() bool {
	return c.Clock.AfterFunc(d, func() {
		if !c.p.dead {
			f()
		}
	})
}

// disk is the log as one process sees it.
type disk struct {
	events.Log
	tn *Town
	p  *process
}

func (d disk) Append(ctx context.Context, commit []events.Event) error {
	if d.p.dead {
		return errDead
	} else if d.tn.faults.logDown {
		return errDisk
	} else if d.tn.faults.crashEarly && d.tn.faults.crashIn == 1 {
		d.tn.faults.crashIn = 0
		d.tn.Crash()
		return errDead
	}
	if err := d.Log.Append(ctx, commit); err != nil {
		return err
	}
	for _, e := range commit {
		if e.Position > uint64(len(d.tn.events)) { // an append may be repeated
			d.tn.committed(e)
		}
	}
	if d.tn.faults.crashIn--; d.tn.faults.crashIn == 0 {
		d.tn.Crash()
		return errDead
	}
	return nil
}

func (d disk) SaveSnapshot(ctx context.Context, s events.Snapshot) error {
	if store, ok := d.Log.(events.Snapshots); ok && !d.p.dead {
		return store.SaveSnapshot(ctx, s)
	}
	return nil
}

func (d disk) LoadSnapshot(ctx context.Context) (events.Snapshot, error) {
	if store, ok := d.Log.(events.Snapshots); ok {
		return store.LoadSnapshot(ctx)
	}
	return events.Snapshot{}, nil
}

func (d disk) Base(ctx context.Context) (events.Base, error) { return events.BaseOf(ctx, d.Log) }

// wire is the network as one process sees it.
type wire struct {
	tn *Town
	p  *process
}

func (w wire) Dial(h socket.Handler) socket.Conn {
	c := &tap{wire: w, handler: h}
	if !w.p.dead {
		c.conn = w.tn.dialer.Dial(c)
		w.p.conns = append(w.p.conns, c.conn)
	}
	return c
}

// A tap shows the rules all that crosses one link.
type tap struct {
	wire
	handler socket.Handler
	conn    socket.Conn
	self    bc.MemberNumber
	read    uint64
	sent    []time.Time
}

func (c *tap) Receive(p bc.Packet) {
	if !c.p.dead {
		c.read++
		if p.Event == "LoginResponse" {
			c.self = bc.MemberNumber(gjson.GetBytes(p.Payload, "MemberNumber").Int())
		}
		c.tn.rules.received(c.self, c.read, p)
		c.handler.Receive(p)
	}
}

func (c *tap) Closed(cause error) {
	if !c.p.dead {
		c.handler.Closed(cause)
	}
}

func (c *tap) Send(p bc.Packet) error {
	if c.p.dead {
		return socket.ErrOffline
	}
	if err := c.conn.Send(p); err != nil {
		return err
	}
	c.sent = append(c.sent, c.tn.Now())
	c.tn.rules.paced(c.sent)
	c.tn.written(c.self, p)
	return nil
}

func (c *tap) Close() {
	if c.conn != nil {
		c.conn.Close()
	}
}

// logHandler keeps the town's own log lines, and fails the test on a panic.
type logHandler struct {
	tn    *Town
	p     *process
	attrs []slog.Attr
}

func (logHandler) Enabled(context.Context, slog.Level) bool { return true }
func (h logHandler) WithGroup(string) slog.Handler          { return h }

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = append(slices.Clone(h.attrs), attrs...)
	return h
}

func (h logHandler) Handle(_ context.Context, r slog.Record) error {
	if h.p.dead {
		return nil
	}
	r.AddAttrs(h.attrs...)
	fields := []string{r.Message}
	for a := range r.Attrs {
		fields = append(fields, a.String())
	}
	line := strings.Join(fields, " ")
	h.tn.output = append(h.tn.output, line)
	broken := strings.Contains(r.Message, "panicked") || strings.Contains(r.Message, "skipping an event")
	// A feature whose refund meets the wallet's panic restarts to have it made. Only the first panic counts.
	expected := strings.Contains(line, injected) || strings.Contains(line, wallet.ErrRestarted.Error())
	if broken && !expected && !h.tn.faults.allowPanics {
		h.tn.t.Errorf("actortest: %s", line)
	}
	return nil
}

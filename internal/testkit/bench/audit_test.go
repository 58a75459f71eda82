package bench

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/sqlitefile"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

// BenchmarkAudit runs the audit commands, as processes, on a log of 100,000 events
// and one of a million. Each figure is the median of several runs, which
// alternate between the logs, so that other load on the machine falls on both.
func BenchmarkAudit(b *testing.B) {
	program := filepath.Join(b.TempDir(), "veratown")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, "../../../cmd/veratown").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	small, large := newAuditedLog(b, program, "100k", 100_000), newAuditedLog(b, program, "1M", 1_000_000)
	compare := func(name string, runs int, measure func(*auditedLog, *testing.B) map[string]float64) {
		b.Run(name, func(b *testing.B) {
			samples := map[*auditedLog]map[string][]float64{small: {}, large: {}}
			for range runs * b.N {
				for _, l := range []*auditedLog{small, large} {
					for unit, value := range measure(l, b) {
						samples[l][unit] = append(samples[l][unit], value)
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			for unit := range samples[small] {
				for l, figures := range samples {
					b.ReportMetric(slices.Sorted(slices.Values(figures[unit]))[len(figures[unit])/2], unit+"@"+l.name)
				}
			}
		})
	}

	compare("verify", 3, func(l *auditedLog, b *testing.B) map[string]float64 {
		scan := l.scan(b)
		took, cpu, peak := l.run(b, "verify")
		return map[string]float64{
			"scan-events/s": float64(l.events) / scan.Seconds(), "events/s": float64(l.events) / took.Seconds(),
			"%-of-scan": 100 * scan.Seconds() / took.Seconds(), "CPU-us/event": 1e6 * cpu.Seconds() / float64(l.events), "peak-MiB": peak,
		}
	})
	compare("explain", 15, func(l *auditedLog, b *testing.B) map[string]float64 {
		took, _, peak := l.run(b, "explain", l.route)
		return map[string]float64{"ms": millis(took), "peak-MiB": peak}
	})
	compare("start", 15, func(l *auditedLog, b *testing.B) map[string]float64 {
		return map[string]float64{"ms": millis(l.start(b))}
	})
}

// An auditedLog is a data directory with its projections and its snapshot up to date.
type auditedLog struct {
	program, name, dir string
	events             int
	route              string // the ID of one from the middle
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func newAuditedLog(b *testing.B, program, name string, n int) *auditedLog {
	l := &auditedLog{program: program, name: name, dir: b.TempDir(), events: n}
	log, err := sqlitelog.Open(b.Context(), l.dir)
	check(b, err)
	check(b, loggen.Write(b.Context(), log, loggen.Options{Seed: 1, Events: n}))
	store := sqlitestore.New(l.dir)
	for _, p := range folds.All(log, store) {
		check(b, projections.NewRunner(log, p, nil).CatchUp(b.Context()))
	}
	for e, err := range log.Read(b.Context(), uint64(n/2)) {
		check(b, err)
		if e.Type == (events.RouteStarted{}).EventType() {
			l.route = e.ID
			break
		}
	}
	check(b, errors.Join(store.Close(), log.Close()))
	l.start(b)
	return l
}

// scan reads every column of every row in one query, and copies no text.
func (l *auditedLog) scan(b *testing.B) time.Duration {
	began := time.Now()
	db, err := sqlitefile.OpenReader(filepath.Join(l.dir, "events.db"))
	check(b, err)
	defer db.Close()
	rows, err := db.QueryContext(b.Context(), `SELECT position, commit_at, version, schema, time,
		stream, type, id, correlation, causation, by, data, hash FROM events ORDER BY position`)
	check(b, err)
	defer rows.Close()
	n, text := new(int64), new(sql.RawBytes)
	fields := []any{n, n, n, n, n, text, text, text, text, text, text, text, text}
	for rows.Next() && err == nil {
		err = rows.Scan(fields...)
	}
	check(b, errors.Join(err, rows.Err()))
	return time.Since(began)
}

// run times a command. Its peak resident memory is known only on Linux. That is
// polled, since the figure that comes with its exit includes this process's.
func (l *auditedLog) run(b *testing.B, args ...string) (took, cpu time.Duration, peakMiB float64) {
	var out bytes.Buffer
	cmd := exec.CommandContext(b.Context(), l.program, append(args, "--data", l.dir)...)
	cmd.Stdout, cmd.Stderr = &out, &out
	began := time.Now()
	check(b, cmd.Start())
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	for poll := time.Tick(10 * time.Millisecond); ; {
		select {
		case err := <-exited:
			if err != nil {
				b.Fatalf("%v: %v\n%s", args, err, &out)
			}
			return time.Since(began), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peakMiB
		case <-poll:
			var kiB float64
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			_, peak, _ := bytes.Cut(status, []byte("VmHWM:"))
			_, _ = fmt.Sscan(string(peak), &kiB)
			peakMiB = max(peakMiB, kiB/1024)
		}
	}
}

// start times a town from opening its log to its durable claim. Stopping it
// saves a snapshot.
func (l *auditedLog) start(b *testing.B) time.Duration {
	began := time.Now()
	log, err := sqlitelog.Open(b.Context(), l.dir)
	check(b, err)
	town, err := actors.Start(b.Context(), actors.Config{Log: log})
	check(b, err)
	took := time.Since(began)
	town.Stop()
	<-town.Done()
	check(b, errors.Join(town.Err(), log.Close()))
	return took
}

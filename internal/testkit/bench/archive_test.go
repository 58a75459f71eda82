package bench

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/logscan"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/storage/archivefile"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

var archivedEvents = flag.Int("archived", 10_000_000, "the length of the longer history in BenchmarkSpeedOfArchives")

const (
	// eventsPerArchive is what the bot puts in one at most.
	eventsPerArchive = 500_000
	// stories is how many commands are explained, spread over a history.
	stories = 9
)

// BenchmarkSpeedOfArchives measures the disk that an archived event takes, and
// "veratown explain" in a long history beside one of a tenth of its length.
func BenchmarkSpeedOfArchives(b *testing.B) {
	program := os.Getenv("VERATOWN_PROGRAM")
	if program == "" {
		program = filepath.Join(b.TempDir(), "veratown")
		if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, "../../../cmd/veratown").CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	var t table
	archives, projections := diskPerEvent(b, program, max(*archivedEvents/100, 20_000))
	t.judge("Disk for an archived event", "%.1f bytes", archives+projections, 100, "the limit", atMost(1))
	t.add("  of which projections", fmt.Sprintf("%.1f bytes", projections))

	histories := []*archivedLog{newArchivedLog(b, program, *archivedEvents/10), newArchivedLog(b, program, *archivedEvents)}
	var took [2][]time.Duration
	var peak [2]float64
	for round := range 3 * stories {
		for i, h := range histories {
			elapsed, _, mib := h.run(b, "explain", h.commands[round%len(h.commands)])
			took[i], peak[i] = append(took[i], elapsed), max(peak[i], mib)
		}
	}
	name, baseline := fmt.Sprintf("explain of an archived command, %d events", *archivedEvents), fmt.Sprint("at ", *archivedEvents/10)
	t.judge(name, "%.0f ms", millis(median(took[1])), millis(median(took[0])), baseline, atMost(1.5))
	t.judge("  its peak memory", "%.1f MiB", peak[1], peak[0], baseline, atMost(1.5))
	t.print(os.Stdout)
	b.ReportMetric(0, "ns/op")
}

func longAgo() time.Time { return time.Now().AddDate(0, 0, -40) }

// diskPerEvent has the program prune a log in two halves, so that one archive has a base.
func diskPerEvent(b *testing.B, program string, n int) (archives, projections float64) {
	l := &auditedLog{program: program, dir: b.TempDir()}
	log, err := sqlitelog.Open(b.Context(), l.dir)
	check(b, err)
	check(b, loggen.Write(b.Context(), log, loggen.Options{Seed: 1, Events: n, End: longAgo(), Commit: 1000}))
	middle, _, err := logscan.EventAt(b.Context(), log, uint64(n/2))
	check(b, errors.Join(err, log.Close()))
	l.run(b, "prune", "--before", middle.Time.Format(time.RFC3339))
	l.run(b, "prune", "--before", "30d")
	l.run(b, "rebuild")
	l.run(b, "verify")
	perEvent := func(pattern string) (size float64) {
		paths, err := filepath.Glob(filepath.Join(l.dir, pattern))
		check(b, err)
		for _, path := range paths {
			info, err := os.Stat(path)
			check(b, err)
			size += float64(info.Size()) / float64(n)
		}
		return size
	}
	return perEvent("archive/*"), perEvent("projections.db")
}

// An archivedLog has all but its last commit in archives, and its projections up to date.
type archivedLog struct {
	auditedLog
	commands []string
}

// newArchivedLog writes archives directly, which is many times quicker than filling a log
// and pruning it. Their bases hold no state: to explain a member's command needs none.
func newArchivedLog(b *testing.B, program string, n int) *archivedLog {
	l := &archivedLog{auditedLog: auditedLog{program: program, dir: b.TempDir()}}
	check(b, os.Mkdir(filepath.Join(l.dir, "archive"), 0o700))
	store := sqlitestore.New(l.dir)
	all := folds.All(memlog.New(), store)
	for _, p := range all {
		check(b, p.Reset(b.Context(), events.Head{}))
	}
	var (
		shelf   = archiveShelf{dir: filepath.Join(l.dir, "archive")}
		folded  events.Head
		last    []events.Event
		working sync.WaitGroup
		errs    [2]error
	)
	// One batch is archived and folded while the next is generated.
	for batch := range loggen.Commits(loggen.Options{Seed: 1, Events: n, End: longAgo(), Commit: min(n/100, 20_000)}) {
		working.Wait()
		check(b, errors.Join(errs[:]...))
		previous, from := last, folded
		last, folded = batch, logscan.HeadAt(batch[len(batch)-1])
		working.Go(func() { errs[0] = shelf.add(previous) })
		working.Go(func() {
			for _, p := range all {
				errs[1] = errors.Join(errs[1], p.Apply(b.Context(), from, batch))
			}
		})
		if int(from.Position) > (len(l.commands)+1)*n/(stories+1) {
			if i := slices.IndexFunc(batch, func(e events.Event) bool { return e.Type == "command.received" }); i >= 0 {
				l.commands = append(l.commands, batch[i].ID)
			}
		}
	}
	working.Wait()
	check(b, errors.Join(errs[0], errs[1], shelf.finish(), store.Close()))
	log, err := sqlitelog.Open(b.Context(), l.dir)
	check(b, err)
	check(b, log.Fill(b.Context(), events.Base{Head: shelf.head, Time: shelf.time}, func(yield func([]events.Event, error) bool) {
		yield(last, nil)
	}))
	check(b, log.Close())
	return l
}

// An archiveShelf writes events to one archive after another.
type archiveShelf struct {
	dir         string
	file        *os.File
	writer      *archivefile.Writer
	after, head events.Head
	time        time.Time
}

func (s *archiveShelf) add(batch []events.Event) (err error) {
	if s.file == nil && len(batch) > 0 {
		if s.file, err = os.Create(filepath.Join(s.dir, fmt.Sprintf("%010d.jsonl.gz", batch[0].Position))); err != nil {
			return err
		}
		s.writer, s.after = archivefile.NewWriter(s.file), s.head
		if s.after.Position > 0 {
			err = s.writer.Add(0, fmt.Appendf(nil, `{"base":{"head":{"position":%d,"hash":%q},"time":%q}}`+"\n",
				s.after.Position, s.after.Hash, s.time.Format(time.RFC3339Nano)))
		}
	}
	for _, e := range batch {
		line, malformed := e.MarshalJSON()
		if err := errors.Join(err, malformed, s.writer.Add(e.Position, append(line, '\n'))); err != nil {
			return err
		}
		s.head, s.time = logscan.HeadAt(e), e.Time
	}
	if s.head.Position-s.after.Position < eventsPerArchive {
		return nil
	}
	return s.finish()
}

func (s *archiveShelf) finish() error {
	if s.file == nil {
		return nil
	}
	defer func() { s.file = nil }()
	return errors.Join(s.writer.Finish(s.after, s.head), s.file.Close())
}

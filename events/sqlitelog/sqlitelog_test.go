package sqlitelog

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/sqlitefile"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

var _ events.Snapshots = (*Log)(nil)

var step = logtest.Entry{
	Stream: "member/plaza/123456", By: "member:567890", Causation: "1m3x0c5k20000000ab",
	Data: coreevent.ActionRequested{Kind: "map.step", Target: 123456, Summary: "move #123456 to 12,34", Awaits: true},
}

func TestSuite(t *testing.T) {
	logtest.Run(t, func(t *testing.T) func() (events.Log, error) {
		dir := filepath.Join(t.TempDir(), "new", "a #b %41 &c=é")
		return func() (events.Log, error) { return Open(t.Context(), dir) }
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *Log {
	t.Helper()
	l, err := Open(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	return l
}

func names(t *testing.T, dir string) []string {
	t.Helper()
	found, err := fs.Glob(os.DirFS(dir), "*")
	must(t, err)
	return found
}

func TestFilesArePrivateAndWhereAsked(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes, and no question marks in names")
	}
	t.Chdir(t.TempDir())
	const dir = "file:what?mode=memory"
	new(logtest.Writer).Append(t, open(t, dir), step)
	if !slices.Contains(names(t, dir), fileName) {
		t.Errorf("the directory holds %v", names(t, dir))
	}
	for _, name := range append(names(t, dir), ".") {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}

func TestReaderCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	for _, empty := range []string{dir, filepath.Join(dir, "missing")} {
		if _, err := OpenReader(t.Context(), empty); !errors.Is(err, events.ErrNoLog) || !strings.Contains(err.Error(), empty) {
			t.Errorf("got %v, want ErrNoLog with the directory", err)
		}
	}
	if got := names(t, dir); len(got) > 0 {
		t.Errorf("created %v", got)
	}

	l := open(t, dir)
	new(logtest.Writer).Append(t, l, step)
	must(t, l.Close())
	before := names(t, dir)
	r, err := OpenReader(t.Context(), dir)
	must(t, err)
	if n := verify(t, r); n != 1 {
		t.Errorf("read %d events, want 1", n)
	}
	must(t, r.Close())
	if after := names(t, dir); !slices.Equal(before, after) {
		t.Errorf("the files went from %v to %v", before, after)
	}
}

func TestRefusedFileIsUntouched(t *testing.T) {
	for statement, want := range map[string]error{
		"PRAGMA user_version = 2":   events.ErrNewerFormat,
		"PRAGMA application_id = 7": errForeign,
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, fileName)
		must(t, open(t, dir).Close())
		db, err := sql.Open("sqlite", path)
		must(t, err)
		_, err = db.ExecContext(t.Context(), "PRAGMA journal_mode = DELETE; "+statement)
		must(t, errors.Join(err, db.Close()))
		before, err := os.ReadFile(path)
		must(t, err)

		if _, err := Open(t.Context(), dir); !errors.Is(err, want) {
			t.Errorf("Open: got %v, want %v", err, want)
		}
		if _, err := OpenReader(t.Context(), dir); !errors.Is(err, want) {
			t.Errorf("OpenReader: got %v, want %v", err, want)
		}
		if after, _ := os.ReadFile(path); !slices.Equal(before, after) {
			t.Errorf("after %q, the file was changed", statement)
		}
	}
}

// verify checks a log's chain and returns its length.
func verify(t testing.TB, r events.Reader) uint64 {
	t.Helper()
	var head events.Head
	for e, err := range r.Read(t.Context(), 1) {
		if err != nil || e.Hash != e.Sum(head.Hash) {
			t.Fatalf("the chain breaks after position %d (error %v)", head.Position, err)
		}
		head = events.Head{Position: e.Position, Hash: e.Hash}
	}
	return head.Position
}

// The test binary runs itself as a writer that prints each durable position.
func TestWriterInAnotherProcess(t *testing.T) {
	const variable = "SQLITELOG_TEST_DIR"
	if dir := os.Getenv(variable); dir != "" {
		l, w := open(t, dir), new(logtest.Writer)
		for {
			fmt.Println(w.Append(t, l, step, step, step)[2].Position)
		}
	}

	dir := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+dir)
	out, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	lines := bufio.NewScanner(out)
	lines.Scan()

	_, err = Open(t.Context(), dir)
	if !errors.Is(err, ErrLocked) || !strings.Contains(err.Error(), fmt.Sprintf("pid %d ", child.Process.Pid)) || !strings.Contains(err.Error(), dir) {
		t.Errorf("a second writer got %v, want ErrLocked with the holder and the directory", err)
	}
	r, err := OpenReader(t.Context(), dir)
	must(t, err)
	for range 5 {
		lines.Scan()
		if n := verify(t, r); n == 0 || n%3 != 0 {
			t.Errorf("a reader saw %d events, want whole commits", n)
		}
	}
	must(t, r.Close())

	must(t, child.Process.Kill())
	last := lines.Text()
	for lines.Scan() {
		last = lines.Text()
	}
	_ = child.Wait()
	durable, err := strconv.ParseUint(last, 10, 64)
	must(t, err)
	if n := verify(t, open(t, dir)); n < durable || n%3 != 0 {
		t.Errorf("%d events outlived the kill, want whole commits and at least %d", n, durable)
	}
}

func BenchmarkAppend(b *testing.B) {
	l, w := open(b, b.TempDir()), new(logtest.Writer)
	for b.Loop() {
		w.Append(b, l, step, step)
	}
}

func BenchmarkRead(b *testing.B) {
	const total = 100_000
	dir := b.TempDir()
	l, w := open(b, dir), new(logtest.Writer)
	for range total / 1000 {
		w.Append(b, l, slices.Repeat([]logtest.Entry{step}, 1000)...)
	}
	must(b, l.Close())
	info, err := os.Stat(filepath.Join(dir, fileName))
	must(b, err)
	l = open(b, dir)

	run := func(name string, scan func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				scan(b)
			}
			b.ReportMetric(float64(total*b.N)/b.Elapsed().Seconds(), "events/s")
			b.ReportMetric(float64(info.Size())/total, "diskB/event")
		})
	}
	run("BareScan", func(b *testing.B) {
		rows, err := l.db.QueryContext(b.Context(), `SELECT * FROM events ORDER BY position`)
		must(b, err)
		defer rows.Close()
		for rows.Next() {
			continue
		}
		must(b, rows.Err())
	})
	run("CheckChain", func(b *testing.B) { verify(b, l) })
}

func TestAPanicInAWriteFreesTheWriter(t *testing.T) {
	l := open(t, t.TempDir())
	func() {
		defer func() { _ = recover() }()
		_ = sqlitefile.Update(t.Context(), l.db, func(context.Context, *sql.Tx) error { panic("in a write") })
	}()
	if held := l.db.Stats().InUse; held > 0 {
		t.Fatal("the transaction still has the only connection")
	}
	new(logtest.Writer).Append(t, l, step)
}

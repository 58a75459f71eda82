package cli

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

// An auditedTown is a data directory whose writer is running.
type auditedTown struct {
	*testing.T
	dir     string
	log     *sqlitelog.Log
	writer  logtest.Writer
	command string // the ID of the first event
	open    string // an action that is not finished
}

type laterEvent struct {
	Text string `json:"text"`
}

func (laterEvent) EventType() string { return "later.noted" }
func (laterEvent) Describe() string  { return "" }

const hostileText = "<\x1b]0;title\a\u009b2J\u202e\r\nforged\x7f>"

// newAuditedTown logs events 1 to 4 on 2026-01-01 and the rest a day later. The
// stored journal ends at event 3.
func newAuditedTown(t *testing.T) *auditedTown {
	w := &auditedTown{T: t, dir: t.TempDir()}
	var err error
	if w.log, err = sqlitelog.Open(t.Context(), w.dir); err != nil {
		t.Fatal(err)
	}
	store := sqlitestore.New(w.dir)
	t.Cleanup(func() { _, _ = store.Close(), w.log.Close() })

	w.command = w.add(logtest.Entry{Stream: "room/plaza", By: "member:1", Data: coreevent.CommandReceived{Command: "map walk", Channel: "chat"}})
	step := func(d events.Data) string {
		return w.add(logtest.Entry{Stream: "member/plaza/2", By: "member:1", Correlation: w.command, Data: d})
	}
	id := step(coreevent.ActionRequested{Kind: "map.step", Target: 2, Summary: "move #2 to 4,5"})
	step(coreevent.ActionDispatched{Action: id, Packet: "ChatRoomChat"})
	if err := projections.NewRunner(w.log, folds.Journal(store), nil).CatchUp(t.Context()); err != nil {
		t.Fatal(err)
	}
	step(coreevent.ActionFinished{Action: id, Status: events.Observed, Evidence: &events.Evidence{Sync: "ChatRoomSyncMapData", Shows: "#2 at 4,5"}})

	w.writer.Now = w.writer.Now.AddDate(0, 0, 1)
	w.open = w.add(logtest.Entry{Stream: "feature/old-inn/doors", By: "token:Ops", Data: coreevent.ActionRequested{Kind: "reply", Target: 3, Summary: hostileText}})
	w.add(logtest.Entry{Stream: "feature/old-inn/doors", Data: coreevent.ActionDispatched{Action: w.open, Packet: "ChatRoomChat"}})
	w.add(logtest.Entry{Stream: "room/plaza", Data: coreevent.MemberLeft{Member: 2}})
	w.add(logtest.Entry{Data: laterEvent{hostileText}})
	return w
}

func (w *auditedTown) add(e logtest.Entry) string { return w.writer.Append(w, w.log, e)[0].ID }

func runAudit(t *testing.T, status int, stdin string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if got := Main(t.Context(), args, strings.NewReader(stdin), &out, &errs); got != status {
		t.Fatalf("%q: exit status %d, want %d: %s", args, got, status, &errs)
	}
	return out.String(), errs.String()
}

// auditRows shortens JSON rows to the positions of events, or the statuses of actions.
func auditRows(t *testing.T, lines string) string {
	t.Helper()
	var rows []string
	for line := range strings.Lines(lines) {
		var row struct {
			Position json.Number
			Status   string
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		rows = append(rows, string(row.Position)+row.Status)
	}
	return strings.Join(rows, " ")
}

// Fake time begins before the town's dates, so its journal has not expired.
func TestAuditFilters(t *testing.T) { synctest.Test(t, testAuditFilters) }

func testAuditFilters(t *testing.T) {
	w := newAuditedTown(t)
	export, _ := runAudit(t, 0, "", "events", "--data", w.dir, "--json")
	for _, test := range []struct{ flag, events, journal string }{
		{"--wide", "1 2 3 4 5 6 7 8", "observed dispatched"},
		{"--room=Old Inn", "5 6", "dispatched"},
		{"--member=@2", "2 3 4 7", "observed"},
		{"--member=3", "5 6", "dispatched"},
		{"--requester=#1", "1 2 3 4", "observed"},
		{"--requester=Token:Ops", "5", "dispatched"},
		{"--stream=member/,town", "2 3 4 8", "observed"},
		{"--stream=*/plaza", "1 2 3 4 7", "observed"},
		{"--type=Map, action.finished", "4", "observed"},
		{"--type=act", "", ""},
		{"--status=dispatched", "3 6", "dispatched"},
		{"--status=Observed,timed-out-unobserved", "4", "observed"},
		{"--correlation=" + strings.ToUpper(w.command), "1 2 3 4", "observed"},
		{"--since=2026-01-02", "5 6 7 8", "dispatched"},
		{"--since=2026-01-02T13:00:06+01:00", "7 8", ""},
		{"--until=2026-01-01", "1 2 3 4", "observed"},
		{"--until=2026-01-01 12:00:02", "1 2", "observed"},
		{"--last=1", "8", "dispatched"},
	} {
		for command, want := range map[string]string{"events": test.events, "journal": test.journal} {
			for _, from := range []string{"--data=" + w.dir, "--from-file=-"} {
				out, _ := runAudit(t, 0, export, command, from, "--json", "--utc", test.flag)
				if got := auditRows(t, out); got != want {
					t.Errorf("%s %s %s: got %q, want %q", command, from, test.flag, got, want)
				}
			}
		}
	}
}

func TestAuditTables(t *testing.T) { synctest.Test(t, testAuditTables) }

func testAuditTables(t *testing.T) {
	w := newAuditedTown(t)
	got, _ := runAudit(t, 0, "", "journal", "--data", w.dir, "--utc", "--room", "plaza")
	const want = `POS  TIME                         ROOM   KIND      BY        STATUS    TOOK  WHAT
2    2026-01-01 12:00:01.000 UTC  plaza  map.step  member:1  observed  2s    move #2 to 4,5; BC showed #2 at 4,5
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got, _ := runAudit(t, 0, "", "events", "--data", w.dir); !strings.Contains(got, "Decided to move #2 to 4,5.") {
		t.Errorf("no description in\n%s", got)
	}
	for lines, args := range map[int][]string{9: {"events", "--wide"}, 3: {"journal", "--wide"}, 2: {"journal", "--json"}} {
		got, _ := runAudit(t, 0, "", append(args, "--data", w.dir)...)
		unsafe := strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
		if unsafe || strings.Count(got, "\n") != lines || !strings.Contains(got, "forged") {
			t.Errorf("%v printed %q", args, got)
		}
	}
}

func TestJournalListsThirtyDaysUnlessAskedForMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)))
		dir := newAuditedTown(t).dir
		for flag, want := range map[string]string{"--utc": "dispatched", "--since=60d": "observed dispatched"} {
			out, _ := runAudit(t, 0, "", "journal", "--data", dir, "--json", flag)
			if got := auditRows(t, out); got != want {
				t.Errorf("%s gave %q, want %q", flag, got, want)
			}
		}
	})
}

func TestEventsFileRoundTrips(t *testing.T) {
	w := newAuditedTown(t)
	export, _ := runAudit(t, 0, "", "events", "--data", w.dir, "--json")
	previous := ""
	for line := range strings.Lines(export) {
		var e events.Event
		if err := json.Unmarshal([]byte(line), &e); err != nil || e.Hash != e.Sum(previous) {
			t.Fatalf("%q does not verify (error %v)", line, err)
		}
		previous = e.Hash
	}

	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(z, export)
	_ = z.Close()
	for _, file := range []string{export, export + export, zipped.String(), "\ufeff" + strings.ReplaceAll(export, "\n", "\r\n\r\n")} {
		if got, _ := runAudit(t, 0, file, "events", "--from-file", "-", "--json"); got != export {
			t.Errorf("%.20q... came back as %q", file, got)
		}
	}
	for file, want := range map[string]string{
		export + "{}":                                "line 9: the position",
		export[:len(export)-9]:                       "line 8: unexpected end",
		zipped.String()[:zipped.Len()-40]:            "cut short",
		strings.Repeat("x", archive.MaxEventLine+10): "line 1 is longer",
	} {
		if _, got := runAudit(t, 1, file, "journal", "--from-file", "-"); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAuditFindsItsLog(t *testing.T) { synctest.Test(t, testAuditFindsItsLog) }

func testAuditFindsItsLog(t *testing.T) {
	w := newAuditedTown(t)
	t.Chdir(t.TempDir())
	runAudit(t, 2, "", "events")
	if _, got := runAudit(t, 1, "", "journal", "--data", "nowhere"); !strings.Contains(got, "no event log in nowhere") {
		t.Errorf("got %q", got)
	}
	text := fmt.Sprintf("server: http://127.0.0.1:4288\ndata: %q\nrooms:\n  - name: Plaza\n    account: Bot\n", w.dir)
	if err := os.WriteFile("veratown.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, from := range []string{"--utc", "--config=" + filepath.Join(".", "veratown.yaml")} {
		if out, _ := runAudit(t, 0, "", "journal", "--json", from); auditRows(t, out) != "observed dispatched" {
			t.Errorf("%s: got %q", from, out)
		}
	}
	for _, flags := range []string{
		"--data=a --from-file=b", "--data=", "--member=Ann", "--member=", "--status=done", "--type=[", "--requester=bot",
		"--since=01/02/2026", "--since=1h --until=2h", "--last=-1", "--follow --from-file=b",
	} {
		runAudit(t, 2, "", append([]string{"events"}, strings.Fields(flags)...)...)
	}
}

func TestAuditFollows(t *testing.T) {
	for command, want := range map[string]string{"events": "8 9", "journal": "dispatched failed"} {
		synctest.Test(t, func(t *testing.T) {
			w := newAuditedTown(t)
			ctx, interrupt := context.WithCancel(t.Context())
			r, out := io.Pipe()
			status := make(chan int)
			go func() {
				code := Main(ctx, []string{command, "--data", w.dir, "--json", "-n1", "--follow"}, nil, out, io.Discard)
				_ = out.Close()
				status <- code
			}()
			lines := bufio.NewReader(r)
			first, _ := lines.ReadString('\n')
			w.add(logtest.Entry{Data: coreevent.ActionFinished{Action: w.open, Status: events.Failed}})
			time.AfterFunc(time.Second, interrupt)
			rest, _ := io.ReadAll(lines)
			if got, code := auditRows(t, first+string(rest)), <-status; got != want || code != 0 {
				t.Errorf("%s: got %q and status %d, want %q", command, got, code, want)
			}
		})
	}
}

func TestParsePeriod(t *testing.T) {
	now := time.Date(2026, 12, 25, 10, 0, 0, 0, time.FixedZone("CET", 3600))
	for text, want := range map[string]string{ // the start, in UTC
		"2h": "12-25 07:00", " 2H ago": "12-25 07:00", "1d 12h": "12-23 21:00", "1w": "12-18 09:00", "1.5h": "12-25 07:30",
		"2 hours ago": "12-25 07:00", "1 week ago": "12-18 09:00", "1 day 720 min": "12-23 21:00",
		"last Tuesday": "12-21 23:00", "fri": "12-17 23:00",
		"Yesterday": "12-23 23:00", "2026-12-22": "12-21 23:00", "“2026-12-22  8:30”": "12-22 07:30",
		"2026-12-22t08:30:00.5z": "12-22 08:30", "2026-12-22 08:30 -0500": "12-22 13:30",
		"2026-12-22 08:30:00.000 CET": "12-22 07:30", "2026-12-22 08:30 utc": "12-22 08:30",
		"2026-12-22 08:30 PST": "", "2": "", "ago": "", "2 months": "", "2026-02-30": "", "9999999999h": "",
	} {
		got := ""
		if p, err := parsePeriod(text, now); err == nil {
			got = p.start.UTC().Format("01-02 15:04")
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

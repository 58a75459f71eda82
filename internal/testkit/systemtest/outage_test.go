package systemtest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/storage/esdblog"
	"github.com/veratown-bot/veratown/internal/storage/mongolog"
	"github.com/veratown-bot/veratown/internal/testkit/esdbtest"
	"github.com/veratown-bot/veratown/internal/testkit/flaky"
	"github.com/veratown-bot/veratown/internal/testkit/mongotest"
)

func TestTownOutlivesMongoDBOutage(t *testing.T) {
	t.Parallel()
	link := flaky.New(t, mongotest.URL(t))
	log, err := mongolog.Open(t.Context(), link.URL, "main")
	check(t, err)
	outlive(t, log, link.Down, link.Up)
}

func TestTownOutlivesEventStoreDBOutage(t *testing.T) {
	t.Parallel()
	link := flaky.New(t, esdbtest.URL(t))
	log, err := esdblog.Open(t.Context(), link.URL, rand.Text())
	check(t, err)
	outlive(t, log, link.Down, link.Up)
}

// A page limit binds only the connection that sets it, so from outside a trigger
// has to play the full disk. Package sqlitelog tests the limit itself.
func TestTownOutlivesFullSQLite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log, err := sqlitelog.Open(t.Context(), dir)
	check(t, err)
	db, err := sql.Open("sqlite", filepath.Join(dir, "events.db")+"?_pragma=busy_timeout(5000)")
	check(t, err)
	defer db.Close()
	exec := func(statement string) func() {
		return func() {
			_, err := db.ExecContext(t.Context(), statement)
			check(t, err)
		}
	}
	outlive(t, log,
		exec(`CREATE TRIGGER no_room AFTER INSERT ON events BEGIN SELECT raise(ROLLBACK, 'database or disk is full'); END`),
		exec(`DROP TRIGGER no_room`))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// outlive runs a town on log through an outage: its admin is told, it answers
// again afterwards, and the log is whole.
func outlive(t *testing.T, log events.Log, down, up func()) {
	defer log.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	server := bcsim.NewServer(bcsim.Options{})
	_, err := server.AddAccount("Bot", "Bot")
	check(t, err)
	dialer := server.Dialer("http://localhost")
	admin := bcsim.NewPlayer(dialer, bcsim.PlayerConfig{Name: "Admin"})
	defer admin.Close()
	check(t, admin.Register().Wait(ctx))

	commits := make(chan struct{}, 1)
	town, err := actors.Start(ctx, actors.Config{
		Log: log, Server: "memory", Dialer: dialer, Logger: slog.New(slog.DiscardHandler),
		Rooms: []actors.Room{{
			Key: "plaza", Account: "Bot", Password: func() string { return "Bot" },
			Settings: bc.Settings{Name: "Plaza", Admin: []bc.MemberNumber{admin.Number()}},
		}},
		OnCommit: func() {
			select {
			case commits <- struct{}{}:
			default:
			}
		},
	})
	check(t, err)
	defer func() { town.Stop(); <-town.Done() }()
	hear := func(text string) {
		t.Helper()
		if _, err := admin.Await(ctx, text); err != nil {
			t.Fatalf("waiting for %q: %v; the admin saw %v", text, err, admin.Seen())
		}
	}
	committed := func() {
		t.Helper()
		select {
		case <-commits:
		case <-ctx.Done():
			t.Fatal("the town wrote nothing more")
		}
	}
	for town.Room("plaza") == nil {
		committed()
	}
	check(t, admin.Join("Plaza").Wait(ctx))
	admin.Type("!help")
	hear("!help")

	down()
	// This waits in the writer until the log takes it.
	durable := make(chan error, 1)
	go func() {
		durable <- town.Qualify(ctx, events.ByCLI, events.MovementQualified{Server: "memory", Passed: true, Proved: events.ProvedServer})
	}()
	hear("can't write my log")
	if len(durable) > 0 {
		t.Fatalf("a write ended during the outage, with %v", <-durable)
	}
	up()
	check(t, <-durable)
	admin.Type("!help stop")
	hear("!stop")

	town.Stop()
	<-town.Done()
	check(t, town.Err())
	var previous string
	qualified := 0
	for e, err := range log.Read(ctx, 1) {
		if err != nil || e.Hash != e.Sum(previous) {
			t.Fatalf("the chain breaks at position %d (error %v)", e.Position, err)
		}
		previous = e.Hash
		if e.Type == (events.MovementQualified{}).EventType() {
			qualified++
		}
	}
	if qualified != 1 {
		t.Errorf("the write that met the outage is in the log %d times", qualified)
	}
}

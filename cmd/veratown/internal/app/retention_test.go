package app

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/diskspace"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
)

func TestTheAPIAnswersTheSameOnceEventsAreArchived(t *testing.T) {
	server := bcsim.NewServer(bcsim.Options{})
	_, err := server.AddAccount("Bot", "Sesame")
	must(t, err)
	cfg := &config.Config{Data: t.TempDir(), HTTP: "127.0.0.1:0", Rooms: []config.Room{{Key: loggen.Room, Name: "Plaza", Account: "Bot"}}}
	opts := Options{Dialer: server.Dialer("http://localhost"), Password: func(config.Room) string { return "Sesame" }}
	log, err := sqlitelog.Open(t.Context(), cfg.Data)
	must(t, err)
	must(t, loggen.Write(t.Context(), log, loggen.Options{Seed: 1, Events: 2000, Commit: 100, End: time.Now().AddDate(0, 0, -40)}))
	must(t, log.Close())

	answers := map[string]string{}
	ask := func(a *App) {
		for _, name := range []string{token.Admin, token.Auditor} {
			secret, err := a.port.tokens.Get(name)
			must(t, err)
			for _, path := range []string{
				"events?before=900&order=desc", "journal?before=900", "explain/700", "rooms/plaza/at/800", "balances?at=1500", "balances/100001?cursor=1900",
			} {
				request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, a.URL()+"/api/v1/"+path, nil)
				must(t, err)
				request.Header.Set("Authorization", "Bearer "+secret.Secret)
				request.Close = true
				response, err := http.DefaultClient.Do(request)
				must(t, err)
				body, err := io.ReadAll(response.Body)
				must(t, err)
				must(t, response.Body.Close())
				if _, history, ok := bytes.Cut(body, []byte(`"history":`)); ok {
					body = history // what comes before it names the log's end
				}
				if before, asked := answers[name+path]; response.StatusCode != http.StatusOK || len(body) < 100 || asked && before != string(body) {
					t.Errorf("%s gets for %s: %.300s\nand got: %.300s", name, path, body, before)
				}
				answers[name+path] = string(body)
			}
		}
		must(t, a.Stop())
	}
	a, err := Start(t.Context(), cfg, opts)
	must(t, err)
	ask(a)

	cfg.Retention = config.DefaultRetention
	a, err = Start(t.Context(), cfg, opts)
	must(t, err)
	for e, err := range events.Follow(t.Context(), a.Log(), 2001) {
		must(t, err)
		if e.Type == "log.pruned" {
			break
		}
	}
	// This waits for the bot's own prune to end.
	_, err = a.services.Pruner.Prune(t.Context(), events.ByCLI, archive.Cut{})
	must(t, err)
	if base, err := events.BaseOf(t.Context(), a.Log()); err != nil || base.Head.Position != 2000 {
		t.Fatalf("the log is pruned up to %d: %v", base.Head.Position, err)
	}
	ask(a)
}

func TestAPassSparesAFullDiskAndEndsThoughTheClockWasSetBack(t *testing.T) {
	cfg := &config.Config{Data: t.TempDir()}
	log, err := sqlitelog.Open(t.Context(), cfg.Data)
	must(t, err)
	must(t, loggen.Write(t.Context(), log, loggen.Options{Seed: 1, Events: leastStep + 500, Commit: 100, End: time.Now().AddDate(0, 0, -40)}))
	must(t, log.Close())
	a, err := Start(t.Context(), cfg, Options{})
	must(t, err)
	defer func() { must(t, a.Stop()) }()

	// pass returns how many archives there are after one that began while the clock was a year ahead.
	pass := func(free uint64) (int, error) {
		steps := 0
		err := pruneInSteps(t.Context(), cfg, a.services.Pruner, time.Now().AddDate(1, 0, 0), func(string) (diskspace.Space, error) {
			if steps++; steps > 5 {
				return diskspace.Space{}, nil // this ends a pass that would go on for ever
			}
			return diskspace.Space{Free: free, Size: 1 << 30}, nil
		}, slog.New(slog.DiscardHandler))
		files, _ := os.ReadDir(cfg.ArchiveDir())
		return len(files), err
	}
	if n, err := pass(leastStep*spacePerEvent - 1); n != 0 || err == nil || !strings.Contains(err.Error(), "too little space") {
		t.Errorf("a full disk got %d archives: %v", n, err)
	}
	if n, err := pass(leastStep * spacePerEvent); n != 2 || err != nil {
		t.Errorf("a nearly full disk got %d archives, want 2: %v", n, err)
	}
}

func TestALeapOfTheClockIsBelievedOnceItLasts(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }
	clock := waryClock{day(1)}
	for _, pass := range []struct{ shown, want int }{{1, 1}, {2, 2}, {900, 4}, {4, 4}, {900, 6}, {901, 901}} {
		if got := clock.read(day(pass.shown)); !got.Equal(day(pass.want)) {
			t.Errorf("on day %d, the pass goes by %v, want day %d", pass.shown, got, pass.want)
		}
	}
}

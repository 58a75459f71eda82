package cli

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
)

func TestHealthAndDoctorShowTheTownsProblems(t *testing.T) {
	t.Parallel()
	p := newPatient(t)
	p.cfg.Helpers, p.cfg.HTTP = nil, "127.0.0.1:0"
	p.open(bcsim.RoomSettings{})
	bot := p.run(func(c control.Condition) bool { return c.Rooms["plaza"].Room != "" })
	shows := func(exit, ready int, subject string, findings ...string) {
		t.Helper()
		for _, problem := range bot.Town().Problems() {
			p.says(exit, problem.Subject+": "+problem.Detail+"\n  Fix: "+problem.Fix, "health")
			findings = append(findings, problem.Detail+" "+problem.Fix)
		}
		p.says(exit, subject, "health")
		p.finds(0, findings...)
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, bot.URL()+"/readyz", nil)
		p.must(err)
		resp, err := http.DefaultClient.Do(req)
		p.must(err)
		defer resp.Body.Close()
		if resp.StatusCode != ready {
			t.Errorf("/readyz gives %s, want %d", resp.Status, ready)
		}
	}
	untilLog := func(down bool) {
		t.Helper()
		for limit := time.After(time.Minute); bot.Town().LogDown() != down; {
			select {
			case <-limit:
				t.Fatalf("the log is never down: %v", down)
			case <-time.After(20 * time.Millisecond):
			}
		}
	}
	shows(exitOK, http.StatusOK, "Ready.\nroom plaza: The bot is not a room admin", "warn admin room plaza", "warn qualification")

	// Another program locks the log, while the town has nothing to write.
	db, err := sql.Open("sqlite", "file:"+filepath.Join(p.cfg.Data, "events.db")+"?_txlock=immediate&_pragma=busy_timeout(30000)")
	p.must(err)
	defer db.Close()
	lock, err := db.BeginTx(t.Context(), nil)
	p.must(err)
	untilLog(true)
	shows(exitFailure, http.StatusServiceUnavailable, "log: The log can't be written", "fail log")
	p.must(lock.Rollback())
	untilLog(false)
	shows(exitOK, http.StatusOK, "Ready.", "ok log")
}

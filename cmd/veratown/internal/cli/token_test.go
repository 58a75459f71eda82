package cli

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
)

func TestTokensChangeWhileTheBotRuns(t *testing.T) {
	const planner = "0123456789abcdef0123456789abcdef"
	w := newStoredTown(t, "http_hosts: [HTTPS://Town.Example/]")
	w.says(exitFailure, "first start", "token", "show")
	t.Setenv("VERATOWN_READ_TOKEN_MY_PLANNER", " "+planner+"\n")
	w.cfg.HTTP = "127.0.0.1:0"
	bot := w.start()
	answers := func(secret string, status int) {
		t.Helper()
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, bot.URL()+"/api/v1/session", nil)
		w.must(err)
		req.Host = "town.example"
		req.Header.Set("Authorization", "bearer "+secret)
		resp, err := http.DefaultClient.Do(req)
		w.must(err)
		defer resp.Body.Close()
		if resp.StatusCode != status {
			t.Errorf("got %s, want %d", resp.Status, status)
		}
	}

	admin := strings.TrimSpace(w.says(exitOK, "vt_", "token", "show"))
	answers(admin, http.StatusOK)
	answers(planner, http.StatusOK)
	w.says(exitOK, bot.URL()+"/#token="+admin, "token", "link")
	w.says(exitOK, "https://town.example/#token="+planner, "token", "link", "my_planner", "--url", "https://town.example/")
	w.says(exitOK, "Ready", "health")
	if list := w.says(exitOK, `"name":"auditor","read_only":true`, "token", "list", "--json"); strings.Contains(list, admin) {
		t.Errorf("the list shows a secret: %s", list)
	}
	added := strings.TrimSpace(w.says(exitOK, "vt_", "token", "add", "Night-Shift"))
	answers(added, http.StatusOK)
	w.says(exitFailure, "already", "token", "add", "night-shift")
	w.says(exitFailure, "letters, digits and dashes", "token", "add", "../x")
	w.says(exitFailure, "VERATOWN_READ_TOKEN_MY_PLANNER", "token", "revoke", "my-planner")
	w.says(exitOK, "Revoked", "token", "revoke", "admin")
	answers(admin, http.StatusUnauthorized)

	other := *w.cfg
	other.Data, other.HTTP = t.TempDir(), strings.TrimPrefix(bot.URL(), "http://")
	if _, err := app.Start(t.Context(), &other, app.Options{}); !strings.Contains(fmt.Sprint(err), "--http") {
		t.Errorf("a start on a taken port: %v", err)
	}

	w.must(bot.Stop())
	w.says(exitFailure, "no bot serves HTTP", "health")
	bot = w.start()
	answers(added, http.StatusOK)
	w.says(exitFailure, "no token named", "token", "show", "admin")

	path := filepath.Join(w.cfg.Data, "tokens.json")
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the tokens' file is %v: %v", info, err)
	}
	w.must(os.WriteFile(path, []byte("{"), 0o600))
	answers(added, http.StatusServiceUnavailable)
	w.says(exitFailure, "damaged", "token", "add", "another")

	t.Setenv("VERATOWN_TOKEN_WEAK", "hunter2")
	w.says(exitFailure, "VERATOWN_TOKEN_WEAK: a token is 24 to 256", "token", "list")
}

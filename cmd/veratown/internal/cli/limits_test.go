//go:build unix

package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// endlessFile returns the name of a pipe that never ends, and a function that
// says how much was taken from it.
func endlessFile(t *testing.T) (path string, taken func() int) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	total := make(chan int)
	go func() {
		defer w.Close()
		sum := 0
		for chunk := bytes.Repeat([]byte("x"), 64<<10); sum < 256<<20; sum += len(chunk) {
			if _, err := w.Write(chunk); err != nil {
				break
			}
		}
		total <- sum
	}()
	return fmt.Sprintf("/dev/fd/%d", r.Fd()), func() int {
		_ = r.Close() // which ends the writer
		return <-total
	}
}

func TestNoFileIsReadPastItsLimit(t *testing.T) {
	t.Setenv("VERATOWN_TOWN_KEY", "")
	const room = "\nrooms: [{name: Plaza, account: bot}]"
	for _, tt := range []struct {
		name, config, args string
		limit, status      int
	}{
		{"configuration", "", "run --config FILE", 256 << 10, 1},
		{"password", "rooms: [{name: Plaza, account: bot, password_file: FILE}]", "run --config TOWN", 4 << 10, 1},
		{"key", "key_file: FILE\nlog: esdb://127.0.0.1:1" + room, "run --config TOWN --cluster etcd://127.0.0.1:1", 4 << 10, 1},
		{"certificate", room, "run --config TOWN --cluster etcds://127.0.0.1:1?ca=FILE", 1 << 20, 2},
		{"catalog", "catalog: FILE" + room, "run --config TOWN", 16 << 20, 1},
		{"room's map", room, "run --config TOWN --map FILE", 1 << 20, 1},
		{"plan's map", "", "plan --map FILE --from 1,1 --to 2,2", 1 << 20, 1},
		{"imported map", room, "map import FILE --config TOWN", 1 << 20, 1},
		{"world", room, "world apply FILE --config TOWN", 128 << 20, 1},
		{"export", "", "events --from-file FILE", 16 << 20, 1},
		{"peer", room, "import-peer FILE --config TOWN", 64 << 20, 1},
	} {
		t.Run(tt.name, func(t *testing.T) {
			file, taken := endlessFile(t)
			town := filepath.Join(t.TempDir(), "town.yaml")
			fill := strings.NewReplacer("FILE", file, "TOWN", town).Replace
			if err := os.WriteFile(town, []byte("server: http://127.0.0.1:1\nhttp: off\n"+fill(tt.config)), 0o600); err != nil {
				t.Fatal(err)
			}
			_, said := runAudit(t, tt.status, "", strings.Fields(fill(tt.args))...)
			if n := taken(); n > tt.limit+256<<10 || !strings.Contains(said, "iB") {
				t.Errorf("took %d bytes for a limit of %d, and said %q", n, tt.limit, said)
			}
		})
	}
}

//go:build unix

package program

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/cli"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestClosingTheTerminal runs itself again as a bot whose output goes to a pipe,
// as in "veratown run 2>&1 | tee". The pipe's reader dies with the terminal.
func TestClosingTheTerminal(t *testing.T) {
	if args := os.Getenv("VERATOWN_TEST_ARGS"); args != "" {
		os.Args = strings.Fields(args)
		Main()
	}
	self, err := os.Executable()
	must(t, err)
	undoNohup(t)

	for _, launcher := range []string{"env", "nohup"} {
		t.Run(launcher, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			server, data := bcsim.NewServer(bcsim.Options{}), filepath.Join(t.TempDir(), "data")
			number, err := server.AddAccount("bot", "secret")
			must(t, err)
			listener, err := server.Listen("127.0.0.1:0")
			must(t, err)
			defer listener.Close()

			bot := exec.CommandContext(ctx, launcher, self, "-test.run=^TestClosingTheTerminal$")
			bot.Dir = filepath.Dir(data)
			bot.Env = append(os.Environ(), "VERATOWN_PASSWORD=secret",
				"VERATOWN_TEST_ARGS=veratown run --http off --account bot --room Plaza --server "+listener.URL())
			pipe, err := bot.StderrPipe()
			must(t, err)
			must(t, bot.Start())
			for lines := bufio.NewScanner(pipe); !strings.Contains(lines.Text(), "in the room"); {
				if !lines.Scan() {
					t.Fatalf("the bot never entered its room: %v", bot.Wait())
				}
			}
			must(t, pipe.Close())
			must(t, bot.Process.Signal(syscall.SIGHUP))

			if launcher == "nohup" {
				// The bot logs the drop to the closed pipe, and comes back.
				guest := bcsim.NewPlayer(server.Dialer("http://localhost"), bcsim.PlayerConfig{Name: "Guest"})
				defer guest.Close()
				guest.Register()
				must(t, guest.Join("Plaza").Wait(ctx))
				server.Cut(number)
				for _, members := range []int{1, 2} {
					must(t, guest.Until(ctx, func() bool { room, _ := guest.Room(); return len(room.Members) == members }))
				}
				must(t, bot.Process.Signal(syscall.SIGTERM))
			}
			must(t, bot.Wait())

			var log strings.Builder
			cli.Main(ctx, []string{"events", "--data", data}, nil, &log, &log)
			if !strings.Contains(log.String(), "town.released") {
				t.Errorf("the stop was not orderly:\n%s", &log)
			}
		})
	}
}

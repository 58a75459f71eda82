package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/socket"
)

func TestSimServesUntilSignalled(t *testing.T) {
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(sig.String(), func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			sim := exec.CommandContext(ctx, "veratown", "sim", "--listen", ":0", "--account", "townbot") // TestMain puts it on the PATH
			sim.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "VERATOWN_PASSWORD=secret")
			stdout, err := sim.StdoutPipe()
			if err != nil {
				t.Fatal(err)
			}
			if err := sim.Start(); err != nil {
				t.Fatal(err)
			}
			line, _ := bufio.NewReader(stdout).ReadString('\n')
			url := strings.TrimSpace(strings.TrimPrefix(line, "Listening on "))
			if !strings.HasPrefix(url, "http://127.0.0.1:") {
				t.Fatalf("sim printed %q, want a loopback address", line)
			}

			dialer, err := socket.NewDialer(url, "http://localhost")
			if err != nil {
				t.Fatal(err)
			}
			bot := bcsim.NewPlayer(dialer, bcsim.PlayerConfig{Name: "Bot", Account: "townbot", Password: "secret"})
			t.Cleanup(bot.Close)
			if err := bot.Login().Wait(ctx); err != nil {
				t.Fatal(err)
			}
			// More accounts, and faster, than the game allows one address.
			for letter := 'A'; letter <= 'M'; letter++ {
				p := bcsim.NewPlayer(dialer, bcsim.PlayerConfig{Name: string(letter)})
				t.Cleanup(p.Close)
				if err := p.Register().Wait(ctx); err != nil {
					t.Fatal(err)
				}
			}

			var stderr strings.Builder
			status := Main(ctx, []string{"sim", "--listen", strings.TrimPrefix(url, "http://")}, nil, io.Discard, &stderr)
			if status != exitFailure || !strings.Contains(stderr.String(), "choose another address") {
				t.Errorf("a second sim on the port exited %d with %q", status, &stderr)
			}

			if err := sim.Process.Signal(sig); err != nil {
				t.Fatal(err)
			}
			if err := sim.Wait(); err != nil {
				t.Errorf("after the signal: %v", err)
			}
		})
	}
}

func TestSimRefusesBadAddress(t *testing.T) {
	for _, addr := range []string{"", "4288", "127.0.0.1", "127.0.0.1:99999", "http://127.0.0.1:4288"} {
		var stderr strings.Builder
		status := Main(t.Context(), []string{"sim", "--listen", addr}, nil, io.Discard, &stderr)
		if status != exitUsage || !strings.Contains(stderr.String(), "such as 127.0.0.1:4288") {
			t.Errorf("--listen %q exited %d with %q", addr, status, &stderr)
		}
	}
}

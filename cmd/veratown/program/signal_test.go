//go:build unix

package program

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"
)

// TestSignals runs itself again as the process under test.
func TestSignals(t *testing.T) {
	switch os.Getenv("VERATOWN_TEST_ROLE") {
	case "waiting":
		os.Args = []string{"veratown", "init"}
		Main()
	case "stuck":
		ctx := untilSignal()
		fmt.Fprint(os.Stderr, "ready:")
		<-ctx.Done()
		fmt.Fprint(os.Stderr, "cancelled:")
		_, _ = io.ReadAll(os.Stdin)
	case "slow":
		ctx := untilSignal()
		fmt.Fprint(os.Stderr, "ready:")
		<-ctx.Done()
		second := make(chan os.Signal, 1)
		signal.Notify(second, syscall.SIGHUP, syscall.SIGTERM)
		fmt.Fprint(os.Stderr, "cancelled:")
		<-second
		time.Sleep(50 * time.Millisecond) // the stop's work
		return
	}
	undoNohup(t)

	for _, tt := range []struct {
		role    string
		signals []syscall.Signal
		status  int
	}{
		{"waiting", []syscall.Signal{syscall.SIGINT}, 1},
		{"waiting", []syscall.Signal{syscall.SIGTERM}, 1},
		{"waiting", []syscall.Signal{syscall.SIGHUP}, 1},
		{"stuck", []syscall.Signal{syscall.SIGTERM, syscall.SIGINT}, 130},
		// A closing terminal may send more than one signal, and none cuts the stop short.
		{"slow", []syscall.Signal{syscall.SIGHUP, syscall.SIGHUP}, 0},
		{"slow", []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM}, 0},
		{"slow", []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP}, 0},
		{"stuck", []syscall.Signal{syscall.SIGQUIT}, 2},
	} {
		t.Run(fmt.Sprint(tt.role, tt.signals), func(t *testing.T) {
			if got := statusAfterSignals(t, tt.role, tt.signals); got != tt.status {
				t.Errorf("exit status %d, want %d", got, tt.status)
			}
		})
	}
}

// undoNohup keeps the test's children from ignoring SIGHUP because the test does.
func undoNohup(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
		t.Cleanup(func() { signal.Ignore(syscall.SIGHUP) })
	}
}

// statusAfterSignals sends each signal once the process has printed a prompt.
func statusAfterSignals(t *testing.T, role string, signals []syscall.Signal) int {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, self, "-test.run=^TestSignals$")
	cmd.Args[0] = "veratown" // the Socket.IO library leaves signals alone in a *.test
	cmd.Env = append(os.Environ(), "VERATOWN_TEST_ROLE="+role)
	cmd.Dir = t.TempDir()
	_, err = cmd.StdinPipe()
	must(t, err)
	pipe, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())

	stderr := bufio.NewReader(pipe)
	for _, s := range signals {
		_, err := stderr.ReadString(':')
		must(t, err)
		must(t, cmd.Process.Signal(s))
	}
	_, _ = io.Copy(io.Discard, stderr)
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

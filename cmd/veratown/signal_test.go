//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// TestSignals runs itself again as the process under test.
func TestSignals(t *testing.T) {
	switch os.Getenv("VERATOWN_TEST_ROLE") {
	case "waiting":
		os.Args = []string{"veratown", "init"}
		main()
	case "stuck":
		ctx := untilSignal()
		fmt.Fprint(os.Stderr, "ready:")
		<-ctx.Done()
		fmt.Fprint(os.Stderr, "cancelled:")
		_, _ = io.ReadAll(os.Stdin)
	}

	for _, tt := range []struct {
		role    string
		signals []syscall.Signal
		status  int
	}{
		{"waiting", []syscall.Signal{syscall.SIGINT}, 1},
		{"waiting", []syscall.Signal{syscall.SIGTERM}, 1},
		{"stuck", []syscall.Signal{syscall.SIGTERM, syscall.SIGINT}, 130},
		{"stuck", []syscall.Signal{syscall.SIGQUIT}, 2},
	} {
		t.Run(fmt.Sprint(tt.role, tt.signals), func(t *testing.T) {
			if got := statusAfterSignals(t, tt.role, tt.signals); got != tt.status {
				t.Errorf("exit status %d, want %d", got, tt.status)
			}
		})
	}
}

// statusAfterSignals sends each signal once the process has printed a prompt.
func statusAfterSignals(t *testing.T, role string, signals []syscall.Signal) int {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	self, err := os.Executable()
	check(err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, self, "-test.run=^TestSignals$")
	cmd.Args[0] = "veratown" // the Socket.IO library leaves signals alone in a *.test
	cmd.Env = append(os.Environ(), "VERATOWN_TEST_ROLE="+role)
	cmd.Dir = t.TempDir()
	_, err = cmd.StdinPipe()
	check(err)
	pipe, err := cmd.StderrPipe()
	check(err)
	check(cmd.Start())

	stderr := bufio.NewReader(pipe)
	for _, s := range signals {
		_, err := stderr.ReadString(':')
		check(err)
		check(cmd.Process.Signal(s))
	}
	_, _ = io.Copy(io.Discard, stderr)
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

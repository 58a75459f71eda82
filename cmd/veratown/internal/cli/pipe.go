package cli

import (
	"os"
	"os/signal"
	"syscall"
)

// catchBrokenPipe makes a write to a closed standard output or error fail, where
// it would kill the process. A command that logs in to the game calls it, since it
// has to stop in good order. One that only prints should die quietly, as for head.
func catchBrokenPipe() (undo func()) {
	pipe := make(chan os.Signal, 1)
	signal.Notify(pipe, syscall.SIGPIPE)
	return func() { signal.Stop(pipe) }
}

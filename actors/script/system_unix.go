//go:build unix

package script

import (
	"os"
	"syscall"
	"time"
)

// ownGroup keeps the terminal's Ctrl-C from the child.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func usage() (u syscall.Rusage) {
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // it fails only for wrong arguments
	return u
}

// processorTime returns how long this process's threads have run.
func processorTime() time.Duration {
	u := usage()
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// pollableStdin returns standard input, such that a goroutine that waits for it ties up no thread. The
// thread that has read a message can then run the call, and need not wake another.
func pollableStdin() *os.File {
	_ = syscall.SetNonblock(syscall.Stdin, true) // otherwise it is only slower
	return os.NewFile(uintptr(syscall.Stdin), "stdin")
}

//go:build unix

package script

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"
)

// executable returns this program's path. On Linux that holds even after an upgrade has replaced the file.
func executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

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

// residentBytes returns how much memory this process has, or outside Linux the most that it has had.
func residentBytes() int64 {
	switch runtime.GOOS {
	case "linux": // its usage would count the parent's peak
		var size, pages int64
		statm, _ := os.ReadFile("/proc/self/statm") // the child was started through /proc
		_, _ = fmt.Sscan(string(statm), &size, &pages)
		return pages * int64(os.Getpagesize())
	case "darwin":
		return int64(usage().Maxrss) //nolint:unconvert // it has 32 bits on some processors
	default:
		return int64(usage().Maxrss) << 10 //nolint:unconvert // as above
	}
}

// stdin returns standard input, such that a goroutine that waits for it ties up no thread. The
// thread that has read a message can then run the call, and need not wake another.
func stdin() *os.File {
	_ = syscall.SetNonblock(syscall.Stdin, true) // otherwise it is only slower
	return os.NewFile(uintptr(syscall.Stdin), "stdin")
}

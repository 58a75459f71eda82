package footprint

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

const supported = true

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// UnmapProgram unmaps the pages of the program's file. Starting has touched most of them,
// and those that are needed again come back by themselves. A failure changes nothing.
func UnmapProgram() {
	mappings, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	for line := range strings.Lines(string(mappings)) {
		f := strings.Fields(line)
		switch {
		case len(f) > 5 && (f[1] == "r-xp" || f[1] == "r--p") && f[5][0] == '/':
			_, _ = fmt.Sscanf(f[0], "%x-%x", &start, &end)
		case f[0] == "Anonymous:":
			if f[1] == "0" { // the file has all that is in these pages
				_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
			}
			start, end = 0, 0
		}
	}
}

package script

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// executable returns a path to this program that holds even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// settle gives the child a name other than "exe", and unmaps the pages of the program's file. Initialising
// the bot's packages has touched most of them, and the few that scripts need come back by themselves.
// The child works without either.
func settle() {
	_ = os.WriteFile("/proc/self/comm", []byte("veratown-script"), 0)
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

// residentBytes returns how much memory this process has. Its [usage] would count the parent's peak.
func residentBytes() int64 {
	var size, pages int64
	statm, _ := os.ReadFile("/proc/self/statm") // the child was started through /proc
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	return pages * int64(os.Getpagesize())
}

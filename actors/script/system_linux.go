package script

import (
	"fmt"
	"os"

	"github.com/veratown-bot/veratown/internal/footprint"
)

// executable returns a path to this program that holds even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// settle gives the child a name other than "exe", and unmaps the program's file, of which
// scripts need little. The child works without either.
func settle() {
	_ = os.WriteFile("/proc/self/comm", []byte("veratown-script"), 0)
	footprint.UnmapProgram()
}

// residentBytes returns how much memory this process has. Its [usage] would count the parent's peak.
func residentBytes() int64 {
	var size, pages int64
	statm, _ := os.ReadFile("/proc/self/statm") // the child was started through /proc
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	return pages * int64(os.Getpagesize())
}

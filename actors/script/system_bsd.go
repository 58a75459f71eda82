//go:build unix && !linux

package script

import (
	"os"
	"runtime"
)

func executable() (string, error) { return os.Executable() }

func settle() {}

// residentBytes returns the most memory that this process has had.
func residentBytes() int64 {
	if runtime.GOOS == "darwin" {
		return usage().Maxrss
	}
	return usage().Maxrss << 10
}

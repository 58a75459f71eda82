//go:build !linux

package footprint

import "time"

const supported = false

func processorTime() time.Duration { return 0 }

// UnmapProgram does nothing on this system.
func UnmapProgram() {}

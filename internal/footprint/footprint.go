// Package footprint keeps a process small and cheap while it has little to do. It acts only on Linux.
package footprint

import (
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

const (
	// A second is busy if the process has used more processor time than this in it.
	busyAbove = 250 * time.Millisecond
	// restAfter is how many quiet seconds must follow a busy one.
	restAfter = 10
)

// Keep runs the process on one processor while it is quiet, and on all from the first busy
// second. With a processor to spare, Go wakes a thread for each message between actors, which
// costs more than handling it. Whenever the process comes to rest, it also gives back the
// memory that its start or its work has left behind. On Linux, Keep never returns.
func Keep() {
	if !supported {
		return
	}
	free := os.Getenv("GOMAXPROCS") == "" // or else the user has chosen
	g, before := gauge{left: 1}, processorTime()
	for range time.Tick(time.Second) {
		now := processorTime()
		switch g.after(now - before) {
		case work:
			if free {
				runtime.SetDefaultGOMAXPROCS()
			}
		case rest:
			if free {
				runtime.GOMAXPROCS(1)
			}
			debug.FreeOSMemory()
			UnmapProgram()
		case carryOn:
		}
		before = now
	}
}

type change int

const (
	carryOn change = iota
	work
	rest
)

// A gauge counts the quiet seconds that are left until the process rests. It has 0 at rest.
type gauge struct{ left int }

// after takes the processor time of one more second.
func (g *gauge) after(used time.Duration) change {
	resting := g.left == 0
	switch {
	case used > busyAbove:
		if g.left = restAfter; resting {
			return work
		}
	case !resting:
		if g.left--; g.left == 0 {
			return rest
		}
	}
	return carryOn
}

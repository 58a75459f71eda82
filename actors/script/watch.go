package script

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// tick is how often a running script is looked at. Most calls end long before the first.
	tick = 10 * time.Millisecond
	// maxGap is the most that one tick counts. If it comes later, the process was stopped or asleep.
	maxGap = 100 * time.Millisecond
	// crowding is how many times slower a busy machine may make a script before its clock slows too.
	crowding = 2
)

// running counts the scripts that run in this process now.
var running atomic.Int64

// watch tells onTick at every tick how long a script has run, until stop has been called.
//
// That is the time that has passed, as long as the script has had its share of a processor. So an endless
// loop ends on time, and a script that needs under MaxTime/crowding is never late, however busy the machine is.
// A tick does not count if waited reports that the script has spent all of it waiting for the bot.
func watch(waited func() bool, onTick func(ran time.Duration)) (stop func()) {
	var (
		mu            sync.Mutex
		timer         *time.Timer
		stopped       bool
		awake, share  time.Duration
		last, lastCPU = time.Now(), processorTime()
	)
	running.Add(1)
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(tick, func() {
		mu.Lock()
		defer mu.Unlock()
		if stopped {
			return
		}
		now, cpu := time.Now(), processorTime()
		if !waited() {
			awake += min(now.Sub(last), maxGap)
			share += (cpu - lastCPU) / time.Duration(running.Load())
		}
		last, lastCPU = now, cpu
		onTick(min(awake, crowding*share))
		timer.Reset(tick)
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		timer.Stop()
		running.Add(-1)
	}
}

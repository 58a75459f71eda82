package actortest

import "time"

// Sleep lets d pass while the town stands still, as on a machine that sleeps. All
// timers that fall due then fire together, and late.
func (tn *Town) Sleep(d time.Duration) {
	tn.clock.Advance(d)
	tn.quiet()
}

package actortest

import "time"

// JumpClock sets the clock of the town's machine forward by d, or back if d is
// negative. No time passes: timers, the server's clock and [Town.Now] stay as they are.
func (tn *Town) JumpClock(d time.Duration) { tn.clock.Jump(d) }

func (c processClock) Now() time.Time { return c.Machine() }

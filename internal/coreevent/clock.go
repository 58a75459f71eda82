package coreevent

import (
	"fmt"
	"time"
)

// ClockSetBack records that the machine's clock has gone back. It shows an earlier time than the log
// has reached, as when a wrong clock is put right. Only this event can have an earlier time than the
// one before it.
type ClockSetBack struct {
	// From is the time of the event before.
	From time.Time `json:"from"`
}

func (ClockSetBack) EventType() string { return "clock.set_back" }

func (e ClockSetBack) Describe() string {
	return fmt.Sprintf("The clock was set back from %s UTC.", e.From.UTC().Format(time.DateTime))
}

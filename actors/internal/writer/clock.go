package writer

import (
	"time"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// smallStep is how far a clock may be set back without a record. The log's time
// stands still until the clock has caught up.
const smallStep = 2 * time.Second

// withClock returns the events of a turn, after a clock.set_back if one is due.
func (s *Writer) withClock(turn []events.Event) []events.Event {
	back := s.book.Time.Sub(s.env.Clock.Now())
	if back <= smallStep || len(turn) == 0 {
		return turn
	}
	s.env.Logger.Warn("the clock has been set back; earlier events keep the times that they were given", "by", back.Round(time.Second))
	setBack := s.env.NewEvent(coreevent.TownStream, runtime.Cause{}, coreevent.ClockSetBack{From: s.book.Time})
	return append([]events.Event{setBack}, turn...)
}

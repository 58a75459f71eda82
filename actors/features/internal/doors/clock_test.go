package doors_test

import (
	"testing"
	"time"
)

func TestWhatAWrongClockBeganAtADoorIsOver(t *testing.T) {
	const year = 365 * 24 * time.Hour
	s := newScene(t)
	s.JumpClock(year)
	s.Command(admin, "door code vault brief 2468 expires:1h")
	for range 5 {
		s.Command(guest, "code 1111")
	}
	s.Command(guest, "code "+secret)
	s.Hears(guest, "Too many wrong codes")
	s.Command(admin, "door pause 1h")
	s.Stop()
	s.JumpClock(-year)
	s.Wait(time.Hour)
	s.Start()
	s.Position(guest, 10, 11)

	s.Command(guest, "code 2468")
	s.Wait(time.Second)
	s.shows(locked)
	s.Command(guest, "code "+secret)
	s.Wait(time.Second)
	s.shows(open)
}

package fakeclock

import (
	"testing"
	"time"
)

func TestAJumpMovesTheDateAlone(t *testing.T) {
	start := time.Date(2026, 1, 1, 12, 0, 0, 5, time.UTC)
	c := New(start)
	before := c.Machine()
	c.Jump(-time.Hour)
	c.Advance(time.Second)
	after := c.Machine()
	if want := start.Add(time.Second - time.Hour); !after.Equal(want) || after.Location() != time.UTC || after.Sub(before) != time.Second {
		t.Errorf("it shows %v, %v after the last reading; want %v, and a second", after, after.Sub(before), want)
	}
}

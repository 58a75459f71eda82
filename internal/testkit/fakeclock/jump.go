package fakeclock

import (
	"time"
	"unsafe"
)

// Jump moves what [Clock.Machine] shows by d, as setting a computer's clock does. No
// time passes, and timers are not affected.
func (c *Clock) Jump(d time.Duration) { c.wrong += d }

// Machine returns what [time.Now] would on a computer whose clock has made every
// jump so far: a date that may be wrong, with a monotonic reading that is right. So
// spans between two results ignore the jumps, until one of them has been stored.
func (c *Clock) Machine() time.Time {
	t := sample.Add(c.now.Add(c.wrong).Sub(sample))
	if t == t.Round(0) { //nolint:staticcheck // only == tells that so distant a date has no monotonic reading
		return t.UTC()
	}
	// Package time has no way to set the two readings apart.
	fields := (*struct {
		wall      uint64
		monotonic int64
		zone      *time.Location
	})(unsafe.Pointer(&t))
	fields.monotonic, fields.zone = c.now.UnixNano(), nil
	return t
}

// sample is any time that has a monotonic reading.
var sample = time.Now()

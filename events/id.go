package events

import (
	"strings"
	"time"
)

// An ID is two numbers in Crockford's base 32, which has no look-alike letters:
// the milliseconds since 1970, and a random one.
const (
	idDigits = "0123456789abcdefghjkmnpqrstvwxyz"
	idHalf   = 9
)

// NewID returns an ID of 18 lower-case letters and digits, made of now and the
// low 45 bits of random. IDs sort by the millisecond in which they were made.
func NewID(now time.Time, random uint64) string {
	var id [2 * idHalf]byte
	millis := max(now.UnixMilli(), 0)
	for i := idHalf - 1; i >= 0; i-- {
		id[i], id[idHalf+i] = idDigits[millis%32], idDigits[random%32]
		millis, random = millis/32, random/32
	}
	return string(id[:])
}

// IDTime returns the time, in UTC, at which [NewID] made id. It reports false if
// id does not have that form.
func IDTime(id string) (time.Time, bool) {
	if len(id) != 2*idHalf {
		return time.Time{}, false
	}
	var millis int64
	for i := range len(id) {
		digit := strings.IndexByte(idDigits, id[i])
		if digit < 0 {
			return time.Time{}, false
		}
		if i < idHalf {
			millis = millis*32 + int64(digit)
		}
	}
	return time.UnixMilli(millis).UTC(), true
}

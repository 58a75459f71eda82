package cli

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// A period is what a TIME on the command line stands for: a whole day, from its
// start to the next day's, or else one instant.
type period struct{ start, end time.Time }

var spanPattern = regexp.MustCompile(`^(?:(\d{1,4})w(?:eeks?)?)?(?:(\d{1,5})d(?:ays?)?)?(\d.*[a-z])?$`)

// parsePeriod reads a TIME. One that names no offset is in now's zone.
func parsePeriod(text string, now time.Time) (period, error) {
	words := strings.Fields(strings.ToUpper(config.Unquote(text)))
	s := strings.Join(words, " ")
	day := func(t time.Time) period {
		y, m, d := t.Date()
		return period{time.Date(y, m, d, 0, 0, 0, 0, t.Location()), time.Date(y, m, d+1, 0, 0, 0, 0, t.Location())}
	}
	switch s {
	case "NOW":
		return period{now, now}, nil
	case "TODAY":
		return day(now), nil
	case "YESTERDAY":
		return day(now.AddDate(0, 0, -1)), nil
	}
	for back := 1; back <= 7; back++ {
		t := now.AddDate(0, 0, -back)
		if name, typed := strings.ToUpper(t.Weekday().String()), strings.TrimPrefix(s, "LAST "); typed == name || typed == name[:3] {
			return day(t), nil
		}
	}
	if t, ok := spanBefore(strings.ToLower(strings.Join(words, "")), now); ok {
		return period{t, t}, nil
	}
	if t, err := time.ParseInLocation(time.DateOnly, s, now.Location()); err == nil {
		return day(t), nil
	}
	for _, date := range []string{"2006-01-02 ", "2006-01-02T"} {
		for _, clock := range []string{"15:04:05", "15:04"} {
			for _, zone := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700", " Z07", " MST"} {
				t, err := time.ParseInLocation(date+clock+zone, s, now.Location())
				// Package time takes an abbreviation that it doesn't know for UTC.
				known := zone != " MST" || t.Location() == now.Location() || t.Location() == time.UTC
				if err == nil && known {
					return period{t, t}, nil
				}
			}
		}
	}
	return period{}, fmt.Errorf("%q is not a time; write a span such as 2h or 3d, a date such as 2026-12-25, "+
		"or a timestamp such as 2026-12-25T18:30 or 2026-12-25T18:30+01:00", text)
}

// spanBefore reads a span such as "1d12h" or "2hago", and goes that far back.
// Its weeks and days are the calendar's, which may have 23 or 25 hours.
func spanBefore(s string, now time.Time) (time.Time, bool) {
	m := spanPattern.FindStringSubmatch(strings.TrimSuffix(strings.TrimPrefix(s, "-"), "ago"))
	if m == nil || m[0] == "" {
		return time.Time{}, false
	}
	weeks, _ := strconv.Atoi(m[1]) // zero if absent
	days, _ := strconv.Atoi(m[2])
	t := now.AddDate(0, 0, -7*weeks-days)
	if m[3] == "" {
		return t, true
	}
	rest, ok := typing.Duration(m[3])
	return t.Add(-rest), ok
}

package typing

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	timeUnits = strings.NewReplacer(",", ".", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
		"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h", "days", "d", "day", "d",
		"秒", "s", "分钟", "m", "小时", "h", "天", "d")
	daysAndRest = regexp.MustCompile(`^\+?(?:(\d{1,5})d)?([\d.][^d]*)?$`)
)

// Duration reads a length of time, such as "500ms", "1,5 Hours" or "1d12h". Any
// number but 0 needs a unit. The result is never negative.
func Duration(text string) (d time.Duration, ok bool) {
	m := daysAndRest.FindStringSubmatch(timeUnits.Replace(strings.ToLower(strings.Join(strings.Fields(text), ""))))
	if m == nil || m[1]+m[2] == "" {
		return 0, false
	}
	days, _ := strconv.Atoi(m[1]) // 0 if there are none
	rest, err := time.ParseDuration(cmp.Or(m[2], "0"))
	if d = time.Duration(days)*24*time.Hour + rest; err != nil || d < 0 {
		return 0, false
	}
	return d, true
}

// Seconds is like [Duration], but a bare number counts seconds.
func Seconds(text string) (d time.Duration, ok bool) {
	if strings.Trim(text, "0123456789., \t") == "" {
		text += "s"
	}
	return Duration(text)
}

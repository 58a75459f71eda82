package typing

import (
	"regexp"
	"strconv"
	"strings"
)

var groupedDigits = regexp.MustCompile(`^\d{1,3}([,_]\d{3})+$`)

// Whole reads a whole number that JSON can hold exactly, such as "25" or "1,000".
// The error for a larger one is [strconv.ErrRange].
func Whole(text string) (uint64, error) {
	if groupedDigits.MatchString(text) {
		text = strings.NewReplacer(",", "", "_", "").Replace(text)
	}
	return strconv.ParseUint(text, 10, 53)
}

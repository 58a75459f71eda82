package typing

import (
	"regexp"
	"unicode/utf8"
)

// The length is checked apart: a counted class of letters compiles to megabytes.
var keyForm = regexp.MustCompile(`^[\pL\pN][\pL\pN\pM_.-]*$`)

// IsKey reports whether s can name something that admins define: up to 40 letters
// and digits, with "_", "." and "-" after the first.
func IsKey(s string) bool { return utf8.RuneCountInString(s) <= 40 && keyForm.MatchString(s) }

package coreevent

import (
	"regexp"
	"slices"
)

// Inside a JSON string the quotes would be escaped, so no text can pose as this.
var sealedWith = regexp.MustCompile(`"sealed_with":"([0-9a-f]{12})"`)

// SealedWith returns the IDs of the keys that the sealed values in data name.
func SealedWith(data []byte) []string {
	var ids []string
	for _, match := range sealedWith.FindAllSubmatch(data, -1) {
		if id := string(match[1]); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

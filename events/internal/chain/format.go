package chain

import (
	"errors"
	"fmt"
)

// Every backend exports these same values, so that a caller can test for either
// without knowing which backend it has.
var (
	ErrNoLog       = errors.New("no event log")
	ErrNewerFormat = errors.New("the log has a newer format than this version of Veratown knows")
)

// CheckFormat refuses a stored format that is newer than the known one.
func CheckFormat(stored, known int) error {
	if stored > known {
		return fmt.Errorf("%w (%d, not %d); upgrade to use it", ErrNewerFormat, stored, known)
	}
	return nil
}

package chain

import (
	"fmt"

	"github.com/veratown-bot/veratown/events"
)

// CheckFormat refuses a stored format that is newer than the known one.
func CheckFormat(stored, known int) error {
	if stored > known {
		return fmt.Errorf("%w (%d, not %d); upgrade to use it", events.ErrNewerFormat, stored, known)
	}
	return nil
}

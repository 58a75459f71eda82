package actors

import (
	"errors"

	"github.com/veratown-bot/veratown/actors/internal/directory"
)

// parker returns the function that takes a's room, or the helper a, out of service
// until the next start. It stops the town once no room is left.
func (t *Town) parker(a *directory.Account) func(error) {
	return func(why error) {
		if !a.Park(why) {
			return
		}
		if a.Helper != nil {
			t.cfg.Logger.Error("a helper is parked until the next start; the town goes on", "helper", a.Key, "cause", why)
		} else if all := t.allParked(); all != nil {
			t.fail(all)
			return
		} else {
			t.cfg.Logger.Error("a room is parked until the next start; the others go on", "room", a.Key, "cause", why)
		}
		t.lifecycle.Tell(retire{a})
	}
}

// allParked returns why each room is parked, or nil if any is not.
func (t *Town) allParked() error {
	var causes []error
	for _, r := range t.directory.Rooms() {
		why := r.Bot.Parked()
		if why == nil {
			return nil
		}
		causes = append(causes, why)
	}
	return errors.Join(causes...)
}

package room

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
)

// repairPause is the wait before a repair is tried again, as while an admin has
// paused the bot's updates.
const repairPause = 10 * time.Second

// repair restores an admin's change that an update of ours has overwritten, if there is one.
func (r *core) repair() {
	action, needed := r.Edits.Repair(r.room)
	if !needed {
		return
	}
	r.sh.Do(action, func(o feature.Outcome) {
		if roomedit.Trouble(o) != nil {
			r.retry.Set(r.sh, repairPause, r.repair)
		}
	})
}

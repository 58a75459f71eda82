package room

import (
	"time"

	"github.com/veratown-bot/veratown/bc"
)

// saveNamesAfter gathers the changes of a busy room into one write.
const saveNamesAfter = 5 * time.Second

// noteNames tells the town's book of each member who is new, or has a new name.
func (r *core) noteNames(o bc.Observation) {
	env := r.sh.Env
	for _, m := range o.Changed() {
		was := o.Before.Member(m.Number)
		if was != nil && was.Character.Name == m.Character.Name && was.Character.Nickname == m.Character.Nickname {
			continue
		}
		if env.Names.See(m.Character, r.sh.Now()) {
			env.Clock.AfterFunc(saveNamesAfter, env.SaveNames)
		}
	}
}

package connection

import (
	"maps"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
)

// foldTime is how long a notice stands for later ones with the same text.
const foldTime = 30 * time.Second

// folds holds when each notice was last written.
type folds map[fold]time.Time

type fold struct {
	member bc.MemberNumber
	text   string
}

// repeats reports whether t is a notice that its member has just had.
func (c *core) repeats(t *runtime.Ticket) bool {
	at, had := c.folds[fold{t.Target, t.Notice}]
	return had && c.sh.Now().Sub(at) < foldTime
}

// noteTold remembers t, which has been written, if it is a notice.
func (c *core) noteTold(t *runtime.Ticket) {
	if t.Notice != "" {
		now := c.sh.Now()
		maps.DeleteFunc(c.folds, func(_ fold, at time.Time) bool { return now.Sub(at) >= foldTime })
		c.folds[fold{t.Target, t.Notice}] = now
	}
}

// forgetTold lets a member who comes back be told again, since their chat may be empty.
func (c *core) forgetTold(n bc.MemberNumber) {
	maps.DeleteFunc(c.folds, func(f fold, _ time.Time) bool { return f.member == n })
}

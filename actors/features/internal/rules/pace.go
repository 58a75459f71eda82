package rules

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A room begins so many steps at once, and then so many a second. The others wait.
const stepBurst, stepRate = 500, 200

// A task is work that waits, and its cause.
type task struct {
	cause feature.Cause
	do    func()
}

// whenReady calls f once the bot is in its room, the log can be written, and the room's pace allows a step.
func (r *rules) whenReady(ctx feature.Context, f func()) {
	r.parked = append(r.parked, task{ctx.Cause(), f})
	r.release(ctx)
}

func (r *rules) release(ctx feature.Context) {
	if r.releasing {
		return
	}
	r.releasing = true
	defer func() { r.releasing = false }()
	for len(r.parked) > 0 && ctx.Room() != nil {
		if ctx.Status().LogDown || !r.pace.AllowN(ctx.Now(), 1) {
			if !r.retrying {
				r.retrying = true
				ctx.After(100*time.Millisecond, func() { r.retrying = false; r.release(ctx) })
			}
			return
		}
		next := r.parked[0]
		r.parked = r.parked[1:]
		ctx.Under(next.cause, next.do)
	}
}

// inOrder calls f once no step is changing a variable. So if a run's first step sets a
// variable that its conditions ask about, two members can't both get past them.
func (r *rules) inOrder(ctx feature.Context, f func()) {
	r.behind = append(r.behind, task{ctx.Cause(), f})
	r.catchUp(ctx)
}

func (r *rules) catchUp(ctx feature.Context) {
	if r.catchingUp {
		return
	}
	r.catchingUp = true
	defer func() { r.catchingUp = false }()
	for len(r.behind) > 0 && r.setting == 0 {
		next := r.behind[0]
		r.behind = r.behind[1:]
		ctx.Under(next.cause, next.do)
	}
}

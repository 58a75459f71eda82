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

// A backlog is tasks that wait, oldest first.
type backlog struct {
	tasks   []task
	working bool
}

func (b *backlog) add(ctx feature.Context, f func()) { b.tasks = append(b.tasks, task{ctx.Cause(), f}) }

// work does tasks for as long as ready allows. One that a task adds waits until that task has returned.
func (b *backlog) work(ctx feature.Context, ready func() bool) {
	if b.working {
		return
	}
	b.working = true
	defer func() { b.working = false }()
	for len(b.tasks) > 0 && ready() {
		next := b.tasks[0]
		b.tasks = b.tasks[1:]
		ctx.Under(next.cause, next.do)
	}
}

// whenReady calls f once the bot is in its room, the log can be written, and the room's pace allows a step.
func (r *rules) whenReady(ctx feature.Context, f func()) {
	r.parked.add(ctx, f)
	r.release(ctx)
}

func (r *rules) release(ctx feature.Context) {
	r.parked.work(ctx, func() bool {
		if ctx.Room() == nil {
			return false // the next sync releases them
		}
		ready := !ctx.Status().LogDown && r.pace.AllowN(ctx.Now(), 1)
		if !ready && !r.retrying {
			r.retrying = true
			ctx.After(100*time.Millisecond, func() { r.retrying = false; r.release(ctx) })
		}
		return ready
	})
}

// inOrder calls f once no step is changing a variable. So if a run's first step sets a
// variable that its conditions ask about, two members can't both get past them.
func (r *rules) inOrder(ctx feature.Context, f func()) {
	r.behind.add(ctx, f)
	r.catchUp(ctx)
}

func (r *rules) catchUp(ctx feature.Context) {
	r.behind.work(ctx, func() bool { return r.setting == 0 })
}

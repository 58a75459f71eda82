package rules

import (
	"strings"
	"time"
	_ "time/tzdata" // time zones must work on a machine that has none

	cron "github.com/netresearch/go-cron"

	"github.com/veratown-bot/veratown/actors/feature"
)

// maxLateness is how late a rule with "at" still runs, if the bot was away when it fell due.
const maxLateness = time.Hour

func every(words []string) (func(time.Time) time.Time, error) {
	length, err := period(words)
	return func(after time.Time) time.Time { return after.Add(length) }, err
}

// calendar reads five fields as cron has them, and a time zone. The default is UTC.
func calendar(words []string) (func(time.Time) time.Time, error) {
	example := feature.Textf("Write it like: %s", "at 0 20 * * FRI Europe/Berlin")
	if len(words) != 5 && len(words) != 6 {
		return nil, feature.Mistakef("A schedule has a minute, an hour, a day, a month and a weekday. %s", example)
	}
	name := append(words[5:], "UTC")[0]
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, feature.Mistakef("%s is no time zone. %s", feature.Quote(name), example)
	}
	times, err := cron.ParseStandard("TZ=" + name + " " + strings.Join(words[:5], " "))
	if err != nil {
		return nil, feature.Mistakef("Bad schedule: %v. %s", err, example)
	}
	if times.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, zone)).IsZero() {
		return nil, feature.Mistakef("That date never comes.")
	}
	hourly := strings.HasPrefix(words[1], "*")
	shown := func(t time.Time) string { return t.In(zone).Format(time.DateTime) }
	return func(after time.Time) time.Time {
		next := times.Next(after)
		// When clocks go back, a time of day comes twice. The rule runs the first time.
		for !hourly && !next.IsZero() && shown(next) == shown(next.Add(-time.Hour)) {
			next = times.Next(next)
		}
		return next
	}, nil
}

// schedule sets the timer of a rule with "every" or "at". Its next time is in the log, so a restart doesn't move it.
func (r *rules) schedule(ctx feature.Context, p *program) {
	due, next := r.state.Due[p.Key], p.trigger.next(ctx.Now())
	// A time beyond the next one was set by a wrong clock.
	if due.On != p.On || due.At.After(next) {
		due = Scheduled{Rule: p.Key, On: p.On, At: next.UTC()}
		ctx.Record(due)
	}
	var cancelled bool
	cancel := at(ctx, due.At, func() {
		r.whenReady(ctx, func() {
			if !cancelled {
				ctx.Under(feature.Cause{}, func() { r.fallDue(ctx, p, due.At) })
			}
		})
	})
	r.schedules[p.Key] = func() { cancelled = true; cancel() }
}

// fallDue runs a schedule once, however many of its times have passed.
func (r *rules) fallDue(ctx feature.Context, p *program, due time.Time) {
	now, next := ctx.Now(), p.trigger.next(due)
	missed := now.Sub(due) > maxLateness && p.trigger.name == onAt && p.trigger.next(now.Add(-maxLateness)).After(now)
	if !next.After(now) {
		next = p.trigger.next(now)
	}
	cause := ctx.Record(Scheduled{Rule: p.Key, On: p.On, At: next.UTC()})
	r.schedule(ctx, p)
	if missed {
		r.miss(ctx, p.Key, 0, "it fell due while I was away, over an hour before I was back")
		return
	}
	ctx.Under(cause, func() { r.inOrder(ctx, func() { r.consider(ctx, []*program{p}, occasion{}) }) })
}

// at calls f once the clock shows t. It looks every minute, since the clock may be set, or the machine sleep.
func at(ctx feature.Context, t time.Time, f func()) (cancel func()) {
	var stop, look func()
	look = func() {
		left := t.Sub(ctx.Now().Round(0))
		if left > time.Minute {
			stop = ctx.After(time.Minute, look)
		} else {
			stop = ctx.After(max(left, 0), f)
		}
	}
	look()
	return func() { stop() }
}

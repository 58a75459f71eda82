package games

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

const (
	// A game's mailbox holds so many occasions, and so many that are about one member.
	maxMail, maxMailOfOne = 1000, 50
	// A game can add so many bytes to the log at once, and then so many a second. Its next call waits.
	logBurst, logRate = 8 << 20, 16 << 10
	// So many of a game's timers can go off at once, and then so many a second.
	timerBurst, timerRate = 500, 20
)

// The calls that the runner makes by itself.
const (
	load    = "load"
	onStart = "on.start"
	onStop  = "on.stop"
	onDone  = "on.done"
)

// An occasion is a reason to call a script.
type occasion struct {
	// call names the handler, as in a [Subject].
	call string
	// event is the handler's argument. A value of type bc.MemberNumber in it becomes a member.
	event  map[string]any
	member bc.MemberNumber
	// timer is the id of the timer that has gone off, and done the number of the command that has ended.
	timer   string
	done    int
	private bool
	// fault, if set, fails the call without running it.
	fault *script.Error
	cause feature.Cause
	at    time.Time
	// then, if set, is told how the call went.
	then func(error)
}

// isSwitch reports whether the runner makes the call to bring the game in line with its definition.
func (o occasion) isSwitch() bool { return o.call == load || o.call == onStart || o.call == onStop }

func (o occasion) answer(err error) {
	if o.then != nil {
		o.then(err)
	}
}

// A runner is one game's mailbox. It has one call under way at most, and waits for no other game.
//
// It always works from how things are, and not from what has happened: if the definition is
// enabled and the log has no start, it starts the game. So a crash at any point leaves nothing out.
type runner struct {
	*games
	ctx feature.Context
	key string
	// game is the newest definition with a script. Wanted is set while that is installed and enabled.
	game     world.Game
	revision int
	wanted   bool
	program  *script.Program
	// cause is that of the newest change or reset of the game, and so of its next load, start or stop.
	cause feature.Cause
	// data is nil until it is opened. A call reads it off the actor, so only a commit changes it.
	data *data

	mail []occasion
	// busy is set while a call is under way, and paused while a game that keeps failing is being disabled.
	busy, paused bool
	// refusals counts how often the wallet has refused the next call's payments.
	refusals int
	// resets holds who waits for the data to be cleared, and idlers who waits for all work to end.
	resets []func()
	idlers []func()
	// wake cancels the timer that will next call work, and rested is when the log's budget allows a call.
	wake         func()
	rested       time.Time
	budget, pace *rate.Limiter
	reported     bool
	rounds       rounds
	seed         []int
	outbox
	// lines are the last that the script has logged.
	lines []traceLine
}

func newRunner(ctx feature.Context, f *games, key string) *runner {
	return &runner{
		games: f, ctx: ctx, key: key, wake: func() {}, rounds: rounds{},
		budget: rate.NewLimiter(logRate, logBurst), pace: rate.NewLimiter(timerRate, timerBurst),
	}
}

func (r *runner) record() record { return r.state.of(r.key) }

// own returns the cause of what the game does by itself.
func (r *runner) own() feature.Cause { return feature.Cause{By: "game:" + r.key} }

func isWanted(g world.Game) bool { return len(g.Files) > 0 && !g.Disabled }

// halted reports whether the game is on, and has to stop before it does anything else.
func (r *runner) halted() bool { return r.record().On && (!r.wanted || r.record().Halted) }

// follow takes up the game's newest definition.
func (r *runner) follow() {
	found, revision := r.ctx.Definitions().Find(world.Game{}.Kind(), r.key)
	g, _ := found.(world.Game)
	if len(g.Files) > 0 && revision != r.revision {
		r.game, r.revision, r.program, r.cause = g, revision, programOf(g), r.ctx.Cause()
	}
	if r.wanted != isWanted(g) {
		r.wanted, r.cause = isWanted(g), r.ctx.Cause()
	}
	r.work()
}

// post puts an occasion into the mailbox, unless that is full.
func (r *runner) post(o occasion) {
	o.cause, o.at = r.ctx.Cause(), r.ctx.Now()
	ofOne := 0
	for _, other := range r.mail {
		if other.member == o.member {
			ofOne++
		}
	}
	if o.done == 0 && (len(r.mail) >= maxMail || o.member != 0 && ofOne >= maxMailOfOne) {
		r.report("It has too much to do, so I have dropped a call of %s.", o.call)
		o.answer(feature.Refuse(feature.QueueFull, "%s has too much to do just now. Try again in a moment.", r.game.Title()))
		return
	}
	r.mail = append(r.mail, o)
	r.work()
}

// work begins whatever is next, unless a call is under way.
func (r *runner) work() {
	outage, inRoom := r.ctx.Status().LogDown, r.ctx.Room() != nil
	if !outage && inRoom && !r.halted() {
		r.give()
	}
	if !r.wanted {
		r.dropMail()
	}
	if r.busy || r.paused {
		return
	}
	r.wake()
	switch log := r.record(); {
	case outage:
		r.sleep(time.Second)
	case r.wanted && log.Revision != r.revision && r.resets == nil:
		r.call(occasion{call: load, cause: r.cause})
	case inRoom && (r.halted() || log.On && r.resets != nil):
		r.call(occasion{call: onStop, cause: r.cause})
	case r.resets != nil:
		r.ctx.Under(r.cause, r.clear)
	case !r.wanted || !inRoom:
		r.idle()
	case !log.On:
		r.ctx.Under(r.cause, r.switchOn)
	case r.ctx.Now().Before(r.rested):
		r.sleep(r.rested.Sub(r.ctx.Now()))
	default:
		r.takeMail()
	}
}

// takeMail calls the script for the oldest occasion, which may be a timer that is due.
func (r *runner) takeMail() {
	if err := r.open(); err != nil {
		r.call(occasion{call: load, cause: r.own()}) // which fails, and says why
		return
	}
	now := r.ctx.Now()
	id, t, set := r.data.nextTimer(now)
	switch due := t.due(now); {
	case set && !due.After(now) && (len(r.mail) == 0 || !due.After(r.mail[0].at)):
		o := occasion{call: "timers." + t.Name, timer: id, cause: r.own()}
		if !r.pace.AllowN(now, 1) {
			o.fault = faultf(runaway, "its timers keep going off, over %d times a second", timerRate)
		}
		r.call(o)
	case len(r.mail) > 0:
		o := r.mail[0]
		r.mail = r.mail[1:]
		r.call(o)
	case set:
		r.sleep(due.Sub(now))
		fallthrough
	default:
		r.idle()
	}
}

// sleep has work called after d, but within a minute, since the machine's clock may be corrected meanwhile.
func (r *runner) sleep(d time.Duration) {
	r.ctx.Under(r.own(), func() { r.wake = r.ctx.After(min(d, time.Minute), r.work) })
}

func (r *runner) open() (err error) {
	if r.data == nil {
		r.data, err = openData(r.record().Patches, r.ctx.Open)
	}
	return err
}

func (r *runner) dropMail() {
	dropped := r.mail
	r.mail = nil
	for _, o := range dropped {
		o.answer(errOff(r.key))
	}
}

func errOff(key string) error {
	return feature.Refuse("game_off", "Game %s is disabled.", key)
}

// reset stops the game if it is on, and calls then once its data are cleared.
func (r *runner) reset(then func()) {
	cause := r.ctx.Cause()
	r.cause, r.resets = cause, append(r.resets, func() { r.ctx.Under(cause, then) })
	r.work()
}

// clear forgets the game's data, and lets it start again.
func (r *runner) clear() {
	if r.record().On {
		r.dropOrders()
	}
	r.ctx.Record(Cleared{r.key})
	r.ctx.RenewOffers()
	waiting := r.resets
	r.data, r.resets = nil, nil
	for _, then := range waiting {
		then()
	}
	r.work()
}

// patience is how long an admin's command waits for a game to come to rest.
const patience = 10 * time.Second

// whenIdle calls then once the game has no call and no command under way, or patience has run out.
func (r *runner) whenIdle(then func()) {
	cause, called := r.ctx.Cause(), false
	once := func() {
		if !called {
			called = true
			r.ctx.Under(cause, then)
		}
	}
	r.ctx.After(patience, once)
	r.idlers = append(r.idlers, once)
	r.work()
}

func (r *runner) idle() {
	if len(r.orders) > 0 && r.ctx.Room() != nil {
		return
	}
	waiting := r.idlers
	r.idlers = nil
	for _, then := range waiting {
		then()
	}
}

// report tells the operator and the admins of what a limit has cost, at most once a minute.
func (r *runner) report(format string, args ...any) {
	if r.reported {
		return
	}
	what := feature.Textf(format, args...)
	r.reported = true
	r.ctx.After(time.Minute, func() { r.reported = false })
	r.ctx.Logger().Warn("a game has met a limit", "game", r.key, "what", what.String())
	feature.TellAdmins(r.ctx, "Game %s: %s", r.key, what)
}

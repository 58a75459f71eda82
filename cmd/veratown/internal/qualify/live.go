package qualify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/api"
	"github.com/veratown-bot/veratown/events"
)

var errCancelled = errors.New("they were cancelled")

// live runs the checks for the HTTP API. An account can be in only one room, so for a run
// with people the first room's bot steps out, and comes back afterwards.
type live struct {
	cfg  *config.Config
	opts app.Options
	town *actors.Town

	mu     sync.Mutex
	now    api.Qualification
	cancel context.CancelCauseFunc // nil unless a run is under way
	ended  chan struct{}           // closed when that run has
}

// Beside returns what runs the checks while town does. It is for [app.Options].
func Beside(town *actors.Town, cfg *config.Config, opts app.Options) app.Qualifier {
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	l := &live{cfg: cfg, opts: opts, town: town}
	l.reset(api.Idle, nil)
	return l
}

func (l *live) reset(state string, targets []bc.MemberNumber) {
	l.now = api.Qualification{State: state, CanScript: config.IsLoopback(l.cfg.Server), Origin: l.cfg.Origin, Targets: targets}
	for _, name := range checkNames {
		l.now.Checks = append(l.now.Checks, api.MovementCheck{Name: name, State: api.Idle})
	}
}

func (l *live) Progress() api.Qualification {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.now
	now.Checks = slices.Clone(now.Checks)
	return now
}

func (l *live) Start(by string, targets []bc.MemberNumber) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cancel != nil {
		return false
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	l.cancel, l.ended = cancel, make(chan struct{})
	l.reset(api.Opening, targets)
	go func() {
		defer cancel(nil)
		result, err := l.run(ctx, targets)
		if err == nil {
			err = l.town.Qualify(context.WithoutCancel(ctx), by, result)
		} else if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		l.finish(result, err)
	}()
	return true
}

func (l *live) Cancel() bool { return l.interrupt() != nil }

func (l *live) Close(ctx context.Context) error {
	if ended := l.interrupt(); ended != nil {
		select {
		case <-ended:
		case <-ctx.Done():
		}
	}
	return nil
}

// interrupt returns nil if no run is under way.
func (l *live) interrupt() (ended <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cancel == nil {
		return nil
	}
	l.cancel(errCancelled)
	return l.ended
}

func (l *live) run(ctx context.Context, targets []bc.MemberNumber) (events.MovementQualified, error) {
	opts := Options{
		Logger: l.opts.Logger, Dialer: l.opts.Dialer,
		OnRoom: locked(l, func(r Room) { l.now.State, l.now.Room, l.now.Lobby = api.Gathering, r.Name, r.Lobby() }),
		OnWait: locked(l, func(what string) { l.now.Waiting = what }),
		OnWork: locked(l, func(check string) {
			l.now.State, l.now.Waiting = api.Checking, ""
			l.setCheck(api.MovementCheck{Name: check, State: api.Checking})
		}),
		OnCheck: locked(l, func(c events.Check) {
			l.setCheck(api.MovementCheck{Name: c.Name, State: stateOf(c.Passed), Detail: c.Detail})
		}),
	}
	if len(targets) == 0 {
		return Scripted(ctx, l.cfg, opts)
	}
	giveBack, err := l.town.LendAccount(ctx, l.cfg.Rooms[0].Key)
	if err != nil {
		return events.MovementQualified{}, err
	}
	defer giveBack()
	p := planForPeople(l.cfg, Targets(targets))
	p.password = l.opts.Password
	return run(ctx, l.cfg, p, opts)
}

// locked returns f under l's lock.
func locked[T any](l *live, f func(T)) func(T) {
	return func(v T) {
		l.mu.Lock()
		defer l.mu.Unlock()
		f(v)
	}
}

func (l *live) setCheck(c api.MovementCheck) { l.now.Checks[slices.Index(checkNames, c.Name)] = c }

func (l *live) finish(result events.MovementQualified, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.now.State, l.now.Waiting, l.cancel = stateOf(result.Passed), "", nil
	close(l.ended)
	if err == nil {
		l.opts.Logger.Info("the movement checks have ended", "passed", result.Passed)
		return
	}
	l.now.State, l.now.Error = api.Stopped, fmt.Sprintf("The checks have no result: %v.", err)
	for i, c := range l.now.Checks {
		if c.State == api.Checking {
			l.now.Checks[i].State = api.Idle
		}
	}
}

func stateOf(passed bool) string {
	if passed {
		return api.Passed
	}
	return api.Failed
}

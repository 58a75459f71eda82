// Package qualify finds out whether members can be moved on a server.
//
// The checks run in a private room of their own, as one feature of a town whose
// log is thrown away, so they use the connection and the send queue that routes
// do. The caller records the result.
package qualify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
)

const defaultStepTimeout = 5 * time.Second

// Options tune a run. The zero value is ready for use. The callbacks are called
// from the goroutine that asked for the run.
type Options struct {
	// Logger hears of trouble with the connection.
	Logger *slog.Logger
	// Dialer, if set, replaces the one for the configured server and origin.
	Dialer socket.Dialer
	// OnRoom is called once the targets can join.
	OnRoom func(Room)
	// OnWait is told, in a sentence, whenever the run waits for a target.
	OnWait func(string)
	// OnWork is given a check's name as it begins, and as it goes on after a wait.
	OnWork func(string)
	// OnCheck is given each check as it ends.
	OnCheck func(events.Check)
}

// A Room is where a run takes place.
type Room struct {
	Name string
	// Space is the lobby that lists it, as BC spells that.
	Space string
}

// Lobby says whose lobby lists the room, such as "everyone".
func (r Room) Lobby() string {
	return map[string]string{"X": "everyone", "": "women", "M": "men", "Asylum": "the Asylum"}[r.Space]
}

// Targets are the two members who are moved.
type Targets [2]bc.MemberNumber

// WithPeople runs the checks on two people's clients, with the account of cfg's
// first room, and guides them by whisper.
//
// A check that fails is part of the result. An error means that there is no
// result: the run was interrupted, or could not start.
func WithPeople(ctx context.Context, cfg *config.Config, targets Targets, opts Options) (events.MovementQualified, error) {
	return run(ctx, cfg, planForPeople(cfg, targets), opts)
}

func planForPeople(cfg *config.Config, targets Targets) plan {
	first := cfg.Rooms[0]
	return plan{
		host:    config.Room{Account: first.Account, Password: first.Password, Settings: config.Settings{Space: first.Settings.Space}},
		targets: targets, proved: events.ProvedClients,
		arrival: 10 * time.Minute, patience: 3 * time.Minute,
	}
}

// A plan is what differs between people and scripted players.
type plan struct {
	host     config.Room
	password func(config.Room) string // nil for the host's own source
	targets  Targets
	proved   string
	// arrival bounds the wait for both targets, and patience every other wait
	// that is not for a teleport.
	arrival, patience time.Duration
}

// News from the trial for the caller, besides each events.Check.
type (
	opened  struct{}
	waiting string
	working string
	ended   struct{ err error }
)

func run(ctx context.Context, cfg *config.Config, p plan, opts Options) (events.MovementQualified, error) {
	town := *cfg
	town.Rooms, town.Helpers, town.HTTP = []config.Room{p.room()}, nil, ""
	room := Room{Name: town.Rooms[0].Name, Space: *town.Rooms[0].Settings.Space}
	// The script is finite, and says far less than this holds, so it never blocks.
	news := make(chan any, 64)
	t := &trial{plan: p, name: room.Name, timeout: cmp.Or(cfg.Movement.StepTimeout, defaultStepTimeout), news: news}

	bot, err := app.Start(ctx, &town, app.Options{
		Logger: opts.Logger, Dialer: opts.Dialer, Password: p.password, Scratch: true,
		Features: []func() feature.Feature{t.feature},
	})
	if err != nil {
		return events.MovementQualified{}, err
	}
	defer bot.Stop() //nolint:errcheck // nothing of that town is kept

	result := events.MovementQualified{Server: cfg.Server, Proved: p.proved}
	for {
		select {
		case <-ctx.Done():
			return events.MovementQualified{}, ctx.Err()
		case <-bot.Done():
			return events.MovementQualified{}, cmp.Or(bot.Stop(), errors.New("the bot stopped"))
		case n := <-news:
			switch n := n.(type) {
			case opened:
				notify(opts.OnRoom, room)
			case waiting:
				notify(opts.OnWait, string(n))
			case working:
				notify(opts.OnWork, string(n))
			case events.Check:
				result.Checks = append(result.Checks, n)
				notify(opts.OnCheck, n)
			case ended:
				if n.err != nil {
					// A town that fails, as on a wrong password, also ends the script.
					return events.MovementQualified{}, cmp.Or(bot.Stop(), n.err)
				}
				result.Passed = !slices.ContainsFunc(result.Checks, func(c events.Check) bool { return !c.Passed })
				return result, nil
			}
		}
	}
}

func notify[T any](f func(T), v T) {
	if f != nil {
		f(v)
	}
}

// room returns a room that only the bot and the targets can see or enter.
func (p plan) room() config.Room {
	r := p.host
	r.Key, r.Name = "checks", fmt.Sprintf("Checks %06d", rand.N(1_000_000))
	invited := []string{"Admin", "Whitelist"}
	r.Settings = config.Settings{
		Description: new("Veratown is checking that it can move members on a map."),
		Space:       cmp.Or(r.Settings.Space, new("X")),
		Whitelist:   p.targets[:],
		Visibility:  invited,
		Access:      invited,
		Map:         course(),
	}
	return r
}

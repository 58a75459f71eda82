package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/builtin"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
)

// Config describes a town. Only Log is required, and Dialer if it has rooms.
type Config struct {
	// Log is the town's log. Close it once the town is done.
	Log events.Log
	// Dir is a directory of the town's own. While the log is down, it keeps members'
	// denials of outfit changes. Without it, a stop in that time loses them.
	Dir string
	// Server is the address that Dialer dials. Movement is qualified per address.
	Server string
	Dialer socket.Dialer
	// Gate staggers the dials. Towns of one process that dial one server must share
	// one. By default the town has its own.
	Gate  *socket.Gate
	Rooms []Room
	// Helpers are further accounts, which play the town's characters.
	Helpers []Helper

	// Features run in every room, after the built-in ones. See [feature.Prefix].
	Features []func() feature.Feature
	// Scripts runs games' JavaScript. The default runs it in this process, which suits only games that you trust.
	Scripts script.Engine
	// StepTimeout bounds the wait for each step's report. The default is 5 s.
	StepTimeout time.Duration
	// Facts are the map's rules. The default is [grid.Builtin].
	Facts *grid.Facts
	// Assets are the rules of what can be worn. The default is [appearance.Builtin].
	Assets *appearance.Facts
	// Key seals the features' secrets. Without one, a key is made up that lasts
	// only until the town stops.
	Key *events.Key
	// History serves !audit and !credits history. By default they scan the log's end.
	History History
	// Lag tells !status how many events the slowest projection has yet to fold. It
	// is called off the actors' goroutines.
	Lag func(context.Context) (uint64, error)
	// Disk returns the bytes that are free on the town's disk, and its size. LogBlocked reports
	// whether a write would have to wait, although none has failed yet. Both are
	// optional, serve [Town.Problems], and must not block.
	Disk       func() (free, size uint64)
	LogBlocked func() bool

	// Owner names this process in the log. The default is "host:pid".
	Owner  string
	Logger *slog.Logger
	// OnCommit is called after each commit to Log. It must not block.
	OnCommit func()
}

// A Room is one room, and the account that runs it.
type Room struct {
	// Key names the room in the log. It has no slash, and never changes.
	Key     string
	Account string
	// Password is a function so that printing a Room can't reveal it.
	Password func() string
	// Settings hold the room's Name. The rest is used only to create a room that
	// neither exists nor is in the log; the bot adds itself to its admins.
	Settings bc.Settings
	// Upkeep is what the bot also changes in a room that exists.
	Upkeep Upkeep
	// Dressable lets members change the account's outfit in the game. Otherwise
	// only an admin's command does.
	Dressable bool
}

// A Helper is an account that takes tasks and patrols in the town's rooms.
type Helper struct {
	// Key names the helper in the log and in commands. It is one word without a
	// slash, and never changes.
	Key     string
	Account string
	// Password is a function so that printing a Helper can't reveal it.
	Password func() string
	// Room is the key of its home: the room that it joins until it is sent to another.
	Room string
	// Dressable is as for a [Room].
	Dressable bool
}

// complete checks c, and fills in its defaults.
func (c *Config) complete() error {
	if c.Log == nil || c.Dialer == nil && len(c.Rooms) > 0 {
		return errors.New("a town needs a Log, and a Dialer for its rooms")
	}
	keys := map[string]bool{}
	for _, r := range c.Rooms {
		if r.Key == "" || strings.Contains(r.Key, "/") || keys[r.Key] {
			return fmt.Errorf("room key %q must be unique, not empty, and without a slash", r.Key)
		}
		if r.Account == "" || r.Password == nil || r.Settings.Name == "" {
			return fmt.Errorf("room %s needs an Account, a Password and a Settings.Name", r.Key)
		}
		keys[r.Key] = true
	}
	if err := c.checkAccounts(); err != nil {
		return err
	}
	if c.Owner == "" {
		name, _ := os.Hostname() // the pid alone will do
		c.Owner = fmt.Sprintf("%s:%d", name, os.Getpid())
	}
	if c.OnCommit == nil {
		c.OnCommit = func() {}
	}
	if c.Key == nil {
		c.Key, _ = events.ParseKey(events.NewKeyText()) // it reads its own form
	}
	if c.History == nil {
		c.History = logTail{c.Log}
	}
	c.Facts = cmp.Or(c.Facts, grid.Builtin())
	c.Assets = cmp.Or(c.Assets, appearance.Builtin())
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	return host.Check(builtin.Features(c.Features), len(c.Features))
}

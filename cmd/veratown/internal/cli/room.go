package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/events"
)

// roomFlags choose a town, and one of its rooms.
type roomFlags struct {
	town townFlags
	room string
}

func (f *roomFlags) register(cmd *cobra.Command, verb string) {
	f.town.register(cmd, verb)
	cmd.Flags().StringVar(&f.room, "room", "", "the room's `KEY`, if the town has several")
}

// choose returns the one of keys that --room stands for. Without the flag, that
// is the only configured room, or else the only room.
func (f roomFlags) choose(keys, configured []string) (string, error) {
	switch typed := strings.ToLower(config.Unquote(f.room)); {
	case typed == "" && len(configured) == 1:
		return configured[0], nil
	case typed == "" && len(keys) == 1:
		return keys[0], nil
	case slices.Contains(keys, typed):
		return typed, nil
	}
	if key, err := parseRoomKey(f.room); err == nil && slices.Contains(keys, key) {
		return key, nil
	}
	return "", usagef("--room must be one of: %s", strings.Join(keys, ", "))
}

// A storedRoom is one room of a town whose log is open for reading.
type storedRoom struct {
	cfg *config.Config
	key string
	// log is nil if the town has none yet.
	log    events.Reader
	worlds actors.Worlds
	// keyErr says why the town key could not be read, if it could not.
	keyErr error
	close  func()
}

// configured returns the town, and the keys of the rooms that its configuration has.
func (f roomFlags) configured(cmd *cobra.Command) (cfg *config.Config, keys []string, err error) {
	if cfg, err = f.town.load(cmd); err == nil && f.town.data == "" {
		keys, err = config.RoomKeys(cmp.Or(f.town.config, config.DefaultFile))
	}
	return cfg, keys, err
}

// openRoom reads the chosen room from the log. With fresh, a configured town need not have a log yet.
func (f roomFlags) openRoom(cmd *cobra.Command, fresh bool) (*storedRoom, error) {
	cfg, configured, err := f.configured(cmd)
	if err != nil {
		return nil, err
	}
	r := &storedRoom{cfg: cfg, close: func() {}}
	if log, err := app.OpenReader(cmd.Context(), cfg); err == nil {
		r.log, r.close = log, func() { _ = log.Close() }
	} else if !fresh || configured == nil || !errors.Is(err, events.ErrNoLog) {
		return nil, err
	}
	return r, f.enter(cmd.Context(), r, configured)
}

// enter reads r's log and chooses the room. After an error, r is closed.
func (f roomFlags) enter(ctx context.Context, r *storedRoom, configured []string) error {
	err := r.read(ctx)
	keys := slices.Compact(slices.Sorted(slices.Values(slices.Concat(configured, r.worlds.Rooms))))
	switch {
	case err != nil:
	case len(keys) == 0:
		err = errors.New("the log has no room yet; name a configuration that has one with --config")
	default:
		r.key, err = f.choose(keys, configured)
	}
	if err != nil {
		r.close()
	}
	return err
}

// read takes the definitions from r's log.
func (r *storedRoom) read(ctx context.Context) (err error) {
	rules := actors.Config{Features: custom.Features(ctx), Facts: r.cfg.Catalog.Map, Assets: r.cfg.Catalog.Assets}
	rules.Key, r.keyErr = r.cfg.Key()
	r.worlds, err = actors.ReadWorlds(ctx, r.log, rules)
	return err
}

// maps returns the map that the bot last saw in the room, which may be nil, and the room's revisions.
func (r *storedRoom) maps(ctx context.Context) (last *grid.Map, revisions map[string]*grid.Map, err error) {
	if r.log == nil {
		return nil, nil, nil
	}
	states, err := actors.States(ctx, r.log)
	if room, ok := states[events.RoomStream(r.key)].(*events.RoomState); ok {
		last, _ = grid.ParseMapData(room.Map) // an unreadable map is no map
	}
	if shelf, ok := states[events.FeatureStream(r.key, "maps")].(interface{ Maps() map[string]*grid.Map }); ok {
		revisions = shelf.Maps()
	}
	return last, revisions, err
}

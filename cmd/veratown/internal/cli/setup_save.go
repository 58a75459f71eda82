package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/starter"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web"
	"github.com/veratown-bot/veratown/internal/private"
	"github.com/veratown-bot/veratown/internal/wholefile"
)

// starterRevision is the name under which a room keeps the starter town's map.
const starterRevision = "starter"

// save writes the town. The configuration comes last, so a save that is cut short leads to
// another first run. newMap is set if the owner wants their room's map replaced.
func (s *setup) save(ctx context.Context) (newMap *grid.Map, err error) {
	if err := private.MkdirAll(s.dir); err != nil {
		return nil, err
	}
	if s.starter {
		m, err := s.buildStarter(ctx)
		if err != nil {
			return nil, fmt.Errorf("build the starter town: %w", err)
		}
		if s.existing != nil || s.hasData { // the bot would create the room with its last map
			newMap = m
		}
		s.Map = s.unusedName("starter", ".map")
		if err := wholefile.WriteShared(filepath.Join(s.dir, s.Map), []byte(m.Export()+"\n")); err != nil {
			return nil, err
		}
	}
	s.PasswordFile = s.unusedName("bot", ".password")
	if err := wholefile.WriteBytes(filepath.Join(s.dir, s.PasswordFile), []byte(s.password+"\n")); err != nil {
		return nil, err
	}
	if address := freeAddress(s.http); address != config.DefaultHTTP {
		s.HTTP = address
	}
	if path := filepath.Join(s.dir, config.DefaultFile); exists(path) {
		return nil, fmt.Errorf("%s has appeared meanwhile, and was left as it is", path)
	} else if err := wholefile.WriteShared(path, []byte(s.file())); err != nil {
		return nil, err
	}
	s.say("\nYour answers are in %s, and the password in %s, which only you can read.\nNext time, Veratown just starts.\n", config.DefaultFile, s.PasswordFile)
	return newMap, nil
}

// buildStarter puts the starter town in the log, and returns its map.
func (s *setup) buildStarter(ctx context.Context) (*grid.Map, error) {
	sections, m, err := starter.Town()
	if err != nil {
		return nil, err
	}
	town := app.Target(&config.Config{Server: s.Server, Data: filepath.Join(s.dir, config.DefaultData)})
	key := config.KeyFor(s.Room)
	var diff world.Diff
	if err := control.Call(ctx, town, key, "world apply", map[string]any{"world": sections, "add": true}, &diff); err != nil {
		return nil, err
	} else if len(diff.Problems) > 0 {
		return nil, errors.New(diff.Problems[0].Text)
	}
	return m, control.Call(ctx, town, key, "map import", map[string]any{"map": m.MapData(), "name": starterRevision}, nil)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// unusedName returns a name that no file of the town's folder has.
func (s *setup) unusedName(stem, extension string) string {
	name := stem + extension
	for n := 2; exists(filepath.Join(s.dir, name)); n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	return name
}

// freeAddress returns wanted or, if another program has its port, the same with any free one.
func freeAddress(wanted string) string {
	l, err := web.Listen(wanted)
	if err != nil {
		host, _, _ := net.SplitHostPort(wanted)
		return net.JoinHostPort(host, "0")
	}
	_ = l.Close() // it has served nobody
	return wanted
}

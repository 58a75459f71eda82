package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A UsageError means that the flags are wrong, as opposed to a file.
type UsageError struct{ error }

// Flags are the flags of a command that runs a town.
type Flags struct {
	cmd *cobra.Command
}

// AddFlags gives cmd --config and the flags that override or replace that file.
func AddFlags(cmd *cobra.Command) Flags {
	f := cmd.Flags()
	f.SortFlags = false
	f.String("config", "", "configuration `file` (default ./"+DefaultFile+", if there is one)")
	f.String("server", "", "`URL` of the game's server")
	f.String("origin", "", "`URL` of the page that the room's visitors play on")
	f.String("account", "", "`name` that the bot logs in with; the password comes from "+DefaultPasswordEnv)
	f.String("room", "", "`name` of the room")
	f.String("data", "", "`directory` of the log (default ./"+DefaultData+")")
	f.String("http", "", "`address` to listen on, or off (default "+DefaultHTTP+")")
	f.StringArray("admin", nil, "member `number` of an admin, if the bot creates the room; repeats")
	f.String("map", "", "map `file`, if the bot creates the room")
	return Flags{cmd}
}

// Load returns the configuration file with the flags laid over it or, if there
// is no file, the town of one room that the flags describe. A mistake in the
// flags is a [UsageError].
func (f Flags) Load() (*Config, error) {
	d := newDraft(f.file())
	if d.file != "" {
		if err := d.readFile(); err != nil {
			return nil, err
		}
	}
	if err := f.override(d); err != nil {
		return nil, UsageError{err}
	}
	if d.file == "" {
		if missing := f.missing(d); missing != nil {
			return nil, UsageError{fmt.Errorf(`there is no %s here; write one with "veratown init", or give %s`,
				DefaultFile, strings.Join(missing, ", "))}
		}
	}
	if f.has("map") {
		var err error
		if d.rooms[0].Settings.Map, err = f.readMap(); err != nil {
			return nil, fmt.Errorf("--map: %w", err)
		}
	}
	return d.finish()
}

func (f Flags) file() string {
	if path := f.value("config"); path != "" {
		return path
	}
	if _, err := os.Lstat(DefaultFile); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return DefaultFile
}

func (f Flags) override(d *draft) error {
	if f.has("config") && f.value("config") == "" {
		return errors.New("--config: want a path")
	}
	return errors.Join(
		set(f, "server", &d.Server, ParseServer),
		set(f, "origin", &d.Origin, ParseOrigin),
		set(f, "data", &d.Data, fromHere),
		set(f, "http", &d.HTTP, ParseHTTP),
		f.overrideRoom(d),
	)
}

func (f Flags) overrideRoom(d *draft) error {
	names := []string{"room", "account", "admin", "map"}
	i := slices.IndexFunc(names, f.has)
	switch {
	case i < 0:
		return nil
	case len(d.rooms) > 1:
		return fmt.Errorf("--%s is for a town of one room, and %s has %d; edit the file instead", names[i], d.file, len(d.rooms))
	case len(d.rooms) == 0:
		d.addRoom(1)
	}
	r := d.rooms[0]
	if r.Account != "" && f.has("account") && !strings.EqualFold(r.Account, f.value("account")) {
		r.Password = passwordFromEnv(DefaultPasswordEnv) // the file's belongs to another account
	}
	return errors.Join(
		set(f, "room", &r.Name, ParseRoomName),
		set(f, "account", &r.Account, ParseAccount),
		f.overrideAdmins(&r.Settings),
	)
}

func (f Flags) overrideAdmins(s *Settings) error {
	if !f.has("admin") {
		return nil
	}
	values, err := f.cmd.Flags().GetStringArray("admin")
	if err != nil {
		return err
	}
	s.Admins = []bc.MemberNumber{}
	for _, v := range values {
		n, err := ParseMember(Unquote(v))
		if err != nil {
			return fmt.Errorf("--admin: %w", err)
		}
		if !slices.Contains(s.Admins, n) {
			s.Admins = append(s.Admins, n)
		}
	}
	return nil
}

func (f Flags) missing(d *draft) (flags []string) {
	for _, name := range []string{"server", "origin", "account", "room"} {
		if !f.has(name) && (name != "origin" || DefaultOrigin(d.Server) == "") {
			flags = append(flags, "--"+name)
		}
	}
	return flags
}

func (f Flags) readMap() (*grid.Map, error) {
	path, err := fromHere(f.value("map"))
	if err != nil {
		return nil, err
	}
	return ReadMap(path)
}

func (f Flags) has(name string) bool { return f.cmd.Flags().Changed(name) }

func (f Flags) value(name string) string { return Unquote(f.cmd.Flags().Lookup(name).Value.String()) }

func set(f Flags, name string, dst *string, parse func(string) (string, error)) (err error) {
	if f.has(name) {
		if *dst, err = parse(f.value(name)); err != nil {
			return fmt.Errorf("--%s: %w", name, err)
		}
	}
	return nil
}

func fromHere(path string) (string, error) { return resolvePath(".", path) }

// Package config reads a town's configuration from veratown.yaml and from
// flags. What it returns is checked and complete, but for the passwords, which
// are read only when asked for.
package config

import (
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// Defaults. There is none for the server, so that nothing reaches the real
// game unless it was told to.
const (
	DefaultFile        = "veratown.yaml"
	DefaultPasswordEnv = "VERATOWN_PASSWORD"
	DefaultHTTP        = "127.0.0.1:8420"
	DefaultTown        = "main"
	DefaultData        = "data"

	defaultStepTimeout = 5 * time.Second
)

// A Config describes one town.
type Config struct {
	Server   string // scheme and host, in lower case
	Origin   string
	Data     string // the directory of the log
	HTTP     string // host:port, or "" for off
	Movement Movement
	Catalog  Catalog
	Rooms    []Room   // at least one; keys, names and accounts are unique
	Helpers  []Helper // keys are unique, and no account is used twice

	// HTTPHosts are further names by which HTTP may be reached, in lower case,
	// each with or without a port.
	HTTPHosts []string

	// Log and Projections are the URLs of their databases, or "" for SQLite in
	// Data. They may hold credentials: show them only through [Redact].
	Log, Projections string
	// Town names the town in a database that it may share.
	Town string
	// Retention is how long events stay in the log, or 0 for ever. The default is
	// [DefaultRetention] for SQLite, and 0 for a server, since an archive is on one machine.
	Retention time.Duration
	// Archive and KeyFile are "" unless they were set: see [Config.ArchiveDir]
	// and [Config.Key].
	Archive, KeyFile string
}

// Movement tunes how members are moved.
type Movement struct {
	// StepTimeout is how long a member's client has to confirm a step.
	StepTimeout time.Duration
}

// A Room is one room of the town and the account that runs it.
type Room struct {
	Key      string // names the room in the log: lower case letters, digits and dashes
	Name     string // names the room in the game
	Account  string
	Password PasswordSource
	Settings Settings
	// Dressable lets members change the account's outfit in the game.
	Dressable bool
}

// Settings are what the bot gives the room. A nil field or an empty
// MapMode was not set; an empty list that was set is not nil. Values are
// spelled as BC spells them.
type Settings struct {
	Description *string
	Background  *string
	Language    *string
	Space       *string
	Limit       *int
	Admins      []bc.MemberNumber
	Whitelist   []bc.MemberNumber
	Visibility  []string
	Access      []string
	Map         *grid.Map // already in MapMode, if that is set
	MapMode     grid.Mode
}

// Load reads the configuration file at path. If the file is readable but
// wrong, the error lists each problem on a line of its own, as "file:line: …".
func Load(path string) (*Config, error) {
	d := newDraft(path)
	if err := d.readFile(); err != nil {
		return nil, err
	}
	return d.finish()
}

// LoadStorage is [Load] for a command that only works on the town's data. It
// returns no rooms, and nothing that is wrong with them stops it.
func LoadStorage(path string) (*Config, error) {
	d := newDraft(path)
	d.storageOnly = true
	if err := d.readFile(); err != nil {
		return nil, err
	}
	if len(d.problems) > 0 {
		return nil, d.report()
	}
	return &d.Config, nil
}

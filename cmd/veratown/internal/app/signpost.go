package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/wholefile"
)

const signpostName = "log.json"

// A signpost stands in the data directory of a town whose log is on a server.
type signpost struct {
	Log  string `json:"log"` // without credentials
	Town string `json:"town"`
	// Owner last claimed the town from this directory, or else Imported is the head
	// of what was imported from it.
	Owner    string      `json:"owner,omitempty"`
	Imported events.Head `json:"imported,omitzero"`
}

// owner names this process in the log.
func owner() string {
	host, _ := os.Hostname() // the pid alone will do
	return fmt.Sprintf("%s:%d", host, os.Getpid())
}

// writeSignpost says where cfg's log is, or takes the signpost down if it is here.
func writeSignpost(cfg *config.Config, s signpost) error {
	path := filepath.Join(cfg.Data, signpostName)
	if cfg.Log == "" {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	s.Log, s.Town = config.Redact(cfg.Log), cfg.Town
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return wholefile.WriteBytes(path, append(text, '\n'))
}

func readSignpost(dir string) (s signpost, ok bool) {
	text, err := os.ReadFile(filepath.Join(dir, signpostName))
	ok = err == nil && json.Unmarshal(text, &s) == nil && s.Log != ""
	return s, ok
}

// checkLocal refuses to take a SQLite log in dir, new or left over, for the town's.
func checkLocal(dir string) error {
	s, ok := readSignpost(dir)
	if !ok {
		return nil
	}
	return fmt.Errorf(`the town in %s keeps its log elsewhere: as %q in %s; give --config with the file that sets "log", `+
		"or, to use a SQLite log in this directory after all, delete %s", dir, s.Town, s.Log, filepath.Join(dir, signpostName))
}

// ErrElsewhere refuses a command that would take the town from a bot that it can't ask.
var ErrElsewhere = errors.New("may be running this town from another data directory")

// A guestLog was idle at a position, and takes a claim only right after it. A bot
// that has started since then keeps the town.
type guestLog struct {
	archive.Log
	idleAt uint64
}

func (l guestLog) Append(ctx context.Context, commit []events.Event) error {
	if slices.ContainsFunc(commit, isClaim) && commit[0].Position != l.idleAt+1 {
		return fmt.Errorf("a bot that has just started %w: %w", ErrElsewhere, events.ErrConflict)
	}
	return l.Log.Append(ctx, commit)
}

func isClaim(e events.Event) bool { return e.Type == coreevent.TownClaimed{}.EventType() }

// whileIdle returns a log on a server as a guest may write it.
func whileIdle(ctx context.Context, cfg *config.Config, log archive.Log) (archive.Log, error) {
	head, err := log.Head(ctx)
	if err != nil {
		return nil, err
	}
	return guestLog{log, head.Position}, checkIdle(ctx, cfg, log, head)
}

// checkIdle makes sure that no bot is writing a log on a server. The caller holds
// the data directory's lock, so one that claimed the town from there is gone.
func checkIdle(ctx context.Context, cfg *config.Config, log events.Reader, head events.Head) error {
	here, _ := readSignpost(cfg.Data)
	if head == here.Imported {
		return nil
	}
	last, err := lastClaimOrRelease(ctx, log, head.Position)
	if err != nil {
		return err
	}
	claim := coreevent.TownClaimed{Owner: "a bot"} // if its claim was pruned
	if last.Type == claim.EventType() {
		_ = json.Unmarshal(last.Data, &claim) // it is refused all the same
	}
	if head.Position == 0 || last.Type == (coreevent.TownReleased{}).EventType() || claim.Owner == here.Owner {
		return nil
	}
	return fmt.Errorf("%q %w, and writing would stop it; "+
		`give the command there (in a cluster, on the node that owns the town), or, if that bot is gone, start and stop "veratown run" here first`, claim.Owner, ErrElsewhere)
}

// lastClaimOrRelease searches back from head, and returns the zero Event if there is none.
func lastClaimOrRelease(ctx context.Context, log events.Reader, head uint64) (last events.Event, err error) {
	for back := uint64(16); ; back *= 8 {
		for e, err := range log.Read(ctx, head-min(back, head)+1) {
			if err != nil {
				return last, err
			}
			if isClaim(e) || e.Type == (coreevent.TownReleased{}).EventType() {
				last = e
			}
		}
		if last.Position != 0 || back >= head {
			return last, nil
		}
	}
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/desktop"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/terminal"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/progress"
	"github.com/veratown-bot/veratown/internal/wholefile"
)

const (
	// consolePage is the file in the data directory that opens the console, signed in.
	consolePage = "console.html"
	// entryTime is how long the console's opening waits for the bot to enter its room.
	entryTime = 5 * time.Second
)

// A firstRun is "veratown" with no command. It sets a town up if its folder has none, and runs it.
type firstRun struct {
	*interview
	launch desktop.Launch
	server string // from --server, or ""
	http   string // where a new town would like to serve the console
	open   func(page string) error

	dir  string
	gate socket.Gate
}

// addFirstRun gives root its own work.
func addFirstRun(root *cobra.Command) {
	server := root.Flags().String("server", "", "set the new town up on the server at `URL`, such as that of \"veratown sim\"")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		in := newInterview(cmd, false)
		if !in.terminal || !writesToTerminal(cmd.OutOrStdout()) {
			return cmd.Help()
		}
		f := &firstRun{interview: in, launch: desktop.This(), http: config.DefaultHTTP, open: desktop.Open}
		if cmd.Flags().Changed("server") {
			var err error
			if f.server, err = config.ParseServer(config.Unquote(*server)); err != nil {
				return usagef("--server: %w", err)
			}
		}
		return f.run(cmd.Context())
	}
}

// run keeps the window of a double-click open until an error has been read.
func (f *firstRun) run(ctx context.Context) error {
	err := f.setUpAndServe(ctx)
	if err == nil || !f.launch.Clicked || ctx.Err() != nil || errors.Is(err, errSilent) {
		return err
	}
	f.say("\nVeratown has stopped: %v\n", err)
	_, _ = f.prompt(question{text: "Press Enter to close this window"}) // any end of input will do
	return errSilent
}

func (f *firstRun) say(format string, args ...any) {
	fmt.Fprintf(f.cmd.ErrOrStderr(), format+"\n", args...)
}

func (f *firstRun) setUpAndServe(ctx context.Context) error {
	f.dir = f.launch.Folder()
	var newMap *grid.Map
	if !desktop.HasTown(f.dir) {
		s := &setup{firstRun: f}
		if err := s.askAll(ctx); errors.Is(err, io.EOF) || ctx.Err() != nil {
			f.say("Nothing was saved. Start Veratown again to begin afresh.")
			return errSilent
		} else if err != nil {
			return err
		}
		var err error
		if newMap, err = s.save(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	path := filepath.Join(f.dir, config.DefaultFile)
	cfg, err := config.Load(path)
	if err != nil {
		return err
	} else if f.server != "" && f.server != cfg.Server {
		return fmt.Errorf("%s is set up for %s; to try another server, start in an empty folder", path, cfg.Server)
	}
	for {
		if err = f.serve(ctx, cfg, newMap); !f.needsPassword(cfg, err) {
			return err
		}
		f.say("\nThe bot can't log in with the password in %s.", cfg.Rooms[0].Password)
		if err := f.renewPassword(ctx, cfg); err != nil {
			return err
		}
	}
}

// needsPassword reports whether a town that ended with err can be mended by a new password in its file.
func (f *firstRun) needsPassword(cfg *config.Config, err error) bool {
	if err == nil || len(cfg.Rooms) > 1 || cfg.Rooms[0].Password.File() == "" {
		return false
	}
	_, unread := cfg.Rooms[0].Password.Read()
	return unread != nil || errors.Is(err, actors.ErrLogin)
}

func (f *firstRun) renewPassword(ctx context.Context, cfg *config.Config) error {
	room := cfg.Rooms[0]
	s := &setup{firstRun: f, initAnswers: initAnswers{Server: cfg.Server, Origin: cfg.Origin, Account: room.Account}}
	for {
		if err := s.askPassword(); errors.Is(err, io.EOF) {
			return errSilent
		} else if err != nil {
			return err
		}
		if err := s.tryLogin(ctx); err == nil {
			return wholefile.WriteBytes(room.Password.File(), []byte(s.password+"\n"))
		} else if ctx.Err() != nil {
			return err
		}
	}
}

// serve runs the town until it is interrupted. newMap, if not nil, is to replace the room's.
func (f *firstRun) serve(ctx context.Context, cfg *config.Config, newMap *grid.Map) error {
	logger, err := (&logFlags{level: "info"}).logger(f.cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	defer catchBrokenPipe()()
	defer terminal.DisablePausing()()
	defer tuneGC()()
	progress.LogTo(ctx, logger, false)
	f.say("Starting the town in %s.", f.dir)
	err = runTownAnd(ctx, cfg, app.Options{Logger: logger, Features: custom.Features(ctx)}, func(ctx context.Context, town *app.App) {
		// A console that opens on the room is a better start than one that opens on a problem.
		entering, cancel := context.WithTimeout(ctx, entryTime)
		defer cancel()
		key := cfg.Rooms[0].Key
		until(entering, func() bool { return town.Town().Room(key) != nil })
		if ctx.Err() != nil {
			return
		}
		f.say("\nThe bot runs for as long as this window stays open. Ctrl-C stops it.")
		f.openConsole(cfg)
		defer os.Remove(filepath.Join(cfg.Data, consolePage)) //nolint:errcheck // it is as private as the tokens' own file
		if newMap != nil {
			f.replaceMap(ctx, cfg, town, newMap)
		}
		<-ctx.Done()
	})
	if errors.Is(err, sqlitelog.ErrLocked) {
		if _, silent := control.Checkup.Ask(ctx, cfg.Data, struct{}{}); silent == nil {
			f.say("This town's bot is running already.")
			f.openConsole(cfg)
			return nil
		}
	}
	return err
}

// until waits for cond, and reports false if ctx ends first.
func until(ctx context.Context, cond func() bool) bool {
	for !cond() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(50 * time.Millisecond):
		}
	}
	return true
}

// openConsole neither prints the token nor puts it on a command line.
func (f *firstRun) openConsole(cfg *config.Config) {
	base := app.URLOf(cfg)
	if base == "" {
		return
	}
	page := filepath.Join(cfg.Data, consolePage)
	if err := writeConsolePage(page, cfg, base); err != nil {
		f.say("The console is at %s, but can't be opened for you: %v\n", base, err)
		return
	}
	if err := f.open(page); err != nil {
		f.say("No browser could be opened: %v.", err)
	} else {
		f.say("The console is opening in your browser.")
	}
	f.say("To get to the console, open %s,\nor run \"veratown token link\" in the town's folder.\n", page)
}

func writeConsolePage(page string, cfg *config.Config, base string) error {
	tokens, err := token.Open(cfg.Data, os.Environ())
	if err != nil {
		return err
	}
	admin, err := tokens.Get(token.Admin)
	if err != nil {
		return err
	}
	return desktop.WriteRedirect(page, web.ConsoleLink(base, admin.Secret))
}

// replaceMap waits until the bot is an admin of its room. The owner's consent ends with this
// run, since by the next they may have drawn a map that they want to keep.
func (f *firstRun) replaceMap(ctx context.Context, cfg *config.Config, town *app.App, m *grid.Map) {
	key := cfg.Rooms[0].Key
	isAdmin := func() bool {
		room := town.Town().Room(key)
		return room != nil && room.IsAdmin(room.Self)
	}
	err := errors.New("the bot was not made an admin")
	if until(ctx, isAdmin) {
		err = control.Call(ctx, app.Target(cfg), key, "map set", map[string]any{"map": m.MapData()}, nil)
	}
	if err != nil {
		f.say("The room has not got the starter town's map: %v\nTo give it that later, say in the room: !map restore %s", err, starterRevision)
		return
	}
	f.say("The room has the starter town's map now. If it had one before, \"!map list\" shows that.")
}

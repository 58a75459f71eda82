package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/demo"
)

type demoFlags struct {
	data, http string
	once       bool
	game       string
	// add has the flags that are those of "game add".
	add gameAddFlags
}

func newDemoCommand() *cobra.Command {
	var f demoFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch the bot run a small town, with no account and no network",
		Long: `Demo starts a simulated server on this machine, qualifies movement there, and
runs the bot in a small town with a few scripted members. It draws the map while
an admin walks one of them, and then lets you type commands as that admin. It
also prints a link to the web console.

With --once, or with neither a terminal nor --http, it stops after the tour. It
then exits 0 only if the log shows that every step of the walk was confirmed.

With --game it plays that game in place of the tour, and reloads it when you save
it. You type as any of its players, and see what each is told, and the game's
trace. The lines may also come from a pipe. It then stops at their end, unless
--http is given.`,
		Example: `  veratown demo
  veratown demo --once --data demo-data    # keep the log, for "events" and "journal"
  veratown demo --game race`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDemo(cmd, f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.data, "data", "", "keep the log in `DIR` (default: a temporary directory, removed at the end)")
	flags.StringVar(&f.http, "http", "127.0.0.1:0", "serve the console and the API on `ADDR`, or off; port 0 is any free one")
	flags.BoolVar(&f.once, "once", false, "play the tour and exit")
	flags.StringVar(&f.game, "game", "", "play the game in `DIR`, in a zip, or one that ships")
	flags.StringArrayVar(&f.add.set, "set", nil, "give an input of the game a value, as `KEY=VALUE`; repeat it for each")
	flags.StringVar(&f.add.at, "at", "", "shift the game's places and its piece of map by `X,Y`")
	return cmd
}

func runDemo(cmd *cobra.Command, f demoFlags) (err error) {
	defer catchBrokenPipe()()
	address, err := config.ParseHTTP(config.Unquote(f.http))
	if err != nil {
		return usagef("--http: %w", err)
	}
	out, keep := cmd.OutOrStdout(), cmd.Flags().Changed("data")
	opts := demo.Options{Out: out, Color: wantsColor(out), HTTP: address, Version: version()}
	opts.Stay = address != "" && cmd.Flags().Changed("http") && !f.once
	if keep {
		if opts.Data = config.Unquote(f.data); opts.Data == "" {
			return usagef("--data is empty")
		}
	} else {
		if opts.Data, err = os.MkdirTemp("", "veratown-demo-"); err != nil {
			return fmt.Errorf("%w; name a directory with --data", err)
		}
		defer func() {
			if err := robustio.RemoveAll(opts.Data); err != nil { // on Windows, a virus scanner may have a file open
				fmt.Fprintln(cmd.ErrOrStderr(), "The demo's temporary files are left:", err)
			}
		}()
	}
	if writesToTerminal(out) && os.Getenv("TERM") != "dumb" {
		opts.Screen, _ = out.(*os.File)
		if in, ok := cmd.InOrStdin().(*os.File); ok && !f.once && term.IsTerminal(int(in.Fd())) {
			opts.Keyboard = in
		}
	}
	if cmd.Flags().Changed("game") {
		return playGame(cmd, f, opts)
	} else if cmd.Flags().Changed("set") || cmd.Flags().Changed("at") {
		return usagef("--set and --at need --game")
	}
	if err := demo.Run(cmd.Context(), opts); err != nil {
		return err
	}

	if opts.Keyboard == nil {
		fmt.Fprintln(out)
	}
	if keep {
		fmt.Fprintf(out, "All of it is in the log. To read it:\n  veratown events --data %s\n  veratown journal --data %[1]s\n", shellQuote(opts.Data))
	} else {
		fmt.Fprintln(out, "To keep the log and audit it:  veratown demo --data DIR\nTo run a room of your own:     veratown init")
	}
	return nil
}

func playGame(cmd *cobra.Command, f demoFlags, opts demo.Options) error {
	args, err := f.add.arguments(cmd)
	if err != nil {
		return err
	}
	game := demo.GameOptions{Source: config.Unquote(f.game), Args: args, In: cmd.InOrStdin()}
	if game.Source == "" {
		return usagef("--game is empty")
	}
	if in, ok := game.In.(*os.File); ok && f.once && term.IsTerminal(int(in.Fd())) {
		game.In = nil
	}
	return gameReport(demo.PlayGame(cmd.Context(), opts, game))
}

// shellQuote quotes s, if a shell needs that.
func shellQuote(s string) string {
	switch {
	case shellWord.MatchString(filepath.ToSlash(s)):
		return s
	case runtime.GOOS == "windows": // its Command Prompt knows only double quotes
		return `"` + strings.ReplaceAll(inertText(s), `"`, `""`) + `"`
	}
	return "'" + strings.ReplaceAll(inertText(s), "'", `'\''`) + "'"
}

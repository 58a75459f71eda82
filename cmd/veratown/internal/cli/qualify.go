package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/qualify"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
)

type qualifyFlags struct {
	town           config.Flags
	logging        *logFlags
	targets        []string
	scripted, json bool
}

func newQualifyCommand() *cobra.Command {
	var f qualifyFlags
	cmd := &cobra.Command{
		Use:   "qualify",
		Short: "Check that members can be moved on a server, and turn movement on",
		Long: `Qualify runs five checks in a private throw-away room, and records the result
in the town's log. The newest result for a server decides whether members may
be moved there: a pass turns movement on for every room, a failure turns it off.

With --targets, two people join with their own clients and follow the bot's
whispers for a few minutes. That needs the bot's account, so stop the bot first,
or use the console's Movement page, which does the same while the bot runs.

With --scripted, scripted players on three new accounts take their place. That
proves the server and not the clients, and is only for a server on this
machine. It needs no password, and the bot may keep running.`,
		Example: `  veratown qualify --targets 1234,5678
  veratown qualify --scripted --server http://127.0.0.1:4288 --data ./data`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runQualify(cmd, f) },
	}
	cmd.Flags().StringArrayVar(&f.targets, "targets", nil, "the member numbers of two people who will help, as `N,N`")
	cmd.Flags().BoolVar(&f.scripted, "scripted", false, "use scripted players, on a loopback server")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object")
	f.town, f.logging = config.AddFlags(cmd), addLogFlags(cmd, "warn")
	return cmd
}

func runQualify(cmd *cobra.Command, f qualifyFlags) error {
	defer catchBrokenPipe()()
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	targets, err := f.parseTargets()
	if err != nil {
		return err
	}
	logger, err := f.logging.logger(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	cfg, err := f.load(cmd)
	if err != nil {
		return err
	}

	opts := qualify.Options{Logger: logger}
	if !f.json {
		opts.OnCheck = func(c events.Check) { printCheck(out, c) }
	}
	var result events.MovementQualified
	if f.scripted {
		result, err = qualify.Scripted(ctx, cfg, opts)
	} else {
		result, err = qualifyWithPeople(ctx, cfg, targets, opts, cmd.ErrOrStderr())
	}
	if errors.Is(err, qualify.ErrNotLoopback) {
		return fmt.Errorf("%w; for %s, use --targets", err, cfg.Server)
	} else if err != nil {
		return fmt.Errorf("%w; no result was recorded", err)
	}

	if _, err := control.Qualify.Do(ctx, app.Target(cfg), result); err != nil {
		return fmt.Errorf("record the result: %w", err)
	}
	switch {
	case f.json:
		err = json.NewEncoder(out).Encode(result)
	case result.Passed:
		_, err = fmt.Fprintf(out, "\n%s Movement is on.\n", result.Describe())
	default:
		_, err = fmt.Fprintf(out, "\n%s Movement is off there until they pass.\n", result.Describe())
	}
	if err == nil && !result.Passed {
		return errSilent
	}
	return err
}

func (f qualifyFlags) parseTargets() (targets qualify.Targets, err error) {
	if f.scripted == (f.targets != nil) {
		return targets, usagef("give either --targets N,N with two people's member numbers, or --scripted for a server on this machine")
	} else if f.scripted {
		return targets, nil
	}
	words := strings.FieldsFunc(config.Unquote(strings.Join(f.targets, ",")), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(words) != len(targets) {
		return targets, usagef("--targets: want two member numbers, such as 1234,5678")
	}
	for i, word := range words {
		if targets[i], err = config.ParseMember(word); err != nil {
			return targets, usagef("--targets: %w", err)
		}
	}
	if targets[0] == targets[1] {
		return targets, usagef("--targets: want two different members, not %s twice", targets[0])
	}
	return targets, nil
}

// load does not insist on the flags that the checks have no use for.
func (f qualifyFlags) load(cmd *cobra.Command) (*config.Config, error) {
	flags := cmd.Flags()
	if _, err := os.Lstat(config.DefaultFile); err != nil && !flags.Changed("config") {
		for name, unused := range map[string]bool{"room": true, "account": f.scripted} {
			if unused && !flags.Changed(name) {
				if err := flags.Set(name, "unused"); err != nil {
					return nil, err
				}
			}
		}
	}
	return f.town.Load()
}

// qualifyWithPeople holds the town's lock throughout, since a bot that ran or
// started meanwhile would fight the checks for the account.
func qualifyWithPeople(ctx context.Context, cfg *config.Config, targets qualify.Targets, opts qualify.Options, guide io.Writer) (result events.MovementQualified, err error) {
	release, err := app.Reserve(ctx, cfg)
	if errors.Is(err, sqlitelog.ErrLocked) {
		return result, fmt.Errorf("--targets logs in as the bot, so the bot must be stopped first: %w", err)
	} else if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, release()) }()

	opts.OnRoom = func(r qualify.Room) {
		fmt.Fprintf(guide, `The room %q is open, and only %s and %s can see it. Ask them to:
  1. log in at %s
  2. open the chat rooms' lobby for %s, search for %[1]q and join
  3. follow the bot's whispers
Waiting for both to join and type !ready. Ctrl-C gives up.
`, r.Name, targets[0], targets[1], cfg.Origin, r.Lobby())
	}
	opts.OnWait = func(what string) { fmt.Fprintln(guide, what) }
	return qualify.WithPeople(ctx, cfg, targets, opts)
}

func printCheck(w io.Writer, c events.Check) {
	verdict := "FAIL"
	if c.Passed {
		verdict = "PASS"
	}
	fmt.Fprintf(w, "%s  %s\n      %s\n", verdict, c.Name, c.Detail)
	var latencies []string
	for _, ms := range c.LatenciesMS {
		latencies = append(latencies, strconv.FormatInt(ms, 10))
	}
	if latencies != nil {
		fmt.Fprintf(w, "      Latencies: %s ms\n", strings.Join(latencies, ", "))
	}
}

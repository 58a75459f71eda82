// Package cli is the veratown command line: one file for each command.
//
// A command does its work in RunE, stops when cmd.Context is cancelled, and
// uses only cobra's streams (cmd.InOrStdin, cmd.OutOrStdout, cmd.ErrOrStderr).
// It returns its error without printing it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/terminal"
)

// commands lists the subcommands in the order that help shows them.
func commands() []*cobra.Command {
	return []*cobra.Command{
		newDemoCommand(),
		newInitCommand(),
		newDoctorCommand(),
		newRunCommand(),
		newDoCommand(),
		newTokenCommand(),
		newHealthCommand(),
		newQualifyCommand(),
		newSimCommand(),
		newPlanCommand(),
		newEventsCommand(),
		newJournalCommand(),
		newBalancesCommand(),
		newReplayCommand(),
		newExplainCommand(),
		newVerifyCommand(),
		newExportCommand(),
		newImportCommand(),
		newPruneCommand(),
		newForgetCommand(),
		newRoomCommand(),
		newMapCommand(),
		newWorldCommand(),
		newItemSetCommand(),
		newTextsCommand(),
		newGameCommand(),
		newImportPeerCommand(),
		newRebuildCommand(),
		newVersionCommand(),
		newCompletionCommand(),
	}
}

const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
	// exitRefused and exitUnfinished are how a command of "veratown do" went.
	exitRefused    = 3
	exitUnfinished = 4
)

// A statusError ends a command that has already said why, with that exit status.
type statusError int

func (e statusError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

var errSilent error = statusError(exitFailure)

// A usageError blames the command line rather than the work that it asked for.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// usagef returns an error that exits with status 2 and points to --help.
func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

func init() {
	cobra.EnableCommandSorting = false
	cobra.EnableCaseInsensitive = true
	cobra.MousetrapHelpText = "" // a double-click is a first run
}

// Main runs the command that args (without the program's name) asks for, and
// returns the exit status: 0 on success, 1 on failure, 2 on bad usage, or one of "do".
// Cancelling ctx asks the command to stop.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	defer terminal.EnableEscapes()()
	return execute(ctx, newRoot(commands()...), args, stdin, stdout, stderr)
}

func execute(ctx context.Context, root *cobra.Command, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	// Cobra's own errors have no type. They are all about usage, and all come
	// before a command starts to run.
	started := false
	visit(root, func(cmd *cobra.Command) {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				started = true
				defer showProgress(cmd, args)()
				return run(cmd, args)
			}
		}
	})

	cmd, err := root.ExecuteContextC(ctx)
	status, explained := errors.AsType[statusError](err)
	switch {
	case err == nil:
		return exitOK
	case explained:
		return int(status)
	case !started || errors.As(err, new(usageError)) || errors.As(err, new(config.UsageError)):
		fmt.Fprintf(stderr, "%s: %s\nRun '%[1]s --help' for usage.\n", cmd.CommandPath(), strings.TrimSpace(err.Error()))
		return exitUsage
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintf(stderr, "%s: interrupted\n", cmd.CommandPath())
		return exitFailure
	default:
		fmt.Fprintf(stderr, "%s: %v\n", cmd.CommandPath(), err)
		return exitFailure
	}
}

func newRoot(subcommands ...*cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:   "veratown",
		Short: "Veratown runs rooms in the online game Bondage Club",
		Long: `Veratown runs rooms in the online game Bondage Club.

With no command, in a terminal, it asks a few questions, sets up a town in this
folder, starts it and opens its console. The next time it just starts.`,
		Example: `  veratown demo    # watch it work, with no account and no network
  veratown         # set up your own room, and run it
  veratown run     # run it with no questions and no browser, as a service does`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	addFirstRun(root)
	root.AddCommand(subcommands...)
	for _, cmd := range subcommands {
		if cmd.Args == nil {
			cmd.Args = noArgs
		}
	}
	visit(root, addCompletions)
	help := newHelpCommand()
	root.AddCommand(help)
	root.SetHelpCommand(help)
	return root
}

// noArgs is the rule for a command that states none: a stray word is most
// often half of a value that needed quotes, and must not be ignored.
func noArgs(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q; a value with spaces needs quotes", args[0])
	}
	return nil
}

// newHelpCommand replaces cobra's, which exits 0 for an unknown command.
func newHelpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [command]",
		Short:   "Show a command's flags and examples",
		Example: "  veratown help init",
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, _, err := cmd.Root().Find(args)
			if err != nil {
				return usageError{err}
			}
			topic.InitDefaultHelpFlag()
			topic.InitDefaultVersionFlag()
			return topic.Help()
		},
	}
}

func visit(cmd *cobra.Command, f func(*cobra.Command)) {
	f(cmd)
	for _, sub := range cmd.Commands() {
		visit(sub, f)
	}
}

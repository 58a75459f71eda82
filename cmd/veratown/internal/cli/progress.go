package cli

import (
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/veratown-bot/veratown/internal/progress"
)

// workOf says what a command is doing while it is silent, unless one of its steps
// says more. It is "" for one that runs until it is stopped, or talks with the user.
func workOf(cmd *cobra.Command, args []string) string {
	if follow, _ := cmd.Flags().GetBool("follow"); follow {
		return ""
	}
	in, ok := cmd.InOrStdin().(*os.File)
	if ok && term.IsTerminal(int(in.Fd())) && slices.Contains(args, "-") && cmd.Name() != "export" {
		return "" // the user is pasting
	}
	switch commandName(cmd) {
	case "", "run", "replay":
		return ""
	case "doctor":
		return "Checking the set-up"
	case "qualify":
		return "Waiting for the checks to end"
	case "do", "health":
		return "Waiting for the town"
	case "events", "journal", "balances", "explain":
		return "Searching the log"
	case "verify":
		return "Checking the log"
	case "export":
		return "Exporting"
	case "import", "import-peer":
		return "Importing"
	case "prune":
		return "Pruning"
	case "rebuild":
		return "Rebuilding"
	}
	return "Running " + cmd.CommandPath()
}

// commandName returns the word after "veratown".
func commandName(cmd *cobra.Command) string {
	return append(strings.Fields(cmd.CommandPath()), "")[1]
}

// showProgress shows on standard error how cmd's slow work is going, until stop is called.
func showProgress(cmd *cobra.Command, args []string) (stop func()) {
	stderr, ok := cmd.ErrOrStderr().(*os.File)
	if !ok || slices.Contains([]string{"demo", "init", "sim"}, commandName(cmd)) || cmd.Hidden {
		return func() {} // these have the screen to themselves
	}
	ctx, display := progress.Show(cmd.Context(), stderr, writesToTerminal(stderr) && os.Getenv("TERM") != "dumb")
	cmd.SetErr(progress.Writer{To: stderr, Display: display})
	if out, ok := cmd.OutOrStdout().(*os.File); ok && cmd.HasParent() {
		// What goes down a pipe may come out on the same screen.
		if info, err := out.Stat(); writesToTerminal(out) || err == nil && info.Mode()&fs.ModeNamedPipe != 0 && cmd.Name() != "export" {
			cmd.SetOut(progress.Writer{To: out, Display: display})
		}
	}
	if work := workOf(cmd, args); work != "" {
		ctx, _ = progress.Step(ctx, work) // it ends with the display
	}
	cmd.SetContext(ctx)
	return display.Close
}

// fileOf returns the file that w writes to, if it is one.
func fileOf(w io.Writer) (*os.File, bool) {
	if shared, ok := w.(progress.Writer); ok {
		w = shared.To
	}
	f, ok := w.(*os.File)
	return f, ok
}

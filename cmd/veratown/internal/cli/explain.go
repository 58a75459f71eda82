package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

type explainFlags struct{ all, json, utc, unseal bool }

func newExplainCommand() *cobra.Command {
	var from sourceFlags
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain ID|POSITION",
		Short: "Tell who asked for something, what was sent, and how it ended",
		Long: `Explain tells the whole story around one event, whether or not the bot is running:
who asked, what was checked, what was sent, what BC showed, and how it ended. For what
a rule did, it shows the step, the trigger, and who saved that revision of the rule. For
what a game did, it shows the call, the version, and who installed that.

Name any event of the story: by the ID of a command, route, action or other event,
or by its position, the POS of "veratown events" and "veratown journal". What you
named is marked with >. A line is indented under its cause.`,
		Example: `  veratown events --member 1234 --type route.started --since 1w
  veratown explain 812
  veratown explain 1maphncnmqs44nydx2 --all --data ./data`,
		RunE: func(cmd *cobra.Command, args []string) error { return runExplain(cmd, from, f, args) },
		Args: cobra.ArbitraryArgs, // a pasted ID may bring its label along
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	from.register(cmd)
	flags.BoolVar(&f.all, "all", false, "print a line for every event, however long the walk")
	flags.BoolVar(&f.json, "json", false, "print the whole tree as one JSON object")
	flags.BoolVar(&f.unseal, "unseal", false, "use the town key to show who gave a game's private command")
	flags.BoolVar(&f.utc, "utc", false, "show times in UTC")
	return cmd
}

func runExplain(cmd *cobra.Command, from sourceFlags, f explainFlags, args []string) error {
	typed := strings.TrimSpace(strings.Join(args, " "))
	ref, err := audit.ParseRef(typed)
	switch {
	case typed == "":
		return usagef(`give an ID or a position; "veratown events" lists positions`)
	case err != nil && strings.ContainsAny(typed[:1], "#@"):
		return usagef(`%w; to find what happened to a member, use "veratown events --member N"`, err)
	case err != nil:
		return usageError{err}
	}
	catalog, err := events.NewCatalog(actors.EventTypes(custom.Features(cmd.Context())...)...)
	if err != nil {
		return err
	}
	src, err := from.open(cmd)
	if err != nil {
		return err
	}
	defer src.close()
	x, err := audit.Explain(cmd.Context(), src.log, src.timeline(), catalog, ref)
	if err == nil && f.unseal {
		err = unseal(cmd, from, x)
	}
	if err != nil {
		return err
	}
	if f.json {
		return printInertJSON(cmd.OutOrStdout(), x)
	}
	return printExplanation(cmd.OutOrStdout(), x, f, from.roster(cmd))
}

func unseal(cmd *cobra.Command, from sourceFlags, x *audit.Explanation) (err error) {
	cfg := &config.Config{} // a file of events has none
	if from.file == "" {
		if cfg, err = from.load(cmd); err != nil {
			return err
		}
	}
	key, err := cfg.Key()
	if err != nil {
		return fmt.Errorf("--unseal needs the town key, in its file or in %s: %w", config.KeyEnv, err)
	}
	return x.Unseal(key)
}

func printInertJSON(w io.Writer, v any) error {
	text, err := json.Marshal(v)
	if err == nil {
		_, err = w.Write(append(inertJSON(text), '\n'))
	}
	return err
}

func printExplanation(w io.Writer, x *audit.Explanation, f explainFlags, names roster) error {
	const deepest = 8
	view := filter{zone: time.Local}
	if f.utc {
		view.zone = time.UTC
	}
	lines, first := x.Summary(), x.Nodes[0].Event
	if f.all {
		lines = x.Lines()
	}
	out := bufio.NewWriter(w)
	where := ""
	if room := coreevent.StreamRoom(first.Stream); room != "" {
		where = ", in " + room
	}
	fmt.Fprintf(out, "%s\n\n", inertText(fmt.Sprintf("%s%s (correlation %s)", view.clock(first.Time), where, x.Correlation)))

	list := &listing[audit.Line]{out: out, header: []string{"  POS", "AFTER", "WHAT"}, cells: func(l audit.Line) []string {
		mark := "  "
		if l.Subject {
			mark = "> "
		}
		after := fmt.Sprintf("%.3fs", l.Time.Sub(first.Time).Seconds())
		return []string{mark + strconv.FormatUint(l.Position, 10), after, strings.Repeat("  ", min(l.Depth, deepest)) + names.Expand(l.Text)}
	}}
	for _, l := range lines {
		if err := list.add(l); err != nil {
			return err
		}
	}
	if err := list.flush(); err != nil {
		return err
	}
	if x.Open {
		fmt.Fprintln(out, "\nThis had not ended when the log did. If the bot has crashed, its next start ends it, or goes on with a rule's run.")
	}
	if x.Partial {
		fmt.Fprintln(out, "\nThis is only a part: its start is not in this log, or it went on for very long.")
	}
	return out.Flush()
}

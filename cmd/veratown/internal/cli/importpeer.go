package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/peer"
)

func newImportPeerCommand() *cobra.Command {
	var f worldFlags
	var database string
	cmd := &cobra.Command{
		Use:   "import-peer (URL | FILE... | DIR)",
		Short: "Take over the locations, doors, map and chips of the ropeybot fork",
		Long: `Import-peer reads the other bot's MongoDB, or what mongoexport wrote, whether or
not this bot is running. It says what it skipped and why. It changes nothing that
the room has, and brings nothing twice, so it is safe to run again.`,
		Example: `  veratown import-peer mongodb://localhost --db town --dry-run
  veratown import-peer locations.json players.json map.json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.runImportPeer(cmd, args, database) },
	}
	f.register(cmd, "add to")
	cmd.Flags().StringVar(&database, "db", "", "the `NAME` of the other bot's database (default: the one in the URL)")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "say what would be imported, and change nothing")
	return cmd
}

func (f worldFlags) runImportPeer(cmd *cobra.Command, args []string, database string) error {
	isURL := slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "://") })
	if isURL && len(args) > 1 {
		return usagef("give either one URL or files; the database's name goes after --db")
	} else if !isURL && database != "" {
		return usagef("--db goes with a URL that starts with mongodb://")
	}
	r, err := f.openRoom(cmd, true)
	if err != nil {
		return err
	}
	defer r.close()
	var found *peer.Town
	if isURL {
		found, err = peer.ReadMongo(cmd.Context(), config.Unquote(args[0]), config.Unquote(database))
	} else {
		found, err = peer.ReadFiles(args...)
	}
	if err != nil {
		return inertError{err}
	}
	report, err := peer.Plan(cmd.Context(), r.log, r.cfg.Catalog.Map, r.key, found.Data)
	if err != nil {
		return inertError{err}
	}
	if !f.dryRun && len(report.Imported) > 0 {
		if report, err = control.ImportPeer.Do(cmd.Context(), app.SealingTarget(r.cfg), control.PeerImport{Room: r.key, Data: found.Data}); err != nil {
			return inertError{fmt.Errorf("%w; run this again to import the rest", err)}
		}
	}
	list := func(verb string, lines []string) {
		for _, line := range lines {
			fmt.Fprintf(cmd.OutOrStdout(), "%-6s %s\n", verb, inertText(line))
		}
	}
	skipped := slices.Concat(found.Skipped, report.Skipped)
	list("import", report.Imported)
	list("skip", skipped)
	list("note", found.Notes)
	summary := "Room %s: %d imported, %d skipped.\n"
	if f.dryRun {
		summary = "Dry run for room %s: %d to import, %d to skip.\n"
	}
	fmt.Fprintf(cmd.OutOrStdout(), summary, r.key, len(report.Imported), len(skipped))
	return nil
}

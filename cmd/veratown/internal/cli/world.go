package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/operate"
	"github.com/veratown-bot/veratown/internal/world"
	"github.com/veratown-bot/veratown/internal/world/itemset"
)

const worldFormat = 1

// A worldFile that starts with its format must have its end: a YAML file that
// was cut short is most often still valid.
type worldFile struct {
	Format int `json:"format"`
	world.World
	End bool `json:"end"`
}

type worldFlags struct {
	roomFlags
	dryRun bool
}

func newWorldCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "world",
		Short: "Keep a room's locations, doors, groups, rules and item sets in a file",
		Example: `  veratown world export > world.yaml
  veratown world apply world.yaml --dry-run`,
		RunE: func(*cobra.Command, []string) error { return usagef("say export or apply") },
	}
	cmd.AddCommand(newWorldExportCommand(), newWorldApplyCommand())
	return cmd
}

func newWorldExportCommand() *cobra.Command {
	var f worldFlags
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print a room's definitions as YAML, without the doors' codes",
		Example: "  veratown world export --room plaza > plaza.yaml",
		Args:    noArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.runExport(cmd) },
	}
	f.register(cmd, "read")
	return cmd
}

func newWorldApplyCommand() *cobra.Command {
	var f worldFlags
	cmd := &cobra.Command{
		Use:   "apply FILE",
		Short: "Make a room's definitions those of a file, all or nothing",
		Long: `Apply checks the whole file, changes the room in one commit, and shows the
difference. It works whether or not the bot is running. A section that the file
leaves out is left alone; within a section, what the file lacks is removed.`,
		Example: "  veratown world apply plaza.yaml --dry-run\n  veratown world apply plaza.yaml",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.runApply(cmd, args[0]) },
	}
	f.register(cmd, "change")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the difference, and change nothing")
	return cmd
}

// open returns the town, the chosen room's key, and what the log holds. With
// fresh, a configured town need not have a log yet.
func (f worldFlags) open(cmd *cobra.Command, fresh bool) (cfg *config.Config, key string, worlds operate.Worlds, err error) {
	if cfg, err = f.town.load(cmd); err != nil {
		return nil, "", worlds, err
	}
	var configured []string
	if f.town.data == "" {
		if configured, err = config.RoomKeys(cmp.Or(f.town.config, config.DefaultFile)); err != nil {
			return nil, "", worlds, err
		}
	}
	log, err := app.OpenReader(cmd.Context(), cfg)
	if err == nil {
		defer func() { _ = log.Close() }()
		worlds, err = operate.ReadWorlds(cmd.Context(), log)
	} else if fresh && configured != nil && errors.Is(err, events.ErrNoLog) {
		err = nil
	}
	if err != nil {
		return nil, "", worlds, err
	}
	worlds.Facts = cfg.Catalog.Map
	keys := slices.Compact(slices.Sorted(slices.Values(slices.Concat(configured, worlds.Rooms))))
	if len(keys) == 0 {
		return nil, "", worlds, errors.New("the log has no room yet; name a configuration that has one with --config")
	}
	key, err = f.choose(keys, configured)
	return cfg, key, worlds, err
}

func (f worldFlags) runExport(cmd *cobra.Command) error {
	cfg, key, worlds, err := f.open(cmd, false)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(worlds.Export(key).ItemSets, itemset.Set.HasDetails) {
		if worlds.Key, err = cfg.Key(); err != nil {
			return fmt.Errorf("item sets have text or crafted details, which are sealed: %w", err)
		}
		if err := worlds.Readable(key); err != nil {
			return fmt.Errorf("%w; restore that key, or save the set again or remove it", err)
		}
	}
	text, err := config.FormatDocument(worldFile{worldFormat, worlds.Export(key), true})
	if err == nil {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "# For \"veratown world apply\". Door codes are not in this file.\n%s", text)
	}
	return err
}

func readWorld(path string) (world.World, *config.Document, error) {
	var file worldFile
	doc, err := config.ReadDocument("world file, so nothing was changed", path, &file)
	if err != nil {
		return world.World{}, nil, err
	}
	switch {
	case file.Format != 0 && file.Format != worldFormat:
		doc.Problemf("format", "this version of Veratown reads format %d, not %d", worldFormat, file.Format)
	case file.Format != 0 && !file.End:
		doc.Problemf("format", `the file seems cut short: with "format", its last line must be "end: true"`)
	case reflect.ValueOf(file.World).IsZero():
		doc.Problemf("", `the file has no section; "veratown world export" prints one that has them all`)
	}
	return file.World, doc, doc.Err()
}

func (f worldFlags) runApply(cmd *cobra.Command, path string) error {
	want, doc, err := readWorld(path)
	if err != nil {
		return inertReport(err)
	}
	cfg, key, worlds, err := f.open(cmd, true)
	if err != nil {
		return err
	}
	target := app.Target(cfg)
	if slices.ContainsFunc(want.ItemSets, itemset.Set.HasDetails) {
		target = app.SealingTarget(cfg) // it makes the key of a town that has none yet
		if worlds.Key, err = cfg.Key(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// The plan spares the log a start that would change nothing. The town plans again.
	diff := worlds.Plan(key, want)
	if !f.dryRun && len(diff.Changes) > 0 {
		if diff, err = control.ApplyWorld.Do(cmd.Context(), target, control.WorldChange{Room: key, World: want}); err != nil {
			return inertError{err}
		}
	}
	for _, p := range diff.Problems {
		doc.Problemf(p.Path, "%s", p.Text)
	}
	if err := doc.Err(); err != nil {
		return inertReport(err)
	}
	f.printDiff(cmd.OutOrStdout(), key, diff)
	return nil
}

// inertReport is [inertError] for an error of several lines.
func inertReport(err error) error {
	var lines []error
	for line := range strings.SplitSeq(err.Error(), "\n") {
		lines = append(lines, inertError{errors.New(line)})
	}
	return errors.Join(lines...)
}

func (f worldFlags) printDiff(out io.Writer, key string, diff world.Diff) {
	count := map[string]int{}
	for _, c := range diff.Changes {
		count[c.Verb]++
		fmt.Fprintf(out, "%-6s %s\n", c.Verb, inertText(c.What))
		for _, line := range c.Details {
			fmt.Fprintf(out, "         %s\n", inertText(line))
		}
	}
	switch {
	case len(diff.Changes) == 0:
		fmt.Fprintf(out, "Room %s is as the file says. Nothing to change.\n", key)
	case f.dryRun:
		fmt.Fprintf(out, "Dry run for room %s: %d to add, %d to change, %d to remove.\n", key, count["add"], count["change"], count["remove"])
	default:
		fmt.Fprintf(out, "Applied to room %s: %d added, %d changed, %d removed.\n", key, count["add"], count["change"], count["remove"])
	}
}

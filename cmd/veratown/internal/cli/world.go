package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/worldfile"
)

type worldFlags struct {
	roomFlags
	dryRun, add  bool
	withMap, utc bool
	file         string
}

func newWorldCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "world",
		Short: "Keep all of a room's definitions in a file",
		Example: `  veratown world export > world.yaml
  veratown world apply world.yaml --dry-run`,
		RunE: func(*cobra.Command, []string) error { return usagef("say export, apply or schema") },
	}
	cmd.AddCommand(newWorldExportCommand(), newWorldApplyCommand(), newWorldSchemaCommand())
	return cmd
}

func newWorldExportCommand() *cobra.Command {
	var f worldFlags
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print a room's definitions as YAML, without the doors' codes",
		Long: `Export prints every section of a room's world file. A definition that can't work,
such as a rule whose location is gone, is printed as disabled.

` + instantHelp,
		Example: "  veratown world export --room plaza --map > plaza.yaml\n  veratown world export --at yesterday",
		Args:    noArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.runExport(cmd) },
	}
	f.registerPast(cmd)
	cmd.Flags().BoolVar(&f.withMap, "map", false, "with the map that the bot last saw")
	return cmd
}

func newWorldApplyCommand() *cobra.Command {
	var f worldFlags
	cmd := &cobra.Command{
		Use:   "apply FILE",
		Short: "Make a room's definitions those of a file, all or nothing",
		Long: `Apply checks the whole file, changes the room, and shows the difference. A
section that the file leaves out is left alone; within a section, what the file
lacks is removed. It works whether or not the bot is running, but only a bot
that is in the room can change the map. "veratown do undo" takes back all but
the map.`,
		Example: "  veratown world apply plaza.yaml --dry-run\n  veratown world apply plaza.yaml",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.runApply(cmd, args[0]) },
	}
	f.register(cmd, "change")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the difference, and change nothing")
	cmd.Flags().BoolVar(&f.add, "add", false, "merge: add and change what the file has, and remove nothing")
	return cmd
}

func newWorldSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the world file, for an editor to complete and check it",
		Long: `Schema prints a JSON Schema with this program's sections, triggers, conditions and
steps. Save it beside a world file, and make this the file's first line:

  # yaml-language-server: $schema=world.schema.json`,
		Example: "  veratown world schema > world.schema.json",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			text, err := worldfile.Schema(custom.Features(cmd.Context())...)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(text)
			}
			return err
		},
	}
}

// registerPast adds the flags that [worldFlags.openPast] reads.
func (f *worldFlags) registerPast(cmd *cobra.Command) {
	f.register(cmd, "read")
	cmd.Flags().StringVar(&f.file, "from-file", "", "read `FILE`, an export or an archive, gzipped or not; - is standard input")
	cmd.Flags().String("at", "", "as it was at `WHEN` (default: now)")
	cmd.Flags().BoolVar(&f.utc, "utc", false, "read times in UTC")
}

// openPast returns the room as the log, or a file of it, has it at the moment that --at names.
func (f worldFlags) openPast(cmd *cobra.Command) (*storedRoom, error) {
	now, view := nowIn(f.utc)
	at, err := parseInstant(cmd, "at", now)
	if err != nil {
		return nil, err
	}
	r, err := f.openSource(cmd)
	if err != nil || at == (instant{}) {
		return r, err
	}
	ctx := cmd.Context()
	src := &source{log: r.log, sequential: true}
	if f.file == "" {
		closeRoom := r.close
		if src, err = (sourceFlags{townFlags: f.town}).open(cmd); err != nil {
			closeRoom()
			return nil, err
		}
		r.close = func() { src.close(); closeRoom() }
	}
	position, err := src.positionOf(ctx, at, view)
	if err == nil {
		r.log, err = archive.Through(ctx, src.log, position)
	}
	if err == nil {
		err = r.read(ctx)
	}
	if err != nil {
		r.close()
	}
	return r, err
}

func (f worldFlags) openSource(cmd *cobra.Command) (*storedRoom, error) {
	if f.file == "" {
		return f.openRoom(cmd, false)
	}
	src, err := sourceFlags{f.town, f.file}.open(cmd)
	if err != nil {
		return nil, err
	}
	r := &storedRoom{cfg: &config.Config{}, log: src.log, close: src.close}
	// A file holds no town key, so private parts are opened with that of the town here, if there is one.
	if cfg, err := config.LoadStorage(config.DefaultFile); err == nil {
		r.cfg = cfg
	}
	return r, f.enter(cmd.Context(), r, nil)
}

func (f worldFlags) runExport(cmd *cobra.Command) error {
	r, err := f.openPast(cmd)
	if err != nil {
		return err
	}
	defer r.close()
	sections, err := r.worlds.Export(r.key)
	if err != nil {
		return inertError{fmt.Errorf("%w; %w", err, cmp.Or(r.keyErr, errors.New("restore that key, or save it again or remove it")))}
	}
	var m *grid.Map
	if f.withMap {
		if m, err = r.lockedMap(cmd.Context()); err != nil {
			return err
		} else if !m.Complete() {
			return fmt.Errorf("the log has no complete map of room %s to export", r.key)
		}
	}
	text, err := worldfile.Format(sections, m, custom.Features(cmd.Context())...)
	if err == nil {
		_, err = cmd.OutOrStdout().Write(text)
	}
	return err
}

// lockedMap returns the map that the bot last saw, or nil, with any open door shown locked.
func (r *storedRoom) lockedMap(ctx context.Context) (*grid.Map, error) {
	m, _, err := r.maps(ctx)
	if err != nil || m == nil {
		return nil, err
	}
	var doors []world.Door
	sections, err := r.worlds.Export(r.key, "doors")
	if err := cmp.Or(err, json.Unmarshal(sections["doors"], &doors)); err != nil {
		return nil, err
	}
	for _, d := range doors {
		locked, open, err := d.Objects(r.cfg.Catalog.Map)
		if cell := m.Cell(d.At()); err == nil && !d.Disabled && cell.Object == open {
			m = m.With(grid.Change{At: d.At(), Tile: cell.Tile, Object: locked})
		}
	}
	return m, nil
}

// lacksMap reports whether m, which may be nil, is another map than the room's.
func (r *storedRoom) lacksMap(ctx context.Context, m *grid.Map) (bool, error) {
	if m == nil {
		return false, nil
	}
	now, err := r.lockedMap(ctx)
	return !worldfile.SameMap(now, m), err
}

func (f worldFlags) runApply(cmd *cobra.Command, path string) error {
	file, err := worldfile.Read(path, custom.Features(cmd.Context())...)
	if err != nil {
		return inertReport(err)
	}
	r, err := f.openRoom(cmd, true)
	if err != nil {
		return err
	}
	defer r.close()
	if file.Private && r.keyErr != nil && !errors.Is(r.keyErr, fs.ErrNotExist) {
		return r.keyErr
	}
	newMap, err := r.lacksMap(cmd.Context(), file.Map)
	if err != nil {
		return err
	}
	// The plan spares the log a start that would change nothing. The town plans again.
	diff := r.worlds.Plan(r.key, file.Sections, f.add)
	if !f.dryRun && diff.Problems == nil {
		if diff, err = f.apply(cmd.Context(), r, file, diff, newMap); err != nil {
			return inertReport(err)
		}
	}
	for _, p := range diff.Problems {
		file.Problemf(p.Path, "%s", p.Text)
	}
	if err := file.Err(); err != nil {
		return inertReport(err)
	}
	if newMap {
		diff.Changes = append(diff.Changes, world.Change{Verb: "change", What: "the map"})
	}
	f.printDiff(cmd.OutOrStdout(), r.key, diff)
	return nil
}

// apply has the town make the changes that were planned, and returns those that it made. The
// map comes last, so that no door which the file removes puts itself on it.
func (f worldFlags) apply(ctx context.Context, r *storedRoom, file *worldfile.File, planned world.Diff, newMap bool) (done world.Diff, err error) {
	target := app.Target(r.cfg)
	if file.Private {
		target = app.SealingTarget(r.cfg) // it makes the key of a town that has none yet
	}
	if newMap {
		town, err := control.Checkup.Ask(ctx, r.cfg.Data, struct{}{})
		if err != nil && !errors.Is(err, control.ErrNoBot) {
			return done, err
		} else if !town.Rooms[r.key].Admin {
			return done, fmt.Errorf(`nothing was changed: the file has another map than room %s, and only a bot that is in the room as an admin can change that; start the bot, or remove the file's "map" line`, r.key)
		}
	}
	if len(planned.Changes) > 0 {
		if err := control.Call(ctx, target, r.key, "world apply", map[string]any{"world": file.Sections, "add": f.add}, &done); err != nil {
			return done, err
		}
	}
	if newMap {
		if err := control.Call(ctx, target, r.key, "map set", map[string]any{"map": file.Map.MapData()}, new(any)); err != nil {
			return done, fmt.Errorf("the definitions are as the file says, but not the map, so apply the file again: %w", err)
		}
	}
	return done, nil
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
	for _, warning := range diff.Warnings {
		fmt.Fprintln(out, inertText(warning))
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

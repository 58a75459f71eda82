package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
)

type mapFlags struct {
	roomFlags
	name  string
	apply bool
}

func newMapCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "map",
		Short: "Export or import a room's map in the game's own format",
		Example: `  veratown map export > plaza.txt
  veratown map import plaza.txt --name winter --apply`,
		RunE: func(*cobra.Command, []string) error { return usagef("say export or import") },
	}
	cmd.AddCommand(newMapExportCommand(), newMapImportCommand())
	return cmd
}

func newMapExportCommand() *cobra.Command {
	var f mapFlags
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print the map that the bot last saw, or a revision, for /mappaste",
		Example: "  veratown map export --revision winter > winter.txt",
		Args:    noArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.runExport(cmd) },
	}
	f.register(cmd, "read")
	cmd.Flags().StringVar(&f.name, "revision", "", "print the revision called `NAME`")
	return cmd
}

func newMapImportCommand() *cobra.Command {
	var f mapFlags
	cmd := &cobra.Command{
		Use:     "import FILE",
		Short:   "Store the text from /mapcopy, or MapData JSON, as a revision",
		Example: "  veratown map import winter.txt --name winter --apply",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.runImport(cmd, args[0]) },
	}
	f.register(cmd, "add to")
	cmd.Flags().StringVar(&f.name, "name", "", "call the revision `NAME` (default: map-N)")
	cmd.Flags().BoolVar(&f.apply, "apply", false, "also give it to the room, which needs the bot running")
	return cmd
}

func (f mapFlags) runExport(cmd *cobra.Command) error {
	r, err := f.openRoom(cmd, false)
	if err != nil {
		return err
	}
	defer r.close()
	m, revisions, err := r.maps(cmd.Context())
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("revision") {
		if m = revisions[strings.ToLower(strings.TrimSpace(f.name))]; m == nil {
			names := strings.Join(slices.Sorted(maps.Keys(revisions)), ", ")
			return fmt.Errorf("room %s has no revision %q; it has %s", r.key, f.name, cmp.Or(names, "none"))
		}
	}
	if !m.Complete() {
		return fmt.Errorf("the log has no complete map of room %s to export", r.key)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), m.Export())
	return err
}

func (f mapFlags) runImport(cmd *cobra.Command, file string) error {
	m, err := readPlanMap(file, cmd.InOrStdin())
	if err != nil {
		return err
	}
	r, err := f.openRoom(cmd, false)
	if err != nil {
		return err
	}
	r.close()
	var saved struct{ Name string }
	args := map[string]any{"map": m.MapData(), "apply": f.apply}
	if f.name != "" {
		args["name"] = f.name
	}
	err = control.Call(cmd.Context(), app.Target(r.cfg), r.key, "map import", args, &saved)
	switch {
	case err != nil:
		return inertError{err}
	case f.apply:
		fmt.Fprintf(cmd.OutOrStdout(), "Saved as revision %s. Room %s now has this map.\n", saved.Name, r.key)
	default:
		fmt.Fprintf(cmd.OutOrStdout(), "Saved as revision %s. To use it, say in room %s: !map restore %[1]s\n", saved.Name, r.key)
	}
	return nil
}

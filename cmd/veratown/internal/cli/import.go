package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

func newImportCommand() *cobra.Command {
	var into townFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Fill an empty log from an export",
		Long: `Import restores a backup, or moves a town to another backend. FILE is what
"veratown export" wrote, gzipped or not; - is standard input.

It checks the whole file before it writes anything, and takes all of it or
nothing. The log must be empty, and its bot stopped.`,
		Example: `  veratown import town.jsonl.gz --data ./restored
  veratown export --config old.yaml | veratown import - --config new.yaml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("give one FILE to import, or - for standard input")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runImport(cmd, into, args[0], asJSON) },
	}
	cmd.Flags().SortFlags = false
	into.register(cmd, "fill")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}

func runImport(cmd *cobra.Command, into townFlags, path string, asJSON bool) error {
	cfg, err := into.load(cmd)
	if err != nil {
		return err
	}
	file, err := archive.Open(path, cmd.InOrStdin())
	if err != nil {
		return err
	}
	defer file.Close()
	export, err := archive.Check(cmd.Context(), file)
	if err != nil {
		return inertError{fmt.Errorf("nothing was imported: %w", err)}
	}
	if err := app.Import(cmd.Context(), cfg, export); err != nil {
		return err
	}
	warnOfKeys(cmd.ErrOrStderr(), cfg, export.Keys)
	if asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(export.Summary())
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Imported %s.\nHead: %s\n", export.Summary(), export.Summary().Head.Hash)
	return nil
}

// warnOfKeys says which of the keys that sealed values need the town does not have.
func warnOfKeys(w io.Writer, cfg *config.Config, needed []string) {
	key, err := cfg.Key()
	have := "has no key yet"
	if err == nil {
		have = "has the key " + key.ID()
		needed = slices.DeleteFunc(needed, func(id string) bool { return id == key.ID() })
	} else if !errors.Is(err, fs.ErrNotExist) {
		have = fmt.Sprintf("can't read its key (%v)", err)
	}
	if len(needed) > 0 {
		fmt.Fprintf(w, "Warning: the log holds secrets sealed with the town key %s, and this town %s.\n"+
			"Before it runs, put that key in %s or in %s. Audits work without it.\n",
			strings.Join(needed, " and "), have, cfg.KeyPath(), config.KeyEnv)
	}
}

// An inertError may quote a log, whose text must not reach a terminal as it is.
type inertError struct{ error }

func (e inertError) Error() string { return inertText(e.error.Error()) }
func (e inertError) Unwrap() error { return e.error }

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
)

func newItemSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "itemset",
		Short: "Import or export an item set as an outfit code",
		Example: `  veratown itemset import uniform uniform.txt
  veratown itemset export uniform`,
		RunE: func(*cobra.Command, []string) error { return usagef("say import or export") },
	}
	cmd.AddCommand(newItemSetImportCommand(), newItemSetExportCommand())
	return cmd
}

func newItemSetImportCommand() *cobra.Command {
	var f doFlags
	cmd := &cobra.Command{
		Use:   "import KEY [CODE|FILE]",
		Short: "Save an outfit code as an item set",
		Long: `Import keeps the clothes and items of an outfit code, and says what it has left
out. With no code or file, or with -, it reads standard input. It replaces a set
that has the key, and "veratown do undo" takes that back. It works whether or
not the bot is running.`,
		Example: "  veratown itemset import uniform uniform.txt\n  veratown itemset import uniform < uniform.txt",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// A code that is pasted with spaces in it arrives as several arguments.
			return f.importItemSet(cmd, args[0], strings.Join(args[1:], " "))
		},
	}
	f.register(cmd, "add to")
	return cmd
}

func newItemSetExportCommand() *cobra.Command {
	var f roomFlags
	cmd := &cobra.Command{
		Use:     "export KEY",
		Short:   "Print an item set as an outfit code",
		Example: "  veratown itemset export uniform > uniform.txt",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.exportItemSet(cmd, args[0]) },
	}
	f.register(cmd, "read")
	return cmd
}

func (f doFlags) importItemSet(cmd *cobra.Command, key, source string) error {
	if _, err := appearance.ReadCode(key); err == nil {
		return usagef("give the set's key before the code")
	}
	code, err := readOutfitCode(source, cmd.InOrStdin())
	if err != nil {
		return err
	}
	cfg, room, err := f.locate(cmd)
	if err != nil {
		return err
	}
	var saved struct {
		Key      string
		Revision int
		LeftOut  []string `json:"left_out"`
	}
	if err := control.Call(cmd.Context(), f.target(cfg), room, "itemset import", map[string]any{"key": key, "code": code}, &saved); err != nil {
		return inertReport(err)
	}
	for _, line := range saved.LeftOut {
		fmt.Fprintln(cmd.OutOrStdout(), inertText(line))
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Room %s has item set %s, at revision %d.\n", room, saved.Key, saved.Revision)
	return nil
}

// readOutfitCode returns the code that source is or names, once it is known to be one.
func readOutfitCode(source string, stdin io.Reader) (code string, err error) {
	_, noFile := os.Stat(source)
	switch {
	case source == "" || source == "-":
		var data []byte
		if data, err = io.ReadAll(io.LimitReader(stdin, appearance.MaxCodeSize+1)); err == nil {
			code, err = config.DecodeText(data)
		}
	case noFile == nil:
		code, err = config.ReadText(source, appearance.MaxCodeSize)
	default:
		if _, err := appearance.ReadCode(source); err != nil {
			return "", fmt.Errorf("no file has that name, and %w", err)
		}
		return source, nil
	}
	if err == nil {
		_, err = appearance.ReadCode(code)
	}
	if err != nil {
		return "", inertError{fmt.Errorf("%s: %w", cmp.Or(strings.TrimPrefix(source, "-"), "standard input"), err)}
	}
	return code, nil
}

func (f roomFlags) exportItemSet(cmd *cobra.Command, key string) error {
	r, err := f.openRoom(cmd, false)
	if err != nil {
		return err
	}
	defer r.close()
	set, err := r.worlds.ItemSet(r.key, key)
	if _, missing := errors.AsType[*feature.Refusal](err); missing {
		return inertError{err}
	} else if err != nil {
		return fmt.Errorf("the private parts of item set %s can't be read: %w", key, cmp.Or(r.keyErr, err))
	}
	code, leftOut, err := set.AsCode(r.cfg.Catalog.Assets)
	if err != nil {
		return inertReport(err)
	}
	for _, note := range leftOut {
		fmt.Fprintln(cmd.ErrOrStderr(), inertText(note.String()))
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), code)
	return err
}

package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/internal/logscan"
)

func newExportCommand() *cobra.Command {
	var from sourceFlags
	var zip bool
	cmd := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write a town's log to a file, as a backup",
		Long: `Export writes the whole history, from the archives and the log, as JSON Lines, to
FILE or to standard output, whether or not the bot is running. If an archive is
missing, it says which, and starts after it. FILE appears whole or not at all,
and replaces an earlier export, unless that reaches further back. "veratown import"
reads it into any backend, and the audit commands read it with --from-file.

The town key is not in an export: keep a copy of it too.`,
		Example: `  veratown export town.jsonl.gz
  veratown export --data ./data > town.jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return runExport(cmd, from, append(args, "-")[0], zip) },
	}
	cmd.Flags().SortFlags = false
	from.register(cmd)
	cmd.Flags().BoolVar(&zip, "gzip", false, "compress, as a FILE that ends in .gz does")
	return cmd
}

func runExport(cmd *cobra.Command, from sourceFlags, path string, zip bool) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	if path == "" {
		return usagef("FILE is empty")
	}
	if path == "-" && writesToTerminal(out) {
		if zip {
			return usagef("--gzip is not for a terminal; give a FILE")
		}
		out = &inertLines{to: out}
	}
	src, err := from.open(cmd)
	if err != nil {
		return err
	}
	defer src.close()
	gap, err := src.gap(ctx)
	if err != nil {
		return err
	} else if gap.Through > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "The export starts from the base at position %d, as %s.\n", gap.Through, inertText(gap.Why))
	}
	all, err := archive.Whole(ctx, src.log)
	if err != nil {
		return err
	}
	if path == "-" {
		return all.Write(ctx, out, zip)
	}
	if err := exportTo(ctx, all, path, zip); err != nil {
		return err
	}
	fmt.Fprintf(out, "Exported %s to %s.\n", all.Summary(), path)
	if head := all.Summary().Head; head.Position > 0 {
		fmt.Fprintf(out, "Head: %s\n", inertText(head.Hash))
	}
	return nil
}

// exportTo replaces no file but an export: a slip must not cost the log or the key.
func exportTo(ctx context.Context, all archive.Span, path string, zip bool) error {
	switch info, err := os.Stat(path); {
	case err != nil:
	case info.IsDir():
		return fmt.Errorf("%s is a directory; give the name of a file", path)
	case !info.Mode().IsRegular():
		pipe, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(all.Write(ctx, pipe, zip), pipe.Close())
	default:
		old, err := archive.Open(path, nil)
		if err != nil {
			return err
		}
		first, _, err := logscan.EventAt(ctx, old, 1)
		old.Close()
		if err != nil {
			return fmt.Errorf("%s exists and is not an export; give another name, or delete it", path)
		}
		// Once an archive is lost, the last backup may be the only copy of its events.
		if after := all.Summary().After; first.Position > 0 && first.Position <= after {
			return fmt.Errorf("%s starts with event %d, and this export lacks those up to %d; give another name, or delete it", path, first.Position, after)
		}
	}
	return all.WriteFile(ctx, path, zip)
}

// inertLines makes lines of JSON safe for a terminal.
type inertLines struct {
	to   io.Writer
	rest []byte
}

func (w *inertLines) Write(p []byte) (int, error) {
	for w.rest = append(w.rest, p...); ; {
		line, rest, whole := bytes.Cut(w.rest, []byte("\n"))
		if !whole {
			return len(p), nil
		}
		if _, err := fmt.Fprintf(w.to, "%s\n", inertJSON(line)); err != nil {
			return 0, err
		}
		w.rest = rest
	}
}

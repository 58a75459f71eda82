// Veratown-catalog builds map and asset facts from a checkout of Bondage Club,
// into a file that veratown.yaml names as its catalog.
//
// It is a program of its own so that the bot carries no JavaScript engine.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/bc/grid"
)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("veratown-catalog", flag.ContinueOnError)
	flags.SetOutput(stderr)
	out := flags.String("o", "catalog.json", "the `file` to write")
	limit := flags.Duration("timeout", 2*time.Minute, "how long the game's scripts may run")
	flags.Usage = func() {
		fmt.Fprint(stderr, "Usage: veratown-catalog [flags] CHECKOUT\n\nBuilds map and asset facts from a checkout of Bondage Club.\n\n")
		flags.PrintDefaults()
	}
	var dirs []string
	for { // flags may follow the checkout
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return 0
		} else if err != nil {
			return 2
		}
		if flags.NArg() == 0 {
			break
		}
		dirs, args = append(dirs, flags.Arg(0)), flags.Args()[1:]
	}
	if len(dirs) != 1 || *limit <= 0 {
		flags.Usage()
		return 2
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), *limit,
		fmt.Errorf("the game's scripts ran for more than %v; -timeout allows more", *limit))
	defer cancel()
	if err := build(ctx, dirs[0], *out, stdout); err != nil {
		fmt.Fprintln(stderr, "veratown-catalog:", err)
		return 1
	}
	return 0
}

// A catalog is the file that this program writes. It is a stored format.
type catalog struct {
	Schema int             `json:"schema"`
	Map    json.RawMessage `json:"map"`
	Assets json.RawMessage `json:"assets"`
	// Unsupported is for people: the rows themselves are what refuses their use.
	Unsupported []string `json:"unsupported"`
}

func build(ctx context.Context, dir, out string, stdout io.Writer) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	c, err := evaluate(ctx, root.FS())
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if _, err := grid.ParseFacts(c.Map); err != nil {
		return err
	}
	assets, err := appearance.ParseFacts(c.Assets)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(c, "", " ")
	if err != nil {
		return err
	}
	if err := replaceFile(out, append(data, '\n')); err != nil {
		return fmt.Errorf("writing %s: %w", out, err)
	}
	for _, line := range c.Unsupported {
		fmt.Fprintf(stdout, "unsupported: %q\n", line)
	}
	fmt.Fprintf(stdout, "Wrote the facts of %s to %s, with %d unsupported.\n", assets.Release(), out, len(c.Unsupported))
	return nil
}

// replaceFile leaves the old file whole if it fails.
func replaceFile(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".catalog-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }() // gone already after the rename
	_, err = f.Write(data)
	if err := errors.Join(err, f.Chmod(0o644), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// Package gamekit is for those who write games: it begins one, writes its typings, and plays its tests.
package gamekit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// maxTestTime is how much real time one test can take.
const maxTestTime = time.Minute

// TestOptions say how a game's tests are played. The zero value suits a game that you trust.
type TestOptions struct {
	Town
	// Typings brings the game's typings up to date first: see [Town.Refresh].
	Typings bool
	// Rewrite replaces the traces in the files by those that the game gives.
	Rewrite bool
	// Out, if set, gets a line for each file.
	Out io.Writer
}

// Test plays each test of the game that [gamefile.Read] finds, and returns why any have failed.
func Test(ctx context.Context, pathOrName string, opts TestOptions) error {
	g, err := gamefile.Read(pathOrName, opts.Features...)
	if err != nil {
		return err
	}
	if opts.Typings {
		if changed, err := opts.Refresh(ctx, g); err != nil {
			opts.report("stale", fmt.Sprintf("%s: %v", typingsFile, err))
		} else if changed {
			opts.report("refreshed", filepath.Join(g.Dir, typingsFile))
		}
	}
	switch {
	case len(g.Tests) == 0:
		return fmt.Errorf(`%s has no test; write one as tests/NAME.txt, like that from "veratown game new"`, pathOrName)
	case opts.Rewrite && g.Dir == "":
		return fmt.Errorf("%s is no folder, so its tests can't be rewritten", pathOrName)
	}
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(g.Tests)) {
		path := filepath.Join(cmp.Or(g.Dir, pathOrName), name)
		verdict, err := opts.play(ctx, g, name, path)
		if refusal, refused := errors.AsType[*feature.Refusal](err); refused {
			return fmt.Errorf("%s: the game can't be installed:\n%w", path, g.Explain(refusal))
		} else if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = append(failures, fmt.Errorf("\n%w", err))
		}
		opts.report(verdict, path)
	}
	if failures == nil {
		return nil
	}
	count := len(failures)
	if g.Dir != "" && !opts.Rewrite {
		failures = append(failures, errors.New("\nWhere a trace differs and the game is right, --rewrite mends the test"))
	}
	return fmt.Errorf("%d of %s failed\n%w", count, phrase.Count(len(g.Tests), "test"), errors.Join(failures...))
}

func (opts TestOptions) report(verdict, file string) {
	if opts.Out != nil {
		fmt.Fprintf(opts.Out, "%-9s %s\n", verdict, file)
	}
}

// play plays one test, and says in a word how it went.
func (opts TestOptions) play(ctx context.Context, g *gamefile.Game, name, path string) (verdict string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, maxTestTime, fmt.Errorf("the test has taken %v seconds of real time, which is the limit", maxTestTime.Seconds()))
	defer cancel()
	town := actortest.Options{Features: opts.Features, Configure: func(c *actors.Config) { c.Scripts = opts.Engine }}
	played, err := actortest.PlayGame(ctx, g.Definition, path, g.Tests[name], town, opts.Rewrite)
	verdict = "ok"
	if err == nil && played != g.Tests[name] {
		verdict, err = "rewritten", os.WriteFile(path, []byte(played), 0o666)
	}
	if err != nil {
		return "FAILED", err
	}
	return verdict, nil
}

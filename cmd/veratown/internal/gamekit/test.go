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
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
	"github.com/veratown-bot/veratown/internal/phrase"
)

const (
	// maxTestTime is how much real time one test can take.
	maxTestTime = time.Minute
	// maxAtOnce tests are played together, so that their calls fit the engine's memory.
	maxAtOnce = 4
)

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
	for _, r := range opts.playAll(ctx, g, cmp.Or(g.Dir, pathOrName)) {
		if refusal, refused := errors.AsType[*feature.Refusal](r.err); refused {
			return fmt.Errorf("%s: the game can't be installed:\n%w", r.path, g.Explain(refusal))
		} else if ctx.Err() != nil {
			return ctx.Err()
		} else if r.err != nil {
			failures = append(failures, fmt.Errorf("\n%w", r.err))
		}
		opts.report(r.verdict, r.path)
	}
	if failures == nil {
		return nil
	}
	return fmt.Errorf("%d of %s failed\n%w", len(failures), phrase.Count(len(g.Tests), "test"), errors.Join(failures...))
}

func (opts TestOptions) report(verdict, file string) {
	if opts.Out != nil {
		fmt.Fprintf(opts.Out, "%-9s %s\n", verdict, file)
	}
}

// A result says how one test went.
type result struct {
	path, verdict string
	err           error
}

// playAll plays several tests at a time, and returns the results in the order of their names.
func (opts TestOptions) playAll(ctx context.Context, g *gamefile.Game, origin string) []result {
	results := make([]result, len(g.Tests))
	slots := make(chan struct{}, min(runtime.GOMAXPROCS(0), maxAtOnce))
	var playing sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(g.Tests)) {
		slots <- struct{}{}
		playing.Go(func() {
			r := &results[i]
			r.path = filepath.Join(origin, name)
			r.verdict, r.err = opts.play(ctx, g, name, r.path)
			<-slots
		})
	}
	playing.Wait()
	return results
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

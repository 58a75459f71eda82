// Package gamekit is for those who write games: it begins one, writes its typings, and plays its tests.
package gamekit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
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
	if opts.Out != nil {
		for _, name := range opts.uncalled(ctx, g.Definition) {
			opts.report("unused", fmt.Sprintf("on.%s is no trigger, and nothing in the game gives: game send %s %[1]s", name, g.Definition.Key))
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

// uncalled returns the names under "on" that are likely to be slips. It is no error to have one,
// since a room's own rule may send it.
func (t Town) uncalled(ctx context.Context, g world.Game) []string {
	o, _ := t.check(ctx, "script", g.Files) // the tests report a script that can't be read
	source, _ := json.Marshal([]any{g.Rules, g.Files})
	known := handlers(actors.Features(t.Features...))
	return slices.DeleteFunc(o.On, func(name string) bool {
		sent := regexp.MustCompile(`(?i)\bsend +\S+ +(\$\{|` + regexp.QuoteMeta(name) + `\b)`)
		return sent.Match(source) || slices.ContainsFunc(known, func(h handler) bool { return h.name == name })
	})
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
	// As a real town does, it keeps members' names in a folder, so that they outlast a restart.
	dir, err := os.MkdirTemp("", "veratown-test-")
	if err != nil {
		return "FAILED", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	town := actortest.Options{Features: opts.Features, Configure: func(c *actors.Config) { c.Scripts, c.Dir = opts.Engine, dir }}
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

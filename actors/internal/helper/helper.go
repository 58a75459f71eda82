// Package helper is the actor that decides what one helper account does.
package helper

import (
	"github.com/veratown-bot/veratown/actors/internal/crew"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// Config is what a helper's actor needs.
type Config struct {
	Account *crew.Account
	Crew    *crew.Crew
	Facts   *grid.Facts
}

// Shutdown ends the helper's work, before its connection leaves.
type Shutdown struct{}

// State is the helper's stream, folded.
type State struct{}

// Evolve implements [shell.State].
func (*State) Evolve(events.Event, events.Data) {}

type core struct {
	Config
	sh    *shell.Shell
	state *State
}

// New returns the builder of a helper's core. It gets every [bc.Observation] of
// the helper's connection, which also writes its actions.
func New(cfg Config) shell.Builder {
	return func(sh *shell.Shell) (shell.Core, shell.State) {
		h := &core{Config: cfg, sh: sh, state: &State{}}
		return h, h.state
	}
}

func (*core) Receive(any) {}

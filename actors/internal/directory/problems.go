package directory

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/veratown-bot/veratown/actors/feature"
)

// The errors with which a connection is parked.
var (
	ErrLogin  = errors.New("BC refused the login")
	ErrBanned = errors.New("the bot is banned")
)

// A Setback is what keeps an account out of its room for now, and what to do about it.
type Setback struct{ Detail, Fix feature.Text }

// Problems holds the newest that each of a room's features has reported.
type Problems struct {
	mu        sync.Mutex
	byFeature map[string][]feature.Problem
}

// Set replaces those of the feature with that name.
func (p *Problems) Set(name string, problems []feature.Problem) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byFeature == nil {
		p.byFeature = map[string][]feature.Problem{}
	}
	p.byFeature[name] = problems
}

// All yields each problem with its feature's name, in the order of those names.
func (p *Problems) All(yield func(string, feature.Problem) bool) {
	p.mu.Lock()
	all := maps.Clone(p.byFeature)
	p.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, problem := range all[name] {
			if !yield(name, problem) {
				return
			}
		}
	}
}

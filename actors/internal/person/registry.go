package person

import (
	"maps"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// answerTime bounds the wait for the actor, which only repeated panics keep from answering.
const answerTime = 10 * time.Second

// A Registry is the way to the actor, and a copy of its state that any goroutine
// may read: a connection checks consent there just before each write.
type Registry struct {
	ref *shell.Ref

	mu     sync.RWMutex
	people map[bc.MemberNumber]Person
	// vetoed holds those whose last word was a denial that the actor may not have yet.
	vetoed map[bc.MemberNumber]bool
}

// NewRegistry returns the registry of the actor at ref, which starts from state.
func NewRegistry(ref *shell.Ref, state *State) *Registry {
	r := &Registry{ref: ref, vetoed: map[bc.MemberNumber]bool{}}
	r.publishAll(state)
	return r
}

// Of returns what is known of member n.
func (r *Registry) Of(n bc.MemberNumber) Person {
	r.mu.RLock()
	defer r.mu.RUnlock()
	p := r.people[n]
	p.Allows = p.Allows && !r.vetoed[n]
	return p
}

// Record has the actor record d, one of this package's events, unless it changes
// nothing. A denial holds before Record returns, whatever the state of the log.
//
// Then, which may be nil, is told whether the actor took d. Whatever it records
// is logged after d, and so can't outlive it.
func (r *Registry) Record(sh *shell.Shell, d events.Data, then func(ok bool)) {
	r.mu.Lock()
	switch d := d.(type) {
	case Allowed:
		delete(r.vetoed, d.Member)
	case Denied:
		r.vetoed[d.Member] = true
	}
	r.mu.Unlock()
	m := note{data: d}
	if then != nil {
		m.reply = sh.Expect(answerTime, func(answer any) { then(answer != nil) })
	}
	sh.Send(r.ref, m)
}

func (r *Registry) publish(n bc.MemberNumber, p Person) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.people[n] = p
}

func (r *Registry) publishAll(s *State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.people = map[bc.MemberNumber]Person{}
	maps.Copy(r.people, s.People)
}

package person

import (
	"maps"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// answerTime bounds the wait for the actor, which only repeated panics keep from answering.
const answerTime = 10 * time.Second

// A Registry is the way to the actor, and a copy of its state that any goroutine
// may read: a connection checks consent there just before each write.
type Registry struct {
	ref *runtime.Ref
	// dir, unless empty, has a file for each denial that the log could not take.
	dir string
	// pending holds those whose denial is not yet logged, or whose file is not yet
	// removed. Only the actor uses it, and it outlives a panic.
	pending map[bc.MemberNumber]bool

	mu     sync.RWMutex
	people map[bc.MemberNumber]Person
	// vetoed holds those whose last word was a denial that the actor may not have yet.
	vetoed map[bc.MemberNumber]bool
}

// NewRegistry returns the registry of the actor at ref, which starts from state
// and from the denials that are kept in dir.
func NewRegistry(ref *runtime.Ref, state *State, dir string) (*Registry, error) {
	pending, err := readDenials(dir)
	if err != nil {
		return nil, err
	}
	r := &Registry{ref: ref, dir: dir, pending: pending, vetoed: maps.Clone(pending)}
	r.publishAll(state)
	return r, nil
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
// nothing. For a denial, use [Registry.Deny].
//
// Then, which may be nil, is told whether the actor took d. Whatever it records
// is logged after d, and so can't outlive it.
func (r *Registry) Record(sh *runtime.Scope, d events.Data, then func(ok bool)) {
	if allowed, ok := d.(Allowed); ok {
		r.mu.Lock()
		delete(r.vetoed, allowed.Member)
		r.mu.Unlock()
	}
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

package directory

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/veratown-bot/veratown/bc"
)

// A Lookout lets one connection see what another reads. It is safe for concurrent use.
type Lookout struct {
	mu      sync.Mutex
	room    *bc.Room
	read    *atomic.Uint64
	watches []*Watch
}

// A Watch is one use of a [Lookout].
type Watch struct {
	// Witness is the account that looks. Epoch is that of its link, and Seq the last
	// packet that it had read when the watch began.
	Witness    bc.MemberNumber
	Epoch, Seq uint64

	lookout *Lookout
	see     func(bc.Observation)
}

// Show is for the account's connection, which calls it with each observation and
// its link's count of the packets read.
func (l *Lookout) Show(o bc.Observation, read *atomic.Uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.room, l.read = o.Room, read
	for _, w := range l.watches {
		if o.Room == nil || o.Sync != nil && o.Seq > w.Seq {
			w.see(o)
		}
	}
	if o.Room == nil {
		l.watches = nil
	}
}

// Watch has see called with each sync that is read from now on, and at last with
// an observation of no room, if the account leaves its room or loses its link. See
// must not block. The result is nil if the account is in no room.
func (l *Lookout) Watch(see func(bc.Observation)) *Watch {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.room == nil {
		return nil
	}
	w := &Watch{Witness: l.room.Self, Epoch: l.room.Epoch, Seq: l.read.Load(), lookout: l, see: see}
	l.watches = append(l.watches, w)
	return w
}

// End ends w, which may be nil.
func (w *Watch) End() {
	if w == nil {
		return
	}
	l := w.lookout
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watches = slices.DeleteFunc(l.watches, func(other *Watch) bool { return other == w })
}

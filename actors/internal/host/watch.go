package host

import (
	"slices"

	"github.com/veratown-bot/veratown/bc"
)

// A watcher is one subscription. It belongs to an instance, and ends with it.
type watcher struct{ f func(bc.Observation) }

func (in *instance) Watch(f func(bc.Observation)) (cancel func()) {
	w := &watcher{f}
	in.watchers = append(in.watchers, w)
	return func() {
		w.f = nil
		// The list is copied because notify may be going through it.
		in.watchers = slices.DeleteFunc(slices.Clone(in.watchers), func(other *watcher) bool { return other == w })
	}
}

// notify shows o to the feature's Observe, and then to the subscriptions that
// are older than o.
func (in *instance) notify(o bc.Observation) {
	watchers := in.watchers
	if in.Observe != nil {
		in.Observe(in, o)
	}
	for _, w := range watchers {
		if w.f != nil {
			w.f(o)
		}
	}
}

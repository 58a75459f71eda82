package host

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

func (in *instance) Fire(f feature.Firing) {
	if !slices.ContainsFunc(in.Triggers, func(t feature.Trigger) bool { return t.Name == f.Trigger }) {
		panic("feature " + in.Name + " fires " + f.Trigger + ", which is not among its Triggers")
	}
	if slices.ContainsFunc(in.host.nested(), (*unit).wantsFirings) {
		in.sh.Send(in.sh.Self(), f)
	}
}

// wantsFirings includes a unit that is still loading, since it may be about to listen.
func (u *unit) wantsFirings() bool { return u.on && (u.hearsTriggers || u.sh.Waiting()) }

// spread hands a firing to its listeners alone, since there is one for most syncs.
func (h *core) spread(f feature.Firing) {
	for _, u := range h.nested() {
		if u.wantsFirings() {
			u.sh.Deliver(recorded{f})
		}
	}
}

// Variable asks the features that keep variables. They share this one's goroutine, so it needs no message.
func (in *instance) Variable(key string, n bc.MemberNumber) (string, bool) {
	for _, keeper := range in.host.keepers {
		if !keeper.running || keeper.unit.dead {
			continue
		}
		if value, ok := keeper.Feature.Variable(keeper, key, n); ok {
			return value, true
		}
	}
	return "", false
}

// noteKeeper puts a new instance in place of its feature's last one, if it keeps variables.
func (h *core) noteKeeper(in *instance) {
	if in.Feature.Variable != nil {
		h.keepers = append(slices.DeleteFunc(h.keepers, func(old *instance) bool { return old.unit == in.unit }), in)
	}
}

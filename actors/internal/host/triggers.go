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
	in.host.tellListeners(f)
}

func (in *instance) Variable(key string, n bc.MemberNumber) (string, bool) { return "", false }

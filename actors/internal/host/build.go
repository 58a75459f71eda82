package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

func (in *instance) SetObject(at grid.Point, object string, then func(feature.Outcome)) (cancel func(), err error) {
	id, err := world.Object(in.Definitions().Facts(), object)
	if err != nil {
		return func() {}, err
	}
	return in.Do(in.host.Edits.SetObject(at, id), then), nil
}

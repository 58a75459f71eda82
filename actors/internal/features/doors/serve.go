package doors

import (
	"fmt"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/errand"
)

func (d *doors) answer(_ feature.Context, e feature.Errand) {
	if _, ok := e.Body.(errand.ListDoors); !ok {
		e.Answer(nil, fmt.Errorf("feature doors takes no %T", e.Body))
		return
	}
	var all []errand.Door
	for _, one := range d.state.All() {
		all = append(all, one.Outline(d.Facts))
	}
	e.Answer(all, nil)
}

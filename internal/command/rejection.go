package command

import (
	"errors"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/errand"
)

// Rejection returns err as those outside the game get it.
func Rejection(err error) *errand.Rejection {
	if r, ok := errors.AsType[*errand.Rejection](err); ok {
		return r
	}
	r := &errand.Rejection{Reason: "failed", Detail: err.Error()}
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		switch r.Reason = refusal.Reason; r.Reason {
		case feature.Mistake:
			r.Reason = errand.Invalid
		case "unknown_location":
			r.Reason = errand.NotFound
		}
	}
	return r
}

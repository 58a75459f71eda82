package locations

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/errand"
	"github.com/veratown-bot/veratown/internal/world/place"
)

func (l *locations) serve(ctx feature.Context, e feature.Errand) {
	switch body := e.Body.(type) {
	case errand.ListLocations:
		var all []errand.Location
		for _, loc := range l.book.All() {
			all = append(all, loc.Outline())
		}
		e.Answer(all, nil)
	case errand.SaveLocation:
		saved, err := l.put(ctx, body.Location)
		e.Answer(saved, rejection(err))
	case errand.RemoveLocation:
		_, err := l.book.ByKey(body.Key)
		if err == nil {
			l.change(ctx, place.Removed{Key: body.Key})
		}
		e.Answer(nil, rejection(err))
	default:
		e.Answer(nil, fmt.Errorf("feature locations takes no %T", body))
	}
}

// put records nothing if the location is as wanted already.
func (l *locations) put(ctx feature.Context, want errand.Location) (errand.SavedLocation, error) {
	loc := place.Location{Key: want.Key, Name: cmp.Or(command.Plain(want.Name), want.Key), Region: want.Region, Disabled: want.Disabled}
	if err := cmp.Or(loc.Validate(), l.book.Fits(loc), loc.Marks.UnmarshalText([]byte(strings.Join(want.Marks, ",")))); err != nil {
		return errand.SavedLocation{}, err
	}
	old, exists := l.book.Locations[loc.Key]
	if !exists && len(l.book.Locations) >= place.MaxLocations {
		return errand.SavedLocation{}, errTooMany
	}
	if loc != old {
		l.change(ctx, place.Saved{Location: loc})
	}
	return errand.SavedLocation{Location: loc.Outline(), Added: !exists}, nil
}

// rejection turns what chat would be told into what an errand is.
func rejection(err error) error {
	if _, refused := errors.AsType[*feature.Refusal](err); !refused {
		return err
	}
	return command.Rejection(err)
}

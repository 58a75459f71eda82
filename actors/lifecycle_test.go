package actors_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
)

var errNoStart = errors.New("it can't start")

// witnesses returns three features that note each hook and timer in seen.
func witnesses(seen *[]string, failing string) (all []func() feature.Feature) {
	for _, name := range []string{"a", "b", "c"} {
		all = append(all, func() feature.Feature {
			return feature.Feature{
				Name: feature.Prefix + name,
				Start: func(ctx feature.Context) error {
					*seen = append(*seen, "start "+name)
					ctx.After(time.Hour, func() { *seen = append(*seen, "timer "+name) })
					if name == failing {
						return errNoStart
					}
					return nil
				},
				Stop: func(feature.Context) { *seen = append(*seen, "stop "+name) },
			}
		})
	}
	return all
}

func TestFeaturesStartInOrderAndStopInReverse(t *testing.T) {
	for failing, want := range map[string][]string{
		"":  {"start a", "start b", "start c", "stop c", "stop b", "stop a"},
		"b": {"start a", "start b", "stop a"},
		"c": {"start a", "start b", "start c", "stop b", "stop a"},
	} {
		for seed := range uint64(5) {
			var seen []string
			tn := actortest.New(t, actortest.Options{Seed: seed, Unqualified: true, Features: witnesses(&seen, failing)})
			tn.Stop()
			tn.Wait(2 * time.Hour)
			if err := tn.Actors().Err(); !slices.Equal(seen, want) || errors.Is(err, errNoStart) != (failing != "") {
				t.Errorf("seed %d, %q failing: saw %q and %v, want %q", seed, failing, seen, err, want)
			}
		}
	}
}

package locations_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

func newTown(t *testing.T, opts actortest.Options) *actortest.Town {
	t.Helper()
	tn := actortest.New(t, opts)
	tn.Join(1, 0, 0)
	tn.Join(2, 4, 5)
	tn.Command(1, "location add hall rect:5,5,7,5")
	return tn
}

func TestRouteCrossingHasItsCommandsCorrelation(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.Obey(100 * time.Millisecond)
	tn.Command(1, "map walk @2 to xy:8,5")
	tn.Wait(5 * time.Second)
	tn.Position(2, 7, 5)
	var order string
	var got []string
	for _, e := range tn.Events() {
		switch e.Type {
		case "command.received":
			order = e.Correlation
		case "location.entered", "location.left":
			cause := gjson.GetBytes(e.Data, "cause").Str
			got = append(got, cause)
			if (e.Correlation == order) != (cause == "route") {
				t.Errorf("%s by %s has correlation %s; the command's is %s", e.Type, cause, e.Correlation, order)
			}
		}
	}
	if want := []string{"route", "route", "own_move"}; !slices.Equal(got, want) {
		t.Errorf("the causes are %q, want %q", got, want)
	}
}

func listener(name string, f func(entered bool)) func() feature.Feature {
	return func() feature.Feature {
		return feature.Feature{Name: feature.Prefix + name, Start: func(ctx feature.Context) error {
			feature.On(ctx, func(world.Entered) { f(true) })
			feature.On(ctx, func(world.Left) { f(false) })
			return nil
		}}
	}
}

func TestSubscribersPanicAndEndAlone(t *testing.T) {
	var heard []bool
	panics := 0
	tn := newTown(t, actortest.Options{Features: []func() feature.Feature{
		listener("fragile", func(bool) { panics++; panic("on purpose") }),
		listener("steady", func(entered bool) { heard = append(heard, entered) }),
	}})
	tn.AllowPanics()
	tn.Position(2, 5, 5)
	tn.Position(2, 4, 5)
	tn.Command(1, "feature disable x-steady")
	tn.Position(2, 5, 5)
	tn.Command(1, "feature enable x-steady")
	tn.Position(2, 4, 5)
	if want := []bool{true, false, false}; !slices.Equal(heard, want) || panics != 4 {
		t.Errorf("one heard %v, want %v; the other heard %d, want 4", heard, want, panics)
	}
}

func TestEntriesAndExitsAlternate(t *testing.T) {
	for seed := range uint64(3) {
		tn, random := newTown(t, actortest.Options{Seed: seed}), rand.New(rand.NewPCG(seed, 1))
		for range 60 {
			n := bc.MemberNumber(2 + random.IntN(2))
			switch random.IntN(12) {
			case 0:
				tn.Leave(n)
				tn.Join(n, 6, 5)
			case 1:
				tn.Crash()
				tn.Start()
			case 2:
				tn.Drop()
				tn.Wait(time.Minute)
			case 3:
				tn.Panic("feature/plaza/locations")
			case 4:
				tn.Command(1, []string{"location disable hall", "location enable hall"}[random.IntN(2)])
			default:
				tn.Position(2, []int{4, 5, 6, 8, 99}[random.IntN(5)], 5)
			}
		}
		tn.Say(1, bc.Chat, "This takes any panic that is still due.")
		tn.Stop()
		inside := map[int64]bool{}
		for _, e := range tn.Events() {
			if entered := e.Type == "location.entered"; entered || e.Type == "location.left" {
				n := gjson.GetBytes(e.Data, "member").Int()
				if inside[n] == entered {
					t.Fatalf("seed %d: event %d repeats %s", seed, e.Position, e.Type)
				}
				inside[n] = entered
			}
		}
		if len(inside) == 0 || inside[2] || inside[3] {
			t.Errorf("seed %d: after the stop, inside is %v", seed, inside)
		}
	}
}

func TestAFullRoomInTheDeepestOverlapSurvivesAReconnect(t *testing.T) {
	const maxOverlap = 32
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	for i := range maxOverlap {
		tn.Command(1, fmt.Sprintf("location add %040d rect:0,0,39,1", i))
		tn.Wait(time.Second)
	}
	tn.Replies(1)
	tn.Command(1, "location add more rect:9,1,9,2")
	tn.Command(1, fmt.Sprintf("location edit %040d rect:0,0,39,2", 0))
	if got := tn.Replies(1); len(got) != 2 || got[0] != "A tile can be in 32 locations, and 9,1 would be in more." || !strings.HasPrefix(got[1], "Changed") {
		t.Errorf("the replies are %q", got)
	}
	for n := 2; n <= 19; n++ {
		tn.Join(bc.MemberNumber(n), n, 0)
	}
	tn.Drop()
	tn.Wait(5 * time.Second)
	if got := len(actortest.Recorded[world.Entered](tn)); got != 2*19*maxOverlap {
		t.Errorf("%d entries were recorded", got)
	}
}

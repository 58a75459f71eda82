package gamekit

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
)

var spawn = grid.Point{X: 20, Y: 20}

func readShipped(t *testing.T, name string) world.Game {
	t.Helper()
	g, err := gamefile.Read(name)
	if err != nil {
		t.Fatal(err)
	}
	return g.Definition
}

// A venue is a town with an open floor, in which games that ship are installed.
type venue struct {
	*actortest.Town
	t *testing.T
}

func newVenue(t *testing.T, games ...world.Game) venue {
	t.Helper()
	v := venue{actortest.New(t, actortest.Options{}), t}
	for _, g := range games {
		if _, err := v.ask("game add", map[string]any{"game": g}); err != nil {
			t.Fatal(err)
		}
	}
	v.Wait(2 * time.Second)
	return v
}

func (v venue) ask(command string, args map[string]any) (actors.Result, error) {
	return v.Actors().Do(v.t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, Wait: time.Minute})
}

func (v venue) grid() *grid.Map { return v.Actors().Room(actortest.Room).Map }

func (v venue) region(key string) grid.Region {
	v.t.Helper()
	l, err := feature.Get[world.Location](v.Actors().Definitions(actortest.Room), key)
	if err != nil {
		v.t.Fatal(err)
	}
	return l.Region
}

// canWalk reports whether a guest without keys can walk from a tile into a region.
func (v venue) canWalk(from grid.Point, to grid.Region) bool {
	_, err := grid.Terrain{Map: v.grid()}.Plan(from, to)
	return err == nil
}

func TestTheShippedGamesPassTheirTests(t *testing.T) {
	for _, name := range gamefile.Shipped() {
		if err := Test(t.Context(), root+"games/"+name, TestOptions{Rewrite: *rewrite}); err != nil {
			t.Error(err)
		}
	}
}

func TestTheShippedGamesAreShortAndHaveEachTextInBothLanguages(t *testing.T) {
	blank := regexp.MustCompile(`\{\w+\}|![a-z]+`)
	blanks := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(blank.FindAllString(text, -1))))
	}
	for _, name := range gamefile.Shipped() {
		g := readShipped(t, name)
		for path, source := range g.Files {
			if lines := strings.Count(source, "\n"); lines >= 200 {
				t.Errorf("%s/%s has %d lines", name, path, lines)
			}
		}
		en, cn := g.Texts["en"], maps.Clone(g.Texts["cn"])
		// A Chinese text names the same commands as the English one, by their Chinese words.
		words := []string{"!" + name + " ", "!", "!允许换装", "!outfit"}
		for key, word := range cn {
			if command, isWord := strings.CutSuffix(key, ".word"); isWord {
				words = append(words, "!"+word, "!"+command)
			}
		}
		english := strings.NewReplacer(words...)
		maps.DeleteFunc(cn, func(key, _ string) bool { return strings.Contains(key, ".") })
		if keys := slices.Sorted(maps.Keys(en)); len(keys) == 0 || !slices.Equal(keys, slices.Sorted(maps.Keys(cn))) {
			t.Errorf("%s has other texts in Chinese than in English", name)
		}
		for key := range en {
			if want, got := blanks(english.Replace(en[key])), blanks(english.Replace(cn[key])); !slices.Equal(got, want) {
				t.Errorf("%s: the text %s has the blanks and commands %v in English, and %v in Chinese", name, key, want, got)
			}
		}
	}
}

func TestTheShippedGamesShareARoomThatShutsNobodyIn(t *testing.T) {
	var all []world.Game
	for _, name := range gamefile.Shipped() {
		all = append(all, readShipped(t, name))
	}
	v := newVenue(t, all...)
	for _, key := range []string{"levers.pad", "race.ready", "race.stands"} {
		if !v.canWalk(spawn, v.region(key)) {
			t.Errorf("nobody can walk to %s", key)
		}
	}
	if v.canWalk(spawn, v.region("levers.cell")) {
		t.Error("a guest can walk into the lever room")
	}
	floor := grid.Terrain{Map: v.grid()}
	carpet, _ := floor.Nearest(spawn, v.region("levers.carpet"))
	for key, open := range map[string]bool{"desk": true, "levers": true, "exit": true, "alcove": false, "door": false} {
		if v.canWalk(carpet, v.region("levers."+key)) != open {
			t.Errorf("at the start of a run, the way to the %s should be open: %v", key, open)
		}
	}
	for _, key := range []string{"levers.cell", "race.course"} {
		for at := range v.region(key).All() {
			if floor.Passable(at) && !v.canWalk(at, grid.RegionOf(spawn)) {
				t.Errorf("a member at %s in %s is shut in", at, key)
			}
		}
	}
}

package actors_test

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	kinds "github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

//go:embed testdata/fair.js
var fairScript string

// isFairs reports whether c has something that only the fair puts on the map.
func isFairs(c grid.Cell) bool {
	const sand, gravel, autumnOak = 220, 230, 2045
	return c.Tile == sand || c.Tile == gravel || c.Object == autumnOak
}

// hasFair reports whether a seed's plaza has the game. Its scripts take time, so most have none.
func hasFair(seed uint64) bool { return seed%3 == 1 }

// gamePlots are like [plots], for a seed with the fair. A ".fair" is a deed of [simulation.fairDeed].
var gamePlots = map[string][]string{
	"play": {
		".ALL toss", "P {toss|fair toss|bell|stop}", "Q {.leave|.place 4,1|.say " + plantedText + "}", "A {.wait|game send fair bell @N|game send fair chat}",
		".ALL {bell|toss}", "A {game list|game show fair|game trace fair|var show fair.tosses @P}",
	},
	"secrets": {".ALL vow " + plantedText, "P {vow|fair vow I do|.say !vow I do}", "Q toss", "R vow " + plantedText},
	"errors":  {".ALL fumble " + plantedText, "P {fumble|toss}", "A {game trace fair|game show fair|.wait}", "A game enable fair"},
	"switches": {
		"P toss", "A {game disable fair|game reset fair|game set fair fee 5|feature disable scenery}", "Q toss", "A game enable fair", "A feature enable scenery",
	},
	"removal":  {"Q toss", "A game remove fair", "P toss", "A {undo|undo|.fair add}", "A game enable fair"},
	"versions": {".ALL toss", "A .fair add", "P toss", "A .fair {undo|undo|remove}", "A .fair {undo|add}"},
	"mishaps":  {"A .fair {crash|panic|outage|cut}", "A .fair {crash|panic|outage|cut}", "A .fair {crash|panic|stranger}", "P toss"},
}

// nextPlot draws a plot. With the fair, most are about that.
func (s *simulation) nextPlot() []string {
	from := plots
	if s.games && !s.oneIn(3) {
		from = gamePlots
	}
	return from[oneOf(s.dice, slices.Sorted(maps.Keys(from))...)]
}

// fair returns a version of the game. Each has another piece of map.
func fair(version int) kinds.Game {
	g := kinds.Game{
		Key: "fair", Name: "The fair", Version: fmt.Sprint(version, ".0.0"),
		May:       []string{"credits charge", "map teleport", "tile set", "tile reset"},
		Inputs:    []kinds.Input{{Key: "fee", Type: "number", Default: "3"}},
		Locations: []kinds.Location{{Key: "booth", Region: grid.RegionOf(grid.Point{}, grid.Point{X: 1}, grid.Point{Y: 1})}},
		Variables: []kinds.Variable{{Key: "tosses"}},
		Rules: []json.RawMessage{json.RawMessage(`{"key": "bell", "on": "command bell",
			"do": ["var add tosses {member} 1", "tile set booth floor:Gravel", "wait 2s", "game send fair bell {member}"]}`)},
		Map:   kinds.Layout{Legend: map[string]string{"x": "floor:Sand", "y": "object:OakTree_Fall"}, Rows: []string{"xx", "xy"}},
		Files: map[string]string{"game.js": fairScript},
	}
	if version > 1 {
		g.Map.Rows, g.Files["game.js"] = []string{"xxy", "x"}, strings.Replace(fairScript, "till: 0", "till: 0, edition: 2", 1)
	}
	return g
}

// order gives the plaza a command as a program would.
func (s *simulation) order(command string, args map[string]any) {
	_, _ = s.Actors().Do(impatient, actors.Request{By: "token:sim", Room: "plaza", Command: command, Args: args})
}

func (s *simulation) fairIsOn() bool {
	g, err := feature.Get[kinds.Game](s.Actors().Definitions("plaza"), "fair")
	return err == nil && !g.Disabled
}

func (s *simulation) foundFair() {
	s.games = true
	s.judge.fair.callers = regexp.MustCompile(fmt.Sprintf(`\b(%d|%d|%d)\b`, s.players["P"].Number(), s.players["Q"].Number(), s.players["R"].Number()))
	_, err := s.Actors().Do(s.t.Context(), actors.Request{Room: "plaza", Command: "game add", Args: map[string]any{"game": fair(1), "at": "4,1"}, Wait: time.Minute})
	if err != nil {
		s.t.Fatalf("the game was not installed: %v", err)
	}
}

// fairDeed does what an owner does from the shell, or aims a fault at a call of the game.
func (s *simulation) fairDeed(what string) {
	switch what {
	case "add":
		s.order("game add", map[string]any{"game": fair(oneOf(s.dice, 1, 2)), "at": oneOf(s.dice, "4,1", "4,1", "3,0", "4,6")})
	case "remove":
		s.order("world remove", map[string]any{"kind": "games", "key": "fair"})
	case "undo":
		s.order("undo", nil)
	case "stranger":
		s.play("P", "toss")
		s.Wait(time.Second)
		s.squat()
		s.whisper(s.players["R"], "plaza", "toss")
		s.Wait(6 * time.Second)
	default:
		s.play(oneOf(s.dice, simRoles[2:]...), oneOf(s.dice, "toss", "toss", "fumble", "vow I do"))
		s.play("A", oneOf(s.dice, "toss", "toss", "toss", "bell", "game reset fair", "game set fair fee 2"))
		s.jostle(time.Duration(oneOf(s.dice, 0, 10, 30, 100, 600, 4000)) * time.Millisecond)
		s.upset(what)
		s.Wait(2 * time.Second)
	}
}

func (s *simulation) upset(how string) {
	switch how {
	case "crash":
		oneOf(s.dice, s.CrashAfter, s.CrashBefore)(1 + s.IntN(12))
	case "panic":
		s.Panic(oneOf(s.dice, "feature/plaza/games", "feature/plaza/games", "feature/plaza/scenery", "wallet", "command/plaza"))
	case "outage":
		s.setLogDown(true)
	case "cut":
		s.Server.Cut(s.Number("plaza"))
	}
}

// checkFair checks that the game, if it is on, finishes what it has begun and takes calls.
// Then it switches the game off, and all of its tiles must be put back.
func (s *simulation) checkFair() {
	books := &s.judge.fair
	rang, open := books.calls["on.bell"], books.open()
	s.eventually(9, func() []string {
		if !s.fairIsOn() {
			return nil
		}
		left := books.stillOpen(open)
		if books.calls["on.bell"] == rang {
			s.order("game send fair bell", nil)
			left = append(left, "no answer from the game")
		}
		return append(s.mend(), left...)
	})
	end := oneOf(s.dice, "game disable fair", "game remove fair")
	// An admin's command that was held up by a fault may still bring the game back.
	s.eventually("tiles", func() []string {
		s.order("feature enable scenery", nil)
		if s.fairIsOn() {
			s.order(end, nil)
			return []string{"a game that is on"}
		}
		return append(s.mend(), s.fairTiles()...)
	})
}

// fairTiles lists the tiles on which the server shows something of the game's.
func (s *simulation) fairTiles() (left []string) {
	room, _ := s.Server.Room("plaza")
	m, err := grid.ParseMapData(room.MapData)
	if err != nil {
		return []string{"no map in plaza"}
	}
	for i := range 8 * 8 {
		at := grid.Point{X: i % 8, Y: i / 8}
		if c := m.Cell(at); isFairs(c) && !s.judge.fair.edited.Contains(at) {
			left = append(left, fmt.Sprintf("the game's %v at %s", c, at))
		}
	}
	return left
}

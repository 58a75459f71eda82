package actortest

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/typing"
)

// An input is one line of a script: "verb word key=value "text"". Its methods take what they return out of it.
type input struct {
	s    *scenario
	verb verb
	// rest is all that follows the verb, and sketch the rows below the line.
	rest, sketch string
	words        []string
	options      map[string][]string
	// text is all between the first and the last double quote, as it stands.
	text string
}

var (
	wordForm    = regexp.MustCompile(`(?:"[^"]*"|, +|\S)+`)
	curlyQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`)
)

func (s *scenario) do(line, sketch string) {
	if !strings.Contains(line, `"`) {
		line = curlyQuotes.Replace(line)
	}
	name := strings.Fields(line)[0]
	in := &input{s: s, verb: s.verbOf(strings.ToLower(name)), rest: strings.TrimSpace(line[len(name):]), sketch: sketch}
	in.split()
	if in.verb.name() != "room" {
		s.town()
	}
	in.verb.play(in)
	if left := slices.Concat(in.words, slices.Sorted(maps.Keys(in.options))); len(left) > 0 {
		in.fail("%s takes no %s", name, typing.Quote(left[0]))
	}
	s.tn.awaitUpdate()
}

func (s *scenario) verbOf(name string) verb {
	var names []string
	for _, v := range verbs() {
		if v.name() == name && v.OfGames && s.game == nil {
			s.fail("%s is for a game's test", name)
		} else if v.name() == name {
			return v
		}
		names = append(names, v.name())
	}
	if closest := typing.Closest(name, names); closest != "" {
		s.fail("unknown input %s. Did you mean %s?", typing.Quote(name), closest)
	}
	s.fail("unknown input %s. The inputs are: %s", typing.Quote(name), strings.Join(names, ", "))
	return verb{}
}

// split sorts the rest of the line into words, options and the text.
func (in *input) split() {
	rest := in.rest
	if in.verb.raw {
		return
	} else if strings.HasSuffix(in.verb.Usage, `"`) {
		first, last := strings.Index(rest, `"`), strings.LastIndex(rest, `"`)
		if first == last {
			in.fail("the text needs double quotes around it")
		}
		rest, in.text = rest[:first]+rest[last+1:], rest[first+1:last]
	}
	in.options = map[string][]string{}
	for _, word := range wordForm.FindAllString(rest, -1) {
		if !strings.Contains(word, `"`) {
			word = strings.ReplaceAll(word, " ", "") // as in "at=3, 5"
		}
		word = strings.ReplaceAll(word, `"`, "")
		if key, value, ok := strings.Cut(word, "="); ok {
			in.options[strings.ToLower(key)] = append(in.options[strings.ToLower(key)], value)
		} else {
			in.words = append(in.words, word)
		}
	}
}

func (in *input) fail(format string, args ...any) {
	in.s.fail(format+". Write it like: %s", append(args, in.verb.Usage)...)
}

func (in *input) word() string {
	if len(in.words) == 0 {
		in.fail("an argument is missing")
	}
	w := in.words[0]
	in.words = in.words[1:]
	return w
}

func (in *input) allWords() []string {
	defer func() { in.words = nil }()
	return in.words
}

// option returns "" for one that is not given.
func (in *input) option(key string) string { return strings.Join(in.repeated(key), " ") }

func (in *input) repeated(key string) []string {
	defer delete(in.options, key)
	return in.options[key]
}

func (in *input) number(text string) int {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		in.fail("%s is not a whole number", typing.Quote(text))
	}
	return int(n)
}

// member reads a number, "bot", or a name that the script has given.
func (in *input) member(text string) bc.MemberNumber {
	if text == "" {
		in.fail("the member is missing")
	} else if strings.EqualFold(text, "bot") {
		return Bot
	}
	if n, err := strconv.Atoi(strings.TrimLeft(text, "@#")); err == nil {
		return bc.MemberNumber(n)
	}
	names := in.s.town().stage.names
	for _, n := range slices.Sorted(maps.Keys(names)) {
		if strings.EqualFold(names[n], text) {
			return n
		}
	}
	in.fail("%s is no member's number or name", typing.Quote(text))
	return 0
}

// actor is like member. In a game's test they must be here, since the bot would ignore them in silence.
func (in *input) actor(text string) bc.MemberNumber {
	n := in.member(text)
	if in.s.game != nil && len(in.s.tn.stage.member(n)) == 0 {
		in.s.fail("member %d is not in the room, so write join %[1]d first", n)
	}
	return n
}

func (in *input) members(list string) []bc.MemberNumber {
	members := []bc.MemberNumber{}
	for _, text := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune("(,)", r) }) {
		members = append(members, in.member(text))
	}
	return members
}

func (in *input) duration() time.Duration {
	text := strings.Join(in.allWords(), " ")
	d, ok := typing.Seconds(text)
	if !ok {
		in.fail("%s is no length of time, such as 500ms or 5m", typing.Quote(text))
	}
	return d
}

// tile reads "X,Y", on the map or not, or the key of a location, of which it returns a free tile.
func (in *input) tile(text string) grid.Point {
	if typing.IsKey(text) {
		return in.freeTile(grid.Point{}, in.region(text))
	}
	first, second, _ := strings.Cut(text, ",")
	x, errX := strconv.Atoi(first)
	y, errY := strconv.Atoi(second)
	if errX != nil || errY != nil {
		in.fail("at=%s is neither X,Y nor a location", text)
	}
	return grid.Point{X: x, Y: y}
}

// freeTile returns the tile that is nearest to from, of those on which one can stand and nobody does.
func (in *input) freeTile(from grid.Point, of grid.Region) grid.Point {
	tn := in.s.tn
	terrain := grid.Terrain{Map: tn.stage.grid(), Walker: grid.Walker{Admin: true}}
	for _, at := range tn.stage.tiles() {
		terrain.Occupied.Add(at)
	}
	at, found := terrain.Nearest(from, of)
	if !found {
		in.s.fail("no tile of %s is free", of)
	}
	return at
}

// region reads tiles, or the key of a location: the game's, or else the room's.
func (in *input) region(text string) grid.Region {
	if !typing.IsKey(text) {
		r, err := grid.ParseRegion(text)
		if err != nil {
			in.fail("%v", err)
		}
		return r
	}
	definitions, key := in.s.tn.Actors().Definitions(Room), text
	if in.s.game != nil {
		installed, _ := feature.Get[world.Game](definitions, in.s.game.Key) // one that is not installed has no keys
		own, _ := installed.RoomKey(world.Location{}.Kind(), key)
		key = cmp.Or(own, key)
	}
	l, err := feature.Get[world.Location](definitions, key)
	if err != nil {
		in.s.fail("%v", err)
	}
	return l.Region
}

func (in *input) grid() *grid.Map {
	m, err := cmp.Or(in.s.opts.Map, openFloor()), error(nil)
	if in.sketch != "" {
		m, err = grid.ParseSketch(in.sketch)
	}
	if mode := in.option("mode"); err == nil && mode != "" {
		m, err = grid.ParseMapData([]byte(strings.Replace(string(m.MapData()), strconv.Quote(string(m.Mode())), strconv.Quote(mode), 1)))
	}
	if err != nil {
		in.s.fail("%v", err)
	}
	return m
}

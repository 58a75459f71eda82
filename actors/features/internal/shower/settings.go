package shower

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/command"
)

const (
	maxShowers             = 50
	maxSongs               = 100
	maxText                = 200
	minSeconds, maxSeconds = 2, 120
	pageSize               = 10
)

var defaults = Settings{
	Seconds: 10,
	Water:   "Warm water runs, and steam rises around {name}.",
	Sing:    "{name} sings: ♪ {song} ♪",
	Towel:   "The water stops, and {name} reaches for a towel.",
}

var defaultSongs = []string{
	"Oh, the kettle's on the boil and the soap is on the run",
	"I left my troubles on the mat, and there they're going to stay",
	"One bubble for the morning, and two for afternoon",
	"The drain knows all my secrets, and it gurgles them in tune",
	"Row me down the plughole to the wide and foamy sea",
}

func (s *state) settings() Settings {
	own := s.Settings
	return Settings{
		Seconds: cmp.Or(own.Seconds, defaults.Seconds),
		Water:   cmp.Or(own.Water, defaults.Water),
		Sing:    cmp.Or(own.Sing, defaults.Sing),
		Towel:   cmp.Or(own.Towel, defaults.Towel),
	}
}

func (s *state) songs() []string {
	if s.OwnSongs {
		return s.Songs
	}
	return defaultSongs
}

func locationKey(call feature.Call) (string, error) {
	if len(call.Args) == 0 {
		return "", feature.Mistakef("The location is missing.")
	}
	key := call.Args[0]
	if name, value := typing.Option(key); name == "key" && value != "" {
		key = value
	}
	return key, command.NoMore(call.Args[1:])
}

func (s *shower) mark(ctx feature.Context, call feature.Call) error {
	key, err := locationKey(call)
	if err != nil {
		return err
	}
	if _, err := s.Places.ByKey(key); err != nil {
		return err
	}
	switch {
	case slices.Contains(s.state.Locations, key):
		call.Reply("Location " + key + " is a shower already.")
	case len(s.state.Locations) >= maxShowers:
		return feature.Refuse("too_many", "A room can have %d showers. Remove one first.", maxShowers)
	default:
		ctx.Record(Marked{key})
		call.Reply("Location " + key + " is now a shower, for those who step in and have said !outfit allow.")
	}
	return nil
}

func (s *shower) unmark(ctx feature.Context, call feature.Call) error {
	key, err := locationKey(call)
	if err != nil {
		return err
	}
	if !slices.Contains(s.state.Locations, key) {
		return feature.Refuse("not_a_shower", "%s is no shower. !shower show lists them.", typing.Quote(key))
	}
	ctx.Record(Unmarked{key})
	call.Reply("Location " + key + " is no longer a shower.")
	for _, n := range s.state.Bathing {
		if s.visits[n].location == key {
			s.end(ctx, n, "removed")
		}
	}
	return nil
}

func (s *shower) show(_ feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	}
	keys := slices.Sorted(slices.Values(s.state.Locations))
	for i, key := range keys {
		if l, err := s.Places.ByKey(key); err != nil {
			keys[i] += " (no such location)"
		} else if l.Disabled {
			keys[i] += " (disabled)"
		}
	}
	set := s.state.settings()
	call.Reply(fmt.Sprintf("Showers: %s.\ntime: %ds\nwater: %s\nsing: %s\ntowel: %s\nSongs: %d. Members who are owed clothes: %d.",
		cmp.Or(strings.Join(keys, ", "), "none yet"), set.Seconds, set.Water, set.Sing, set.Towel, len(s.state.songs()), len(s.state.Owed)))
	return nil
}

// line reads the rest of a command as one text, with or without quotes around it.
func line(text string) (string, error) {
	text = typing.Plain(text)
	for _, q := range [][2]string{{`"`, `"`}, {"“", "”"}} {
		inner, opened := strings.CutPrefix(text, q[0])
		if inner, closed := strings.CutSuffix(inner, q[1]); opened && closed && !strings.Contains(inner, q[1]) {
			text = strings.TrimSpace(inner)
		}
	}
	if n := utf8.RuneCountInString(text); n == 0 || n > maxText {
		return "", feature.Mistakef("Give a text of 1 to %d characters.", maxText)
	}
	return text, nil
}

func seconds(text string) (int, error) {
	d, ok := typing.Seconds(text)
	if !ok || d%time.Second != 0 || d < minSeconds*time.Second || d > maxSeconds*time.Second {
		return 0, feature.Mistakef("The time is %d to %d whole seconds, such as 10s.", minSeconds, maxSeconds)
	}
	return int(d / time.Second), nil
}

func (s *shower) set(ctx feature.Context, call feature.Call) error {
	typed := strings.TrimSpace(typing.Plain(call.Text)) + " "
	end := strings.IndexAny(typed, ":： ")
	_, size := utf8.DecodeRuneInString(typed[end:])
	name, set := strings.ToLower(typing.Fold(typed[:end])), s.state.Settings
	field := map[string]*string{"water": &set.Water, "sing": &set.Sing, "towel": &set.Towel}[name]
	if field == nil && name != "time" {
		return feature.Mistakef("The settings are time, water, sing and towel.")
	}
	text, err := line(typed[end+size:])
	switch reset := typing.Alike(text, "default"); {
	case reset && field == nil:
		set.Seconds = 0
	case reset:
		*field = ""
	case field == nil:
		set.Seconds, err = seconds(typing.Fold(text))
	case err == nil:
		*field, err = text, checkPlaceholders(name, text)
	}
	if err != nil {
		return err
	}
	ctx.Record(Configured{set})
	call.Reply("Set the shower's " + name + ".")
	return nil
}

func checkPlaceholders(setting, text string) error {
	sings := setting == "sing"
	switch songs := strings.Count(text, "{song}"); {
	case sings && songs != 1:
		return feature.Mistakef("That text needs {song} once, where the song goes.")
	case !sings && songs > 0, strings.ContainsAny(fill(text, "", ""), "{}"):
		return feature.Mistakef("The placeholders are {name} and, in the sing text, {song}.")
	}
	return nil
}

func fill(text, name, song string) string {
	return strings.NewReplacer("{name}", name, "{song}", song).Replace(text)
}

func (s *shower) addSong(ctx feature.Context, call feature.Call) error {
	song, err := line(call.Text)
	songs := s.state.songs()
	switch {
	case err != nil:
		return err
	case slices.Contains(songs, song):
		return feature.Refuse("exists", "That song is on the list already.")
	case len(songs) >= maxSongs:
		return feature.Refuse("too_many", "A room can have %d songs. Remove one first.", maxSongs)
	}
	ctx.Record(SongsChanged{append(slices.Clone(songs), song)})
	call.Reply(fmt.Sprintf("Added song %d.", len(songs)+1))
	return nil
}

func (s *shower) removeSong(ctx feature.Context, call feature.Call) error {
	songs, which := s.state.songs(), strings.Join(call.Args, " ")
	if strings.EqualFold(which, "all") {
		ctx.Record(SongsChanged{[]string{}})
		call.Reply("Removed every song. Showers pass without singing until you add one.")
		return nil
	}
	i, err := strconv.Atoi(which)
	if err != nil || i < 1 || i > len(songs) {
		return feature.Mistakef("Give the number that !shower song list shows.")
	}
	ctx.Record(SongsChanged{slices.Delete(slices.Clone(songs), i-1, i)})
	call.Reply(fmt.Sprintf("Removed song %d, %s.", i, typing.Quote(songs[i-1])))
	return nil
}

func (s *shower) resetSongs(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	}
	ctx.Record(SongsReset{})
	call.Reply("The song list is the built-in one again.")
	return nil
}

func (s *shower) listSongs(_ feature.Context, call feature.Call) error {
	var lines []string
	for i, song := range s.state.songs() {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, song))
	}
	if len(lines) == 0 {
		call.Reply("There are no songs.")
		return nil
	}
	return command.ReplyPage(call, "Songs", lines, pageSize, call.Args)
}

package shower

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/typing"
)

const pageSize = 10

func add(ctx feature.Context, _ feature.Caller, args struct {
	Location world.Location `arg:"key" usage:"<location>"`
}) (feature.Text, error) {
	key := args.Location.Key
	if isShower(ctx, key) {
		return feature.Textf("Location %s is a shower already.", key), nil
	}
	_, err := ctx.Change(feature.Save(Shower{Key: key}))
	return feature.Textf("Location %s is now a shower, for those who step in and have said !outfit allow.", key), err
}

// An overview is the result of "shower show". Owed counts members.
type overview struct {
	Showers  []Shower `json:"showers"`
	Settings Settings `json:"settings"`
	Songs    int      `json:"songs"`
	Owed     int      `json:"owed"`
	labels   []feature.Text
}

func (o overview) Text() feature.Text {
	labels := o.labels
	if len(labels) == 0 {
		labels = append(labels, feature.Textf("none yet"))
	}
	return feature.Textf("Showers: %s.\ntime: %ds\nwater: %s\nsing: %s\ntowel: %s\nSongs: %d. Members who are owed clothes: %d.",
		labels, o.Settings.Seconds, o.Settings.Water, o.Settings.Sing, o.Settings.Towel, o.Songs, o.Owed)
}

func (s *shower) show(ctx feature.Context, _ feature.Caller, _ struct{}) (overview, error) {
	o := overview{Showers: []Shower{}, Settings: settingsOf(ctx).withDefaults(), Songs: len(songsOf(ctx)), Owed: len(s.state.Owed)}
	for one := range feature.All[Shower](ctx.Definitions()) {
		label := feature.Textf("%s", one.Key)
		if l, err := feature.Get[world.Location](ctx.Definitions(), one.Key); err != nil {
			label = feature.Textf("%s (no such location)", one.Key)
		} else if l.Disabled || one.Disabled {
			label = feature.Textf("%s (disabled)", one.Key)
		}
		o.Showers, o.labels = append(o.Showers, one), append(o.labels, label)
	}
	return o, nil
}

// A line is the rest of a command as one text, with or without quotes around it.
type line string

func (l *line) Read(_ feature.Context, _ feature.Caller, text string) error {
	text = feature.Plain(text)
	for _, q := range [][2]string{{`"`, `"`}, {"“", "”"}} {
		inner, opened := strings.CutPrefix(text, q[0])
		if inner, closed := strings.CutSuffix(inner, q[1]); opened && closed && !strings.Contains(inner, q[1]) {
			text = strings.TrimSpace(inner)
		}
	}
	*l = line(text)
	return checkLengths(text)
}

// withColon lets a command's first two arguments be written as an option is: "time:20s".
func withColon(c feature.Command) feature.Command {
	run := c.Run
	c.Run = func(ctx feature.Context, call feature.Call) error {
		if at := strings.IndexAny(call.Text, ":："); at >= 0 && len(call.Args) > 0 && strings.Contains(call.Args[0], ":") {
			_, size := utf8.DecodeRuneInString(call.Text[at:])
			call.Text, call.Args = call.Text[:at]+" "+call.Text[at+size:], nil
			for _, word := range typing.Split(call.Text) {
				call.Args = append(call.Args, word.Text)
			}
		}
		return run(ctx, call)
	}
	return c
}

func set(ctx feature.Context, _ feature.Caller, args struct {
	Setting string `arg:"setting" oneof:"time water sing towel" help:"Which setting."`
	Value   line   `arg:"value,rest" usage:"<seconds>|<text>|default" help:"The new value."`
}) (feature.Text, error) {
	own, value := settingsOf(ctx), string(args.Value)
	if typing.Alike(value, "default") {
		value = ""
	}
	switch args.Setting {
	case "water":
		own.Water = value
	case "sing":
		own.Sing = value
	case "towel":
		own.Towel = value
	default:
		d, _ := typing.Seconds(typing.Fold(value)) // 0 if it is none
		if value != "" && (d <= 0 || d%time.Second != 0) {
			return feature.Text{}, errTime
		}
		own.Seconds = int(d / time.Second)
	}
	_, err := ctx.Change(feature.Save(own))
	return feature.Textf("Set the shower's %s.", args.Setting), err
}

func addSong(ctx feature.Context, _ feature.Caller, args struct {
	Line line `arg:"line,rest" help:"The words of the song."`
}) (feature.Text, error) {
	songs := append(stored(songsOf(ctx)), string(args.Line))
	_, err := ctx.Change(feature.Save(SongList{songs}))
	return feature.Textf("Added song %d.", len(songs)), err
}

// A songNumber is a song's place in the list, or 0 for all.
type songNumber int

func (n *songNumber) Read(ctx feature.Context, _ feature.Caller, value string) error {
	i, _ := strconv.Atoi(value) // 0 if it is none
	if !strings.EqualFold(value, "all") && (i < 1 || i > len(songsOf(ctx))) {
		return feature.Mistakef("Give the number that !shower song list shows.")
	}
	*n = songNumber(i)
	return nil
}

func removeSong(ctx feature.Context, _ feature.Caller, args struct {
	Number songNumber `arg:"number" usage:"<number> | all" help:"Its number in the list."`
}) (feature.Text, error) {
	songs, i := stored(songsOf(ctx)), int(args.Number)
	if i == 0 {
		_, err := ctx.Change(feature.Save(SongList{[]string{}}))
		return feature.Textf("Removed every song. Showers pass without singing until you add one."), err
	}
	text := feature.Textf("Removed song %d, %s.", i, feature.Quote(songs[i-1]))
	_, err := ctx.Change(feature.Save(SongList{slices.Delete(songs, i-1, i)}))
	return text, err
}

func resetSongs(ctx feature.Context, _ feature.Caller, _ struct{}) (feature.Text, error) {
	_, err := ctx.Change(feature.Remove(SongList{}))
	return feature.Textf("The song list is the built-in one again."), err
}

type songPage struct {
	Songs []string `json:"songs"`
	text  feature.Text
}

func (p songPage) Text() feature.Text { return p.text }

func listSongs(ctx feature.Context, _ feature.Caller, page feature.Page) (songPage, error) {
	songs := songsOf(ctx)
	lines := make([]feature.Text, len(songs))
	for i, song := range songs {
		lines[i] = feature.Textf("%d. %s", i+1, song)
	}
	text, err := page.Of(feature.Textf("Songs"), lines, pageSize, feature.Textf("There are no songs."))
	return songPage{stored(songs), text}, err
}

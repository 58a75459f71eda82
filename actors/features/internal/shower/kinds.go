package shower

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

const (
	maxSongs               = 100
	maxText                = 200
	minSeconds, maxSeconds = 2, 120
)

var (
	showerKind = feature.Kind{
		Of: Shower{}, Section: "showers", Limit: 50, Example: "<location>",
		Title: "Showers", About: "Locations where members can take a shower.",
		Event: func(e feature.Edit) events.Data {
			if s, saved := e.Definition.(Shower); saved {
				return Marked{s.Key, s.Disabled}
			}
			return Unmarked{e.Key}
		},
	}
	settingsKind = feature.Kind{
		Of: Settings{}, Section: "shower_settings", Single: true, Noun: "shower settings",
		Title: "Shower settings", About: "How long a shower takes, and what the bot says during one.",
		Event: func(e feature.Edit) events.Data {
			set, _ := e.Definition.(Settings) // a removal leaves the defaults
			return Configured{set}
		},
	}
	songsKind = feature.Kind{
		Of: SongList{}, Section: "shower_songs", Single: true, Noun: "shower songs",
		Title: "Shower songs", About: "What members sing in the shower.",
		Event: func(e feature.Edit) events.Data {
			if list, saved := e.Definition.(SongList); saved {
				return SongsChanged(list)
			}
			return SongsReset{}
		},
	}
)

// A Shower makes the location with its key a shower.
type Shower struct {
	Key      string `json:"key" title:"Location" form:"key:location" help:"The location that is a shower."`
	Disabled bool   `json:"disabled,omitempty"`
}

func (Shower) Kind() string { return "shower" }

func (s Shower) References() []feature.Reference {
	return []feature.Reference{{Kind: "location", Key: s.Key}}
}

func (s Shower) String() string { return s.Text().String() }

// Text names it for a member.
func (s Shower) Text() feature.Text {
	if s.Disabled {
		return feature.Textf("%s, disabled", s.Key)
	}
	return feature.Textf("%s", s.Key)
}

// isShower reports whether a location is a shower that is enabled.
func isShower(ctx feature.Context, location string) bool {
	found, _ := ctx.Definitions().Find("shower", location)
	s, ok := found.(Shower)
	return ok && !s.Disabled
}

// Settings are what admins choose. An empty field stands for its default.
type Settings struct {
	Seconds int    `json:"seconds,omitempty" min:"2" max:"120" default:"10" help:"How long a shower takes."`
	Water   string `json:"water,omitempty" help:"What is said as it begins. {name} is the member."`
	Sing    string `json:"sing,omitempty" help:"What is said halfway. {song} is where the song goes."`
	Towel   string `json:"towel,omitempty" help:"What is said as it ends."`
}

func (Settings) Kind() string { return "shower_settings" }

func (s Settings) String() string { return s.Text().String() }

// Text sums them up for a member.
func (s Settings) Text() feature.Text {
	s = s.withDefaults()
	return feature.Textf("time %ds, water %s, sing %s, towel %s", s.Seconds, feature.Quote(s.Water), feature.Quote(s.Sing), feature.Quote(s.Towel))
}

func (s Settings) withDefaults() Settings {
	lines := s.lines("{name}", feature.Textf("%s", "{song}"))
	return Settings{Seconds: cmp.Or(s.Seconds, 10), Water: lines[0].String(), Sing: lines[1].String(), Towel: lines[2].String()}
}

// lines returns what is told of the water, the song and the towel. Without a song, the second is zero.
func (s Settings) lines(name string, song feature.Text) [3]feature.Text {
	lines := [3]feature.Text{
		feature.Textf("Warm water runs, and steam rises around %s.", name),
		feature.Textf("%s sings: ♪ %s ♪", name, song),
		feature.Textf("The water stops, and %s reaches for a towel.", name),
	}
	for i, own := range []string{s.Water, s.Sing, s.Towel} {
		if before, after, sung := strings.Cut(own, "{song}"); sung {
			lines[i] = feature.Textf("%s%s%s", fill(before, name), song, fill(after, name))
		} else if own != "" {
			lines[i] = feature.Textf("%s", fill(own, name))
		}
	}
	if song.IsZero() {
		lines[1] = feature.Text{}
	}
	return lines
}

// Tidy makes each text one plain line.
func (s Settings) Tidy() feature.Definition {
	s.Water, s.Sing, s.Towel = feature.Plain(s.Water), feature.Plain(s.Sing), feature.Plain(s.Towel)
	return s
}

var errTime = feature.Mistakef("The time is %d to %d whole seconds, such as 10s.", minSeconds, maxSeconds)

func (s Settings) Validate() error {
	s = s.withDefaults()
	switch {
	case s.Seconds < minSeconds || s.Seconds > maxSeconds:
		return feature.At("seconds", errTime)
	case strings.Count(s.Sing, "{song}") != 1:
		return feature.At("sing", feature.Mistakef("The sing text needs {song} once, where the song goes."))
	case strings.Contains(s.Water+" "+s.Towel, "{song}"), strings.ContainsAny(fill(s.Water+" "+strings.Replace(s.Sing, "{song}", "", 1)+" "+s.Towel, ""), "{}"):
		return feature.Mistakef("The placeholders are {name} and, in the sing text, {song}.")
	}
	return cmp.Or(feature.At("water", checkLengths(s.Water)), feature.At("sing", checkLengths(s.Sing)), feature.At("towel", checkLengths(s.Towel)))
}

func checkLengths(texts ...string) error {
	for _, text := range texts {
		if n := utf8.RuneCountInString(text); n == 0 || n > maxText {
			return feature.Mistakef("Give a text of 1 to %d characters.", maxText)
		}
	}
	return nil
}

func fill(text, name string) string { return strings.ReplaceAll(text, "{name}", name) }

// settingsOf returns the room's own settings, without the defaults.
func settingsOf(ctx feature.Context) Settings {
	s, _ := feature.Get[Settings](ctx.Definitions(), "") // it may have none
	return s
}

// A SongList takes the place of the built-in songs. Songs may be empty, and then nobody sings.
type SongList struct {
	Songs []string `json:"songs,omitzero" help:"One line each."`
}

func (SongList) Kind() string     { return "shower_songs" }
func (l SongList) String() string { return l.Text().String() }

// Text sums it up for a member.
func (l SongList) Text() feature.Text { return feature.Textf("songs: %d", len(l.Songs)) }

// Tidy makes each song one plain line.
func (l SongList) Tidy() feature.Definition {
	l.Songs = slices.Clone(l.Songs)
	for i, song := range l.Songs {
		l.Songs[i] = feature.Plain(song)
	}
	return l
}

func (l SongList) Validate() error {
	if len(l.Songs) > maxSongs {
		return feature.At("songs", feature.Refuse("too_many", "A room can have %d songs. Remove one first.", maxSongs))
	}
	for i, song := range l.Songs {
		if slices.Contains(l.Songs[:i], song) {
			return feature.At("songs/"+strconv.Itoa(i), feature.Refuse("exists", "The song %s is on the list already.", feature.Quote(song)))
		}
	}
	return feature.At("songs", checkLengths(l.Songs...))
}

// songsOf returns the room's songs.
func songsOf(ctx feature.Context) (songs []feature.Text) {
	builtIn := []feature.Text{
		feature.Textf("Oh, the kettle's on the boil and the soap is on the run"),
		feature.Textf("I left my troubles on the mat, and there they're going to stay"),
		feature.Textf("One bubble for the morning, and two for afternoon"),
		feature.Textf("The drain knows all my secrets, and it gurgles them in tune"),
		feature.Textf("Row me down the plughole to the wide and foamy sea"),
	}
	own, err := feature.Get[SongList](ctx.Definitions(), "")
	if err != nil {
		return builtIn
	}
	for _, song := range own.Songs {
		// A built-in song is still translated in a list that has been edited.
		if i := slices.IndexFunc(builtIn, func(t feature.Text) bool { return t.String() == song }); i >= 0 {
			songs = append(songs, builtIn[i])
		} else {
			songs = append(songs, feature.Textf("%s", song))
		}
	}
	return songs
}

// stored returns songs as a [SongList] holds them.
func stored(songs []feature.Text) []string {
	lines := make([]string, len(songs))
	for i, song := range songs {
		lines[i] = song.String()
	}
	return lines
}

// The events that record edits of those kinds.
type (
	// Marked records that a location is a shower.
	Marked struct {
		Location string `json:"location"`
		// Disabled is set if the shower is kept, but does not work.
		Disabled bool `json:"disabled,omitempty"`
	}
	// Unmarked records that a location is no longer a shower.
	Unmarked struct {
		Location string `json:"location"`
	}
	// Configured records the settings, whole.
	Configured struct{ Settings }
	// SongsChanged records the song list, whole.
	SongsChanged struct {
		Songs []string `json:"songs"`
	}
	// SongsReset records that the song list is the built-in one again.
	SongsReset struct{}
)

func (Marked) EventType() string       { return "shower.marked" }
func (Unmarked) EventType() string     { return "shower.unmarked" }
func (Configured) EventType() string   { return "shower.configured" }
func (SongsChanged) EventType() string { return "shower.songs_changed" }
func (SongsReset) EventType() string   { return "shower.songs_reset" }

func (e Marked) Describe() string {
	if e.Disabled {
		return "Disabled the shower in location " + e.Location + "."
	}
	return "Made location " + e.Location + " a shower."
}

func (e Unmarked) Describe() string { return "Location " + e.Location + " is no longer a shower." }
func (Configured) Describe() string { return "Changed the shower's settings." }
func (SongsReset) Describe() string { return "Reset the shower's songs." }

func (e SongsChanged) Describe() string {
	return fmt.Sprintf("Changed the shower's songs, of which there are now %d.", len(e.Songs))
}

func (e Marked) Edit() feature.Edit       { return feature.Save(Shower{e.Location, e.Disabled}) }
func (e Unmarked) Edit() feature.Edit     { return feature.Remove(Shower{Key: e.Location}) }
func (e SongsChanged) Edit() feature.Edit { return feature.Save(SongList(e)) }
func (SongsReset) Edit() feature.Edit     { return feature.Remove(SongList{}) }

func (e Configured) Edit() feature.Edit {
	if e.Settings == (Settings{}) {
		return feature.Remove(e.Settings)
	}
	return feature.Save(e.Settings)
}

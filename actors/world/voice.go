package world

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/veratown-bot/veratown/actors/feature"
)

const (
	// maxHelpText, in UTF-16 units, leaves room for the commands on the first page of the help.
	maxHelpText      = 600
	maxHelpLanguages = 20
	// MaxDescription is as much of a profile as the game's client keeps, in UTF-16 units.
	MaxDescription = 10000
	// compressionMark begins a description that the game's client would try to unpack.
	compressionMark = "\u256c"
)

var (
	nickname     = regexp.MustCompile(`^[\p{L}\p{Nd}\p{Z}'-]{1,20}$`)
	labelColor   = regexp.MustCompile(`^#([0-9a-fA-F]{3}){1,2}$`)
	helpLanguage = regexp.MustCompile(`^[a-z][a-z0-9_.-]{0,39}$`)
)

// A Voice is how the bot presents its room. A room has one at most, and each empty field is the default.
type Voice struct {
	Greeting    string   `json:"greeting,omitempty" oneof:"on off" help:"Whether a first-time visitor is told how to ask for help. It is on by default." default:"on"`
	Help        HelpText `json:"help,omitempty" help:"What !help begins with: one text, or one under each language's key." form:"text"`
	Description string   `json:"description,omitempty" help:"The bot's profile. By default it explains the room and its commands." title:"Profile" form:"text"`
	Nickname    string   `json:"nickname,omitempty" help:"The bot's name in the room: up to 20 letters, digits, spaces, apostrophes and dashes."`
	LabelColor  string   `json:"label_color,omitempty" help:"The colour of that name, such as \"#ffcc00\"." title:"Name colour" form:"color"`
}

// VoiceOf returns the room's, or the zero Voice.
func VoiceOf(in feature.Definitions) Voice {
	found, _ := in.Find(Voice{}.Kind(), "")
	v, _ := found.(Voice)
	return v
}

func (Voice) Kind() string     { return "voice" }
func (v Voice) String() string { return v.Text().String() }

// Text names the settings that are not left to their defaults.
func (v Voice) Text() feature.Text {
	var set []string
	for name, value := range map[string]string{"greeting": v.Greeting, "description": v.Description, "nickname": v.Nickname, "label_color": v.LabelColor} {
		if value != "" {
			set = append(set, name)
		}
	}
	if len(v.Help) > 0 {
		set = append(set, "help")
	}
	if set == nil {
		return feature.Textf("with every default")
	}
	slices.Sort(set)
	return feature.Textf("with its own %s", strings.Join(set, ", "))
}

// Tidy keeps the lines of each text, and makes each line plain.
func (v Voice) Tidy() feature.Definition {
	help := HelpText{}
	for _, language := range slices.Sorted(maps.Keys(v.Help)) {
		if text := PlainLines(v.Help[language]); text != "" {
			help[strings.ToLower(language)] = text
		}
	}
	v.Help = help
	if len(help) == 0 {
		v.Help = nil
	}
	v.Greeting, v.Description, v.Nickname = strings.ToLower(v.Greeting), PlainLines(v.Description), feature.Plain(v.Nickname)
	return v
}

// PlainLines is [feature.Plain] for each line of an owner's text.
func PlainLines(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, feature.Plain(line))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Validate holds the profile to the game's limits.
func (v Voice) Validate() error {
	switch {
	case !slices.Contains([]string{"", "on", "off"}, v.Greeting):
		return feature.At("greeting", feature.Mistakef("The greeting is on or off, not %s.", feature.Quote(v.Greeting)))
	case units(v.Description) > MaxDescription:
		return feature.At("description", feature.Refuse("too_long", "The description has %d characters, and the most is %d.", units(v.Description), MaxDescription))
	case strings.HasPrefix(v.Description, compressionMark):
		return feature.At("description", feature.Mistakef("The game can't show a description that begins with %s.", compressionMark))
	case v.Nickname != "" && !nickname.MatchString(v.Nickname):
		return feature.At("nickname", feature.Mistakef("%s is no nickname. The game takes up to 20 letters, digits, spaces, apostrophes and dashes.", feature.Quote(v.Nickname)))
	case v.LabelColor != "" && !labelColor.MatchString(v.LabelColor):
		return feature.At("label_color", feature.Mistakef("%s is no colour. Write one as #ffcc00.", feature.Quote(v.LabelColor)))
	case len(v.Help) > maxHelpLanguages:
		return feature.At("help", feature.Refuse("too_many", "The help text can be in %d languages.", maxHelpLanguages))
	}
	for _, language := range slices.Sorted(maps.Keys(v.Help)) {
		if !helpLanguage.MatchString(language) {
			return feature.At("help", feature.Mistakef("%s is not the key of a language, such as en or cn.", feature.Quote(language)))
		} else if n := units(v.Help[language]); n > maxHelpText {
			return feature.At("help", feature.Refuse("too_long", "The help text has %d characters, and the most is %d.", n, maxHelpText))
		}
	}
	return nil
}

// units returns the length of text as the game counts it.
func units(text string) int { return len(utf16.Encode([]rune(text))) }

// A HelpText is an owner's text by language. One plain text is kept as the English
// one, which every reader gets who has none in their own language or the room's.
type HelpText feature.Variants

// Text returns it for each reader, or the zero Text if there is none.
func (h HelpText) Text() feature.Text {
	if len(h) == 0 {
		return feature.Text{}
	}
	return feature.Textf("%s", feature.Variants(h))
}

// MarshalJSON writes one plain text as a string.
func (h HelpText) MarshalJSON() ([]byte, error) {
	if len(h) == 1 && h[English] != "" {
		return json.Marshal(h[English])
	}
	return json.Marshal(map[string]string(h))
}

// UnmarshalJSON reads a string, or an object of strings.
func (h *HelpText) UnmarshalJSON(data []byte) error {
	var plain string
	if json.Unmarshal(data, (*map[string]string)(h)) == nil {
		return nil
	} else if json.Unmarshal(data, &plain) != nil {
		return errors.New("want a text, or one under each language's key")
	}
	*h = HelpText{English: plain}
	return nil
}

package scenery

import (
	_ "embed"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

// The objects of a room's settings that hold further ones.
const mapData, custom = "MapData", "Custom"

// BC's server refuses a longer description, and its client ignores a longer address.
const maxDescription, maxAddress = 300, 250

const none = "none"

// A setting is one thing that "room set" changes.
type setting struct {
	name string
	// object and field are where BC keeps it. Both are empty if [bc.Settings] has a field for it.
	object, field string
	read          reader
}

// A reader returns a value as members read it, and as BC stores it, which is nil to leave it out.
type reader func(typed string) (text string, value any, err error)

// An option is a word that a setting takes, and what BC stores for it.
type option struct {
	word  string
	value any
}

var allSettings = []setting{
	{name: "description", read: readDescription},
	{name: "background", read: readBackground},
	oneOf("fog", mapData, "Fog", option{"on", nil}, option{"off", false}),
	oneOf("lighting", mapData, "Effects", lightings...),
	address("image", "ImageURL", ".jpg", ".jpeg", ".png", ".webp"),
	{name: "filter", object: custom, field: "ImageFilter", read: readFilter},
	oneOf("fit", custom, "SizeMode", option{"stretch", 1.0}, option{"crop", 2.0}, option{"whole", 3.0}),
	address("music", "MusicURL", ".mp3", ".mp4"),
	// With sync on, BC stores the time at which the music began.
	oneOf("sync", custom, "MusicStart", option{"on", true}, option{"off", nil}),
}

// settingNamed returns a setting that takes no value for a name that it doesn't know.
func settingNamed(name string) setting {
	if i := slices.IndexFunc(allSettings, func(s setting) bool { return s.name == name }); i >= 0 {
		return allSettings[i]
	}
	return oneOf(name, "", "")
}

const settingsHelp = `What !room set takes:
description: a text, or none.
background: one of the game's, such as MainHall.
fog: on, off.
lighting: none, dim, dusk, dark, red, blue, green, yellow.
image: an https address that ends in .jpg or .jpeg or .png or .webp, or none.
filter: a colour such as #00008080, or none.
fit: stretch, crop, whole.
music: an https address that ends in .mp3 or .mp4, or none.
sync: on, off.`

// parse lets the whole value be in quotes.
func (s setting) parse(typed string) (text string, value any, err error) {
	first, _ := utf8.DecodeRuneInString(typed)
	if words := typing.Split(typed); len(words) == 1 && strings.ContainsRune(`"“„«「`, first) {
		typed = words[0].Text
	}
	return s.read(feature.Plain(typed))
}

// length counts as BC does.
func length(text string) int { return len(utf16.Encode([]rune(text))) }

func readDescription(typed string) (string, any, error) {
	if strings.EqualFold(typed, none) {
		typed = ""
	} else if n := length(typed); n > maxDescription {
		return "", nil, feature.Refuse("too_long", "A description has at most %d characters, and that has %d.", maxDescription, n)
	}
	return typed, typed, nil
}

// backgrounds has the names of those that BC's client offers, a line each.
//
//go:embed backgrounds.txt
var backgrounds string

func readBackground(typed string) (string, any, error) {
	want := strings.ToLower(strings.ReplaceAll(typed, " ", ""))
	closest, least := "MainHall", len(want)/2+1
	for line := range strings.Lines(backgrounds) {
		name := strings.TrimSpace(line)
		switch d := levenshtein.ComputeDistance(want, strings.ToLower(strings.ReplaceAll(name, " ", ""))); {
		case d == 0:
			return name, name, nil
		case d < least:
			closest, least = name, d
		}
	}
	return "", nil, feature.Refuse("unknown_background", "The game has no background %s. Try one such as %s.", feature.Quote(typed), closest)
}

var colour = regexp.MustCompile(`^#([[:xdigit:]]{3}|[[:xdigit:]]{6}|[[:xdigit:]]{8})$`)

func readFilter(typed string) (string, any, error) {
	if strings.EqualFold(typed, none) {
		return "", nil, nil
	} else if !colour.MatchString(typed) {
		return "", nil, feature.Mistakef("%s is no colour. Write #rrggbb, or #rrggbbaa for one that shows through, or none.", feature.Quote(typed))
	}
	return typed, typed, nil
}

func oneOf(name, object, field string, options ...option) setting {
	var words []string
	for _, o := range options {
		words = append(words, o.word)
	}
	takes := strings.Join(words, ", ")
	return setting{name, object, field, func(typed string) (string, any, error) {
		if i := slices.Index(words, strings.ToLower(typed)); i >= 0 {
			return options[i].word, options[i].value, nil
		}
		return "", nil, feature.Mistakef("The %s can't be %s. It takes: %s.", name, feature.Quote(typed), takes)
	}}
}

// address returns a setting for a file that members' clients fetch. The bot never does.
func address(name, field string, endings ...string) setting {
	suffixes := feature.Textf("%s", endings[0])
	for _, ending := range endings[1:] {
		suffixes = suffixes.Add(" or %s", ending)
	}
	return setting{name, custom, field, func(typed string) (string, any, error) {
		switch u, err := url.Parse(typed); {
		case strings.EqualFold(typed, none):
			return "", nil, nil
		case length(typed) > maxAddress:
			return "", nil, feature.Refuse("too_long", "An address has at most %d characters.", maxAddress)
		case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || !slices.Contains(endings, strings.ToLower(path.Ext(u.Path))):
			return "", nil, feature.Mistakef("The game would ignore %s. The %s takes an https address that ends in %s, or none.", feature.Quote(typed), name, suffixes)
		case u.User != nil:
			return "", nil, feature.Mistakef("Every member can read that address, so it can't hold a name or a password.")
		}
		return typed, typed, nil
	}}
}

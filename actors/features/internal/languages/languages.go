// Package languages lets members choose their language, and owners reword the bot's texts.
package languages

import (
	"cmp"
	"maps"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/typing"
)

var kind = feature.Kind{
	Of: world.Language{}, Section: "languages", Word: "wording", Limit: 10,
	Title: "Wordings", About: "Your own words for the bot's texts and commands, in any language.",
}

// New returns the feature.
func New() feature.Feature {
	return feature.Feature{
		Name: "languages", Summary: "Members' languages, and the room's own wording.", AlwaysOn: true,
		Kinds: []feature.Kind{kind},
		Commands: append([]feature.Command{
			feature.DefineLater("language", "Choose your language.", choose, feature.Personal),
			feature.Define("wording set", "Reword one of my texts, or without a new one restore it.", reword, feature.Admin),
		}, kind.Commands("remove", "enable", "disable", "list")...),
	}
}

// followRoom is the choice of one who reads each room's language.
const followRoom = "room"

// otherNames are what people also call a language. The game's codes differ from the usual ones.
var otherNames = map[string]string{
	"zh": "cn", "zh-cn": "cn", "zh-hans": "cn", "chinese": "cn", "汉语": "cn", "简体": "cn", "简体中文": "cn",
	"英文": world.English, "英语": world.English, "uk": "ua", "房间": followRoom, "默认": followRoom, "default": followRoom,
}

func choose(ctx feature.Context, by feature.Caller, args struct {
	Language string `arg:"language,optional,rest" usage:"cn | en | room" help:"A language's code or name, or room for each room's own."`
}, done func(feature.Text, error)) error {
	all := world.Languages(ctx.Definitions())
	if args.Language == "" {
		done(feature.Lines(current(ctx, by, all), choices(all)), nil)
		return nil
	}
	key := find(all, args.Language)
	switch key {
	case "":
		return feature.Refuse("unknown_language", "I have no language %s.\n%s", feature.Quote(args.Language), choices(all))
	case followRoom:
		key = ""
	}
	ctx.SetLanguage(by.Member, key, func() { done(current(ctx, by, all), nil) })
	return nil
}

// find returns the key of the language that a member has named, followRoom, or "".
func find(all []world.Language, typed string) string {
	word := strings.ToLower(typing.Fold(typed))
	for _, name := range []string{word, otherNames[word]} {
		for _, l := range all {
			if l.Key == name || typing.Alike(l.Name, name) {
				return l.Key
			}
		}
		if name == followRoom {
			return name
		}
	}
	return ""
}

// current says in which language the caller reads.
func current(ctx feature.Context, by feature.Caller, all []world.Language) feature.Text {
	key := cmp.Or(find(all, ctx.Language(by.Member)), world.English)
	var name feature.Text
	for _, l := range all {
		if l.Key == key {
			name = nameOf(l)
		}
	}
	return feature.Textf("I write to you in %s.", name)
}

func nameOf(l world.Language) feature.Text {
	if l.Key != world.English && world.IsBuiltIn(l.Key) {
		return feature.Textf("%s [model-translated]", l.Name)
	}
	return feature.Textf("%s", l.Name)
}

func choices(all []world.Language) feature.Text {
	var lines []feature.Text
	for _, l := range all {
		lines = append(lines, feature.Textf("!%s %s — %s", "language", l.Key, nameOf(l)))
	}
	return feature.Lines(append(lines, feature.Textf("!language room — that of the room that you are in"))...)
}

func reword(ctx feature.Context, _ feature.Caller, args struct {
	Language string `arg:"language" help:"Its code, such as en."`
	Source   string `arg:"english" usage:"\"<English text>\"" help:"The built-in text, as veratown texts prints it."`
	Text     string `arg:"text,optional,rest" help:"What to look for."`
}) (feature.Stored, error) {
	key := strings.ToLower(args.Language)
	l, _ := feature.Get[world.Language](ctx.Definitions(), key) // it may be new
	l.Key, l.Texts = key, maps.Collect(maps.All(l.Texts))
	l.Texts[args.Source] = args.Text
	return kind.Save(ctx, l, nil)
}

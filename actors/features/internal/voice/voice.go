// Package voice lets admins say how the bot presents its room. Package welcome acts on it.
package voice

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// New returns the feature.
func New() feature.Feature {
	return feature.Feature{
		Name: "voice", Summary: "The room's greeting, its own help text, and my profile.", AlwaysOn: true,
		Kinds: []feature.Kind{{
			Of: world.Voice{}, Section: "voice", Single: true,
			Title: "Voice", About: "The bot's name, profile and greeting.",
		}},
		Commands: []feature.Command{
			feature.Define("voice set", "Change the greeting, the help text or my profile.", set, feature.Admin),
			feature.Define("voice clear", "Give one of those its default again.", reset, feature.Admin),
			feature.Define("voice show", "Show them.", show, feature.Admin|feature.ReadOnly),
		},
	}
}

// A choice is one field of the voice.
type choice struct {
	Setting string `arg:"setting" usage:"greeting|help|help.<language>|description|nickname|label_color" help:"greeting, help, description, nickname or label_color. help.cn is the help text for readers of Chinese."`
}

func set(ctx feature.Context, _ feature.Caller, args struct {
	Choice choice `arg:",inline"`
	Value  string `arg:"value,rest" help:"The new value."`
}) (shown, error) {
	return change(ctx, args.Choice, args.Value)
}

func reset(ctx feature.Context, _ feature.Caller, c choice) (shown, error) { return change(ctx, c, "") }

func change(ctx feature.Context, c choice, value string) (shown, error) {
	v := world.VoiceOf(ctx.Definitions())
	fields := map[string]*string{"greeting": &v.Greeting, "description": &v.Description, "nickname": &v.Nickname, "label_color": &v.LabelColor}
	setting, language, _ := strings.Cut(strings.ToLower(c.Setting), ".")
	switch {
	case setting == "help" && language == "" && value == "":
		v.Help = nil
	case setting == "help":
		v.Help = maps.Collect(maps.All(v.Help)) // the stored one is shared
		v.Help[cmp.Or(language, world.English)] = value
	case fields[setting] == nil:
		return shown{}, feature.Mistakef("The voice has no setting %s.", feature.Quote(c.Setting))
	case language != "":
		return shown{}, feature.Mistakef("Only the help text can be in several languages.")
	default:
		*fields[setting] = value
	}
	if _, err := ctx.Change(feature.Save(v.Tidy())); err != nil {
		return shown{}, err
	}
	return show(ctx, feature.Caller{}, struct{}{})
}

type shown struct {
	Voice world.Voice `json:"voice"`
	// Active is set if the feature "welcome" is on.
	Active bool `json:"active"`
}

func show(ctx feature.Context, _ feature.Caller, _ struct{}) (shown, error) {
	return shown{world.VoiceOf(ctx.Definitions()), ctx.Enabled("welcome")}, nil
}

func (s shown) Text() feature.Text {
	v := s.Voice
	line := func(setting, value string) feature.Text {
		if value == "" {
			return feature.Textf("%s: the default", setting)
		}
		return feature.Textf("%s: %s", setting, feature.Quote(value))
	}
	lines := []feature.Text{feature.Textf("The room's voice:"), feature.Textf("%s: %s", "greeting", cmp.Or(v.Greeting, "on"))}
	if len(v.Help) == 0 {
		lines = append(lines, line("help", ""))
	}
	for _, language := range slices.Sorted(maps.Keys(v.Help)) {
		lines = append(lines, line("help."+language, v.Help[language]))
	}
	lines = append(lines, line("description", v.Description), line("nickname", v.Nickname), line("label_color", v.LabelColor))
	if !s.Active {
		lines = append(lines, feature.Textf("I neither greet nor change my profile until you say !feature enable welcome."))
	}
	return feature.Lines(lines...)
}
